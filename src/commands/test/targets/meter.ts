import { within } from "../../../core/index.ts";

/** How long a request has to end without a model call, to show that it was not waiting for it. */
const HOLD_MS = 2000;

interface Window {
  calls: number;
  ended: Promise<true>;
  hold?: Promise<true | undefined>;
}

/**
 * Times the requests to a service, and counts the model calls that each waits for. A background job's calls may fall
 * within a request too, so the first call past the limit is held: a request that ends meanwhile did not need it.
 */
export class RequestMeter {
  mostCalls = 0;
  /** Of the slowest request. */
  seconds = 0;
  readonly #limit: number;
  #window?: Window;

  constructor(limit = Infinity) {
    this.#limit = limit;
  }

  /** Counts a model call, and resolves when it may go on. */
  async admit(): Promise<void> {
    const window = this.#window;
    if (!window || ++window.calls <= this.#limit) return;
    window.hold ??= within(HOLD_MS, window.ended);
    await window.hold;
  }

  async measure<T>(request: () => Promise<T>): Promise<T> {
    let end = (_: true): void => {};
    const window: Window = { calls: 0, ended: new Promise((resolve) => (end = resolve)) };
    this.#window = window;
    const started = performance.now();
    try {
      return await request();
    } finally {
      const elapsed = performance.now() - started;
      this.#window = undefined;
      end(true);
      const hasWaited = window.hold !== undefined && !(await window.hold);
      this.mostCalls = Math.max(this.mostCalls, hasWaited ? window.calls : Math.min(window.calls, this.#limit));
      this.seconds = Math.max(this.seconds, (elapsed - (hasWaited ? HOLD_MS : 0)) / 1000);
    }
  }
}
