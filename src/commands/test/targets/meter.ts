import { within } from "../../../core/index.ts";

/** How long a model call is held to see whether the request ends without it. */
const HOLD_MS = 2000;

interface OpenRequest {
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
  #open?: OpenRequest;

  constructor(limit = Infinity) {
    this.#limit = limit;
  }

  /** Counts a model call, and resolves when it may go on. */
  async admit(): Promise<void> {
    const open = this.#open;
    if (!open || ++open.calls <= this.#limit) return;
    open.hold ??= within(HOLD_MS, open.ended);
    await open.hold;
  }

  async measure<T>(request: () => Promise<T>): Promise<T> {
    let end = (_: true): void => {};
    const open: OpenRequest = { calls: 0, ended: new Promise((resolve) => (end = resolve)) };
    this.#open = open;
    const started = performance.now();
    try {
      return await request();
    } finally {
      const elapsed = performance.now() - started;
      this.#open = undefined;
      end(true);
      const hasWaited = open.hold !== undefined && !(await open.hold);
      this.mostCalls = Math.max(this.mostCalls, hasWaited ? open.calls : Math.min(open.calls, this.#limit));
      this.seconds = Math.max(this.seconds, (elapsed - (hasWaited ? HOLD_MS : 0)) / 1000);
    }
  }
}
