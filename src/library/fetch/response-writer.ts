import type { HeaderMap, Outgoing } from "../../http/index.ts";
import { headersOf } from "./send.ts";

/** How far the policy may run ahead of a slow reader. */
const BUFFER_BYTES = 64 * 1024;
const BODILESS = [204, 205, 304];

const ignore = (): void => {};

/** Turns what the policy writes into a `Response`. */
export class ResponseWriter implements Outgoing {
  /** Settles as the promise of `fetch` does: with the headers, or with the reason for an abort. */
  readonly response: Promise<Response>;
  readonly #left = new AbortController();
  readonly #body: ReadableStream<Uint8Array>;
  readonly #writer: WritableStreamDefaultWriter<Uint8Array>;
  #controller?: TransformStreamDefaultController<Uint8Array>;
  #resolve: (response: Response) => void = ignore;
  #reject: (reason: unknown) => void = ignore;
  #lastWrite: Promise<void> = Promise.resolve();
  #isWhole = false;

  constructor(callers: AbortSignal | null | undefined) {
    this.response = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>(
      {
        start: (controller) => {
          this.#controller = controller;
        },
      },
      new ByteLengthQueuingStrategy({ highWaterMark: BUFFER_BYTES }),
    );
    this.#body = readable;
    this.#writer = writable.getWriter();

    const onAbort = (): void => this.#fail(callers?.reason);
    callers?.addEventListener("abort", onAbort);
    // Cancelling the body fails its writer.
    void this.#writer.closed
      .catch((reason: unknown) => this.#left.abort(reason))
      .finally(() => callers?.removeEventListener("abort", onAbort));
  }

  /** Aborted when the caller aborts, or cancels the body. */
  get signal(): AbortSignal {
    return this.#left.signal;
  }

  start(status: number, headers: HeaderMap): void {
    this.#resolve(new Response(BODILESS.includes(status) ? null : this.#body, { status, headers: headersOf(headers) }));
  }

  write(chunk: Buffer): Promise<void> | undefined {
    if (chunk.length > 0) this.#lastWrite = this.#writer.write(chunk).catch(ignore);
    return (this.#writer.desiredSize ?? 1) > 0 ? undefined : this.#writer.ready.catch(ignore);
  }

  end(chunk?: Buffer): void {
    if (chunk) void this.write(chunk);
    this.#isWhole = true;
  }

  abort(): void {
    this.#isWhole = false;
  }

  /** Ends the body. It waits for the policy to finish, so that whoever has read a reply has also had its findings. */
  async close(): Promise<void> {
    if (this.#isWhole) return this.#writer.close().catch(ignore);
    // Failing a stream discards its queue, and what was written must be read first.
    await this.#lastWrite;
    this.#fail(new TypeError("failloud: the reply ended before it was complete."));
  }

  #fail(reason: unknown): void {
    this.#left.abort(reason);
    this.#reject(reason);
    this.#controller?.error(reason);
  }
}
