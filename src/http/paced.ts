import type { HeaderMap, Outgoing } from "./message.ts";

const SLICE = 256 * 1024;
/** As nginx's `send_timeout`. */
const UNREAD_MS = 60_000;

/** Hands a client no more than it reads, so that what waits for it is counted, and drops one that reads nothing. */
export class Paced implements Outgoing {
  /** Set once the client has left, or was dropped, with a part of the response still to go. */
  isUnread = false;
  /** Settles when the end has been handed over, if that could not be done at once. */
  ending?: Promise<void>;
  readonly #outgoing: Outgoing;
  readonly #left: AbortSignal;

  constructor(outgoing: Outgoing, left: AbortSignal) {
    this.#outgoing = outgoing;
    this.#left = left;
  }

  start(status: number, headers: HeaderMap): void {
    this.#outgoing.start(status, headers);
  }

  write(chunk: Buffer): Promise<void> | undefined {
    if (this.isUnread) return undefined;
    if (chunk.length > SLICE) return this.#writeSlices(chunk);
    const drained = this.#outgoing.write(chunk);
    return drained && this.#waitFor(drained);
  }

  end(chunk?: Buffer): void {
    if (this.isUnread) return;
    if (!chunk || chunk.length <= SLICE) this.#outgoing.end(chunk);
    else this.ending = this.#writeSlices(chunk.subarray(0, -1)).then(() => this.end(Buffer.from(chunk.subarray(-1))));
  }

  abort(): void {
    this.#outgoing.abort();
  }

  /** Copies, since a view that waits in a socket would keep the whole body alive. */
  async #writeSlices(chunk: Buffer): Promise<void> {
    for (let at = 0; at < chunk.length && !this.isUnread; at += SLICE) {
      this.isUnread = this.#left.aborted;
      await this.write(Buffer.from(chunk.subarray(at, at + SLICE)));
    }
  }

  #waitFor(drained: Promise<void>): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        this.isUnread = true;
        this.abort();
        resolve();
      }, UNREAD_MS);
      void drained.then(() => clearTimeout(timer)).then(resolve);
    });
  }
}
