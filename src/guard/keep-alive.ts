import { setTimeout as sleep } from "node:timers/promises";
import { decode, endToEnd, type HeaderMap, headerOf, type Incoming, isSuccess, type Outgoing } from "../http/index.ts";
import { type Dialect, FRAMINGS, type Framing, readWholeReply, type WireError } from "../wire/index.ts";
import type { GuardSettings } from "./settings.ts";

interface Client {
  incoming: Incoming;
  outgoing: Outgoing;
  settings: GuardSettings;
}

/** A reply that is judged sooner than this still gets its own status and headers. */
const LONGEST_TICK_MS = 5000;

/** Time for a client to read an error frame before its connection drops. */
const GRACE_MS = 100;

/**
 * Stands before the client of a stream, and keeps it from timing out while the reply is held back. It sends headers
 * and then filler, after which any attempt can still deliver its stream, and an error goes out as an event.
 */
export class KeepAlive implements Outgoing {
  readonly #call: Client;
  readonly #dialect: Dialect;
  readonly #framing: Framing;
  readonly #timer: NodeJS.Timeout;
  #headers: HeaderMap = {};
  #isHolding?: () => boolean;
  #isStarted = false;
  #hasWritten = false;
  #isClientSlow = false;
  /** A response that came too late for its status line. */
  #late?: { status: number; headers: HeaderMap; chunks: Buffer[] };

  constructor(call: Client, dialect: Dialect) {
    this.#call = call;
    this.#dialect = dialect;
    this.#framing = dialect.framing(call.incoming.path);
    const tick = Math.min(LONGEST_TICK_MS, (call.settings.timeouts.silence * 1000) / 20);
    this.#timer = setInterval(() => this.#tick(), tick);
  }

  /** An upstream has accepted the call, so without us the client would have these headers. */
  hold(headers: HeaderMap, isHolding: () => boolean): void {
    this.#headers = headers;
    this.#isHolding = isHolding;
  }

  /** An error's status is worth waiting for, but the client has to be there still when the fallback's turn comes. */
  expectFallback(inSeconds: number): void {
    const due = performance.now() + (inSeconds * 1000) / 2;
    this.#isHolding ??= () => performance.now() >= due;
  }

  start(status: number, headers: HeaderMap): void {
    if (!this.#isStarted) this.#call.outgoing.start(status, headers);
    else if (!isSuccess(status) || headers["content-encoding"]) this.#late = { status, headers, chunks: [] };
    this.#isStarted = true;
  }

  write(chunk: Buffer): Promise<void> | undefined {
    this.#hasWritten = true;
    if (this.#late) return void this.#late.chunks.push(chunk);
    const drained = this.#call.outgoing.write(chunk);
    this.#isClientSlow = drained !== undefined;
    return drained?.then(() => {
      this.#isClientSlow = false;
    });
  }

  end(chunk?: Buffer): void {
    clearInterval(this.#timer);
    if (!this.#late) this.#call.outgoing.end(chunk);
    else if (chunk) this.#late.chunks.push(chunk);
  }

  abort(): void {
    clearInterval(this.#timer);
    this.#late = undefined;
    this.#call.outgoing.abort();
  }

  /** For when the call is over. */
  async close(): Promise<void> {
    clearInterval(this.#timer);
    if (!this.#late) return;
    const { status, headers, chunks } = this.#late;
    const body = await decode(headers, Buffer.concat(chunks)).catch(() => "");
    const { error, errorCodes } = readWholeReply(this.#dialect, body.toString());
    const message = error ?? `The upstream answered with status ${status}, and a body that cannot be read.`;
    await endWithError(this.#call, this.#dialect, { status, code: String(status), message, codes: errorCodes });
  }

  #tick(): void {
    if (!this.#hasWritten && !this.#isClientSlow && this.#isHolding?.()) {
      const { contentType, filler } = FRAMINGS[this.#framing];
      const headers = endToEnd(this.#headers, "content-length", "content-encoding");
      if (!this.#isStarted) this.start(200, { ...headers, "content-type": contentType });
      void this.write(filler);
    }
    this.#hasWritten = false;
  }
}

/** Ends a stream whose headers have gone, so that the client raises. */
export async function endWithError({ incoming, outgoing }: Client, dialect: Dialect, error: WireError): Promise<void> {
  if (dialect.framing(incoming.path) !== "array") await outgoing.write(Buffer.from(dialect.errorFrame(error)));
  // Gemini has no error event that all its SDKs know, and the AI SDK's `textStream` ends normally after one. They all
  // raise on a dropped connection.
  const overlooksIt = dialect.api === "gemini" || /\bai-sdk\//.test(headerOf(incoming.headers, "user-agent") ?? "");
  if (overlooksIt) await sleep(GRACE_MS).then(() => outgoing.abort());
  else outgoing.end();
}
