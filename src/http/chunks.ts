import { together } from "./together.ts";

/** The socket behind a body. */
export interface Tap {
  pause(): void;
  resume(): void;
  /** The reader has left before the end. */
  cancel(): void;
}

const MOST_WAITING_BYTES = 64 * 1024;
const DONE: IteratorResult<Buffer> = { done: true, value: undefined };

/** A body that arrives through callbacks, to be read once with `for await`. A Node stream costs several times more. */
export class Chunks implements AsyncIterableIterator<Buffer> {
  readonly #tap: Tap;
  #waiting: Buffer[] = [];
  #size = 0;
  #isPaused = false;
  #ending?: { error?: unknown };
  #wake?: () => void;
  #isWaking = false;

  constructor(tap: Tap) {
    this.#tap = tap;
  }

  push(chunk: Buffer): void {
    if (this.#ending || chunk.length === 0) return;
    this.#waiting.push(chunk);
    this.#size += chunk.length;
    if (this.#size < MOST_WAITING_BYTES) {
      this.#wakeReader();
      return;
    }
    this.#isPaused = true;
    this.#tap.pause();
    // At once, or a large body would wait for hundreds of turns of a busy event loop.
    this.#wake?.();
  }

  /** The reader gets what has arrived, and then the error, if there is one. */
  end(error?: unknown): void {
    this.#ending ??= { error };
    this.#wakeReader();
  }

  /** All that has arrived comes as one chunk, so that it is judged and written together. */
  async next(): Promise<IteratorResult<Buffer>> {
    if (this.#isPaused && !this.#ending && this.#size === 0) {
      this.#isPaused = false;
      this.#tap.resume();
    }
    if (this.#size === 0 && !this.#ending) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        this.#isWaking = false;
      });
    }
    const [first, second] = this.#waiting;
    if (!first && this.#ending?.error !== undefined) throw this.#ending.error;
    if (!first) return DONE;
    const value = second ? Buffer.concat(this.#waiting) : first;
    this.#waiting = [];
    this.#size = 0;
    return { done: false, value };
  }

  async return(): Promise<IteratorResult<Buffer>> {
    if (this.#ending) return DONE;
    this.end(new Error("the body was not read to its end"));
    this.#tap.cancel();
    return DONE;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  #wakeReader(): void {
    if (!this.#wake || this.#isWaking) return;
    this.#isWaking = true;
    void together().then(this.#wake);
  }
}
