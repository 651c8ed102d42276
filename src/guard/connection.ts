import { type Attempt, messageOf } from "../core/index.ts";
import { Refusal, Stopper, type UpstreamRequest, type UpstreamResponse } from "../http/index.ts";
import type { Passage } from "./call.ts";
import { nameOf, type Target } from "./upstream.ts";

class TimedOut extends Error {}

// Made once, since `close` cancels many a healthy request too, and a stack trace is slow to take.
const UNWANTED = new Error("the reply is no longer wanted");

/** One request to one upstream. It is cancelled when the client leaves or a time limit passes. */
export class Connection {
  readonly target: Target;
  readonly attempt: Attempt;
  readonly #passage: Passage;
  readonly #stopper = new Stopper();
  readonly #cancel = (): void => this.#stopper.stop(UNWANTED);
  readonly #started = performance.now();
  #timer?: NodeJS.Timeout;
  #deadline = Infinity;
  /** Since when the upstream's silence counts, or `Infinity` while it does not. */
  #quietSince = Infinity;
  #isWhole = false;

  constructor(passage: Passage, target: Target) {
    this.#passage = passage;
    this.target = target;
    this.attempt = {
      upstream: nameOf(target),
      model: target.model ?? passage.record.model,
      isFallback: target.isFallback === true,
      time: Date.now(),
      milliseconds: 0,
      findings: [],
    };
    passage.record.attempts.push(this.attempt);
    passage.incoming.signal.addEventListener("abort", this.#cancel);
  }

  /** With nobody left to try, silence before the first byte may still be a slow model, so only the deadline counts. */
  limitTime(deadline: number, isLastChance: boolean): void {
    this.#deadline = deadline;
    if (!isLastChance) this.#quietSince = this.#started;
    this.#watch();
  }

  async send(request: Omit<UpstreamRequest, "signal">): Promise<UpstreamResponse> {
    this.#passage.incoming.signal.throwIfAborted();
    const response = await this.#passage.send({ signal: this.#stopper, ...request });
    const { status, headers, body } = response;
    this.attempt.status = status;
    return this.#timer ? { status, headers, body: this.#listen(body) } : response;
  }

  /** A reply that is on its way to the client may take as long as it needs. */
  replyStarted(): void {
    this.#deadline = Infinity;
  }

  /** Records a transport error, and words it for the client. */
  failed(error: unknown): Refusal {
    const { reason } = this.#stopper;
    const cause = reason instanceof TimedOut ? reason : error;
    this.attempt.transportError = messageOf(cause);
    const message = `The connection to ${this.attempt.upstream} failed: ${messageOf(cause)}. Check that it is running, or configure a fallback.`;
    const isLate = cause instanceof TimedOut;
    return new Refusal(isLate ? 504 : 502, isLate ? "upstream-timeout" : "upstream-unreachable", message, {
      mayRetry: !isLate,
    });
  }

  close(): void {
    this.attempt.milliseconds = Math.round(performance.now() - this.#started);
    // A decompressor reads ahead, so leaving its loop does not by itself end the request.
    if (!this.#isWhole) this.#cancel();
    clearTimeout(this.#timer);
    this.#passage.incoming.signal.removeEventListener("abort", this.#cancel);
  }

  /** One timer serves both limits. It looks again when the nearer one could have passed. */
  #watch(): void {
    const { silence } = this.#passage.settings.timeouts;
    const now = performance.now();
    const untilDeadline = this.#deadline - now;
    const untilSilent = silence * 1000 - Math.max(0, now - this.#quietSince);
    if (untilDeadline <= 0) this.#stopper.stop(new TimedOut("the deadline passed"));
    else if (untilSilent <= 0) this.#stopper.stop(new TimedOut(`it sent nothing for ${silence} seconds`));
    else this.#timer = setTimeout(() => this.#watch(), Math.min(untilDeadline, untilSilent));
  }

  async *#listen(body: UpstreamResponse["body"]): AsyncGenerator<Buffer> {
    this.#quietSince = Math.max(this.#quietSince, performance.now());
    for await (const chunk of body) {
      // Time spent waiting for a slow client is not the upstream's silence.
      this.#quietSince = Infinity;
      yield chunk;
      this.#quietSince = performance.now();
    }
    this.#isWhole = true;
  }
}
