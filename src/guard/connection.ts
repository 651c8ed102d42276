import { messageOf } from "../core/errors.ts";
import type { Attempt } from "../core/record.ts";
import type { Passage } from "./call.ts";
import type { UpstreamRequest, UpstreamResponse } from "./http.ts";
import { Refusal } from "./refusal.ts";
import { nameOf, type Target } from "./upstream.ts";

class TimedOut extends Error {}

/** One request to one upstream. It is cancelled when the client leaves or a time limit passes. */
export class Connection {
  readonly target: Target;
  readonly attempt: Attempt;
  readonly #passage: Passage;
  readonly #controller = new AbortController();
  readonly #cancel = (): void => this.#controller.abort();
  readonly #started = performance.now();
  #deadline?: NodeJS.Timeout;
  #silence?: NodeJS.Timeout;
  #isListening = true;
  #hasHeard = false;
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
    const { silence } = this.#passage.settings.timeouts;
    const stop = (why: string): void => this.#controller.abort(new TimedOut(why));
    this.#deadline = setTimeout(() => stop("the deadline passed"), deadline - performance.now());
    this.#silence = setTimeout(() => {
      const isExcused = !this.#isListening || (isLastChance && !this.#hasHeard);
      if (!isExcused) stop(`it sent nothing for ${silence} seconds`);
    }, silence * 1000);
  }

  async send(request: Omit<UpstreamRequest, "signal">): Promise<UpstreamResponse> {
    this.#passage.incoming.signal.throwIfAborted();
    const response = await this.#passage.send({ signal: this.#controller.signal, ...request });
    this.attempt.status = response.status;
    return this.#silence ? { ...response, body: this.#listen(response.body) } : response;
  }

  /** A reply that is on its way to the client may take as long as it needs. */
  replyStarted(): void {
    clearTimeout(this.#deadline);
  }

  /** Records a transport error, and words it for the client. */
  failed(error: unknown): Refusal {
    const { reason } = this.#controller.signal;
    const cause = reason instanceof TimedOut ? reason : error;
    this.attempt.transportError = messageOf(cause);
    const message = `The connection to ${this.attempt.upstream} failed: ${messageOf(cause)}. Check that it is running, or configure a fallback.`;
    const isLate = cause instanceof TimedOut;
    return new Refusal(isLate ? 504 : 502, isLate ? "upstream-timeout" : "upstream-unreachable", message, {
      mayRetry: !isLate,
    });
  }

  close(): void {
    this.attempt.milliseconds = performance.now() - this.#started;
    // A decompressor reads ahead, so leaving its loop does not by itself end the request.
    if (!this.#isWhole) this.#cancel();
    clearTimeout(this.#deadline);
    clearTimeout(this.#silence);
    this.#passage.incoming.signal.removeEventListener("abort", this.#cancel);
  }

  async *#listen(body: UpstreamResponse["body"]): AsyncGenerator<Buffer> {
    this.#silence?.refresh();
    for await (const chunk of body) {
      this.#hasHeard = true;
      // Time spent waiting for a slow client is not the upstream's silence.
      this.#isListening = false;
      yield chunk;
      this.#isListening = true;
      this.#silence?.refresh();
    }
    this.#isWhole = true;
  }
}
