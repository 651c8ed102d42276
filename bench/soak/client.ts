import { connect, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Call } from "./calls.ts";

export interface Response {
  status: number;
  headers: Record<string, string>;
  body: Buffer;
}

export class Hung extends Error {}

export function wireOf({ path, headers, body }: Call): Buffer {
  const all = { host: "127.0.0.1", "content-type": "application/json", "content-length": body.length, ...headers };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.concat([Buffer.from(`POST ${path} HTTP/1.1\r\n${lines.join("")}\r\n`), body]);
}

/** HTTP/1.1 by hand. Real clients retry what was pipelined, and cannot be made to dawdle. */
export class Client {
  readonly socket: Socket;
  readonly #chunks: AsyncIterator<Buffer>;
  #unread: Buffer = Buffer.alloc(0);
  #pauseMs = 0;

  constructor(port: number, patienceMs: number) {
    this.socket = connect({ host: "127.0.0.1", port, noDelay: true, timeout: patienceMs });
    this.socket.on("error", () => {}).on("timeout", () => this.socket.destroy(new Hung()));
    this.#chunks = this.socket[Symbol.asyncIterator]();
  }

  /** Resolves when the system has the bytes, or the connection is gone. */
  send(bytes: Buffer): Promise<unknown> {
    return new Promise((resolve) => this.socket.write(bytes, resolve));
  }

  /** Rejects when the connection ends first. */
  async receive(pauseMs = 0): Promise<Response> {
    this.#pauseMs = pauseMs;
    const [statusLine = "", ...lines] = (await this.#until("\r\n\r\n")).split("\r\n");
    const headers = Object.fromEntries(lines.map((line) => line.toLowerCase().split(": ")));
    const body: Buffer[] = [];
    if (headers["content-length"]) await this.#take(Number(headers["content-length"]), body);
    else {
      for (let size = -1; size !== 0; await this.#until("\r\n")) {
        size = Number.parseInt(await this.#until("\r\n"), 16);
        await this.#take(size, body);
      }
    }
    return { status: Number(statusLine.split(" ")[1]), headers, body: Buffer.concat(body) };
  }

  async #until(end: string): Promise<string> {
    while (!this.#unread.includes(end)) await this.#readMore();
    const index = this.#unread.indexOf(end);
    const text = this.#unread.toString("latin1", 0, index);
    this.#unread = this.#unread.subarray(index + end.length);
    return text;
  }

  async #take(size: number, into: Buffer[]): Promise<void> {
    for (let left = size; left > 0; ) {
      if (this.#unread.length === 0) await this.#readMore();
      const piece = this.#unread.subarray(0, left);
      into.push(piece);
      this.#unread = this.#unread.subarray(piece.length);
      left -= piece.length;
    }
  }

  async #readMore(): Promise<void> {
    if (this.#pauseMs > 0) await sleep(this.#pauseMs);
    const { done, value } = await this.#chunks.next();
    if (done) throw new Error("The connection was closed.");
    this.#unread = this.#unread.length > 0 ? Buffer.concat([this.#unread, value]) : value;
  }
}
