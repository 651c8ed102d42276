import { type Attempt, messageOf } from "../core/index.ts";
import { Refusal, type UpstreamRequest, type UpstreamResponse } from "../http/index.ts";
import { blankingKeys } from "./blank-keys.ts";
import { cancel, type HttpCall } from "./call.ts";
import type { AttemptResult, Delivery, JudgedReply } from "./result.ts";
import { type ChainLink, nameOf } from "./upstream.ts";

class TimedOut extends Error {}
class CutShort extends TimedOut {}

// Made once, since `run` cancels many a healthy request too, and a stack trace is slow to take.
const UNWANTED = new Error("the reply is no longer wanted");

/** One request to one upstream. It is cancelled when the client leaves or a time limit passes. */
export class Connection {
  readonly target: ChainLink;
  readonly #call: HttpCall;
  readonly #time = Date.now();
  readonly #controller = new AbortController();
  readonly #cancel = (): void => this.#controller.abort(UNWANTED);
  readonly #started = performance.now();
  #timer?: NodeJS.Timeout;
  #deadline = Infinity;
  /** Since when the upstream's silence counts, or `Infinity` while it does not. */
  #quietSince = Infinity;
  /** The same for as long as its reply has not begun, which keep-alives do not reset. */
  #waitingSince = Infinity;
  /** The seconds that its body's first byte may take, where that is less than any other silence. */
  #firstByte?: number;
  #hasBegun = (): boolean => true;
  #isWhole = false;
  #status?: number;
  #transportError?: string;

  constructor(call: HttpCall, target: ChainLink) {
    this.#call = call;
    this.target = target;
  }

  /** Sends the request, and has `deliver` deal with the response. It never rejects. */
  async run(
    request: Omit<UpstreamRequest, "signal">,
    deliver: (response: UpstreamResponse) => Promise<Delivery>,
  ): Promise<AttemptResult> {
    const { signal } = this.#call.incoming;
    signal.addEventListener("abort", this.#cancel);
    const delivery = await this.#send(request)
      .then(deliver)
      .catch(
        (error: unknown): Delivery =>
          signal.aborted
            ? { is: "ended", ending: cancel(this.#call) }
            : {
                is: "unreachable",
                refusal: this.failed(error),
                cause: error,
                isCutShort: this.#controller.signal.reason instanceof CutShort,
              },
      );
    // A decompressor reads ahead, so leaving its loop does not by itself end the request.
    if (!this.#isWhole) this.#cancel();
    clearTimeout(this.#timer);
    signal.removeEventListener("abort", this.#cancel);
    return { ...delivery, attempt: this.attempt(delivery.judged) };
  }

  /** The record of this request, as far as it has got. */
  attempt(judged?: JudgedReply): Attempt {
    return {
      upstream: nameOf(this.target),
      model: this.target.model,
      isFallback: this.target.isFallback === true,
      time: this.#time,
      milliseconds: Math.round(performance.now() - this.#started),
      status: this.#status,
      transportError: this.#transportError,
      toolCalls: judged?.reply.calls.map(({ name }) => name),
      inputTokens: judged?.reply.inputTokens,
      outputTokens: judged?.reply.outputTokens,
      findings: judged?.findings ?? [],
    };
  }

  /** With nobody left to try, silence before the first byte may still be a slow model, so only the deadline counts. */
  limitTime(deadline: number, isLastChance: boolean): void {
    this.#deadline = deadline;
    if (!isLastChance) {
      const { keepAlive, settings } = this.#call;
      const { firstByte, silence } = settings.timeouts;
      this.#quietSince = this.#started;
      // Only a stream begins before the model has finished.
      if (keepAlive && firstByte < silence) this.#firstByte = firstByte;
      keepAlive?.expectFallback(this.#firstByte ?? silence);
    }
    this.#watch();
  }

  /** Keep-alives show only that a proxy is up. After a first event they may stand for thinking that is not shown. */
  countAsSilentUntil(hasBegun: () => boolean): void {
    this.#hasBegun = hasBegun;
    this.#waitingSince = Math.max(this.#quietSince, performance.now());
  }

  async #send(request: Omit<UpstreamRequest, "signal">): Promise<UpstreamResponse> {
    this.#call.incoming.signal.throwIfAborted();
    const response = await blankingKeys(this.#call.send, this.target)({ ...request, signal: this.#controller.signal });
    const { status, headers, body } = response;
    this.#status = status;
    return this.#timer ? { status, headers, body: this.#listen(body) } : response;
  }

  /** A reply that is on its way to the client may take as long as it needs. */
  replyStarted(): void {
    this.#deadline = Infinity;
  }

  /** Records a transport error, and words it for the client. */
  failed(error: unknown): Refusal {
    const { reason } = this.#controller.signal;
    const cause = reason instanceof TimedOut ? reason : error;
    this.#transportError = messageOf(cause);
    const { fallbacks, models } = this.#call.settings;
    const advice = `Check that it is running${models || fallbacks.length > 0 ? "" : ", or configure a fallback"}.`;
    const message = `The connection to ${nameOf(this.target)} failed: ${messageOf(cause)}. ${advice}`;
    const isLate = cause instanceof TimedOut;
    return new Refusal(isLate ? 504 : 502, isLate ? "upstream-timeout" : "upstream-unreachable", message, {
      mayRetry: !isLate,
    });
  }

  /** One timer serves all limits. It looks again when the nearer one could have passed. */
  #watch(): void {
    const silence = this.#firstByte ?? this.#call.settings.timeouts.silence;
    const Late = this.#firstByte ? CutShort : TimedOut;
    const now = performance.now();
    const untilDeadline = this.#deadline - now;
    const since = this.#hasBegun() ? this.#quietSince : Math.min(this.#quietSince, this.#waitingSince);
    const untilSilent = silence * 1000 - Math.max(0, now - (this.#firstByte ? this.#started : since));
    if (untilDeadline <= 0) this.#controller.abort(new TimedOut("the deadline passed"));
    else if (untilSilent <= 0) this.#controller.abort(new Late(`it sent nothing for ${silence} seconds`));
    else this.#timer = setTimeout(() => this.#watch(), Math.min(untilDeadline, untilSilent));
  }

  async *#listen(body: UpstreamResponse["body"]): AsyncGenerator<Buffer> {
    this.#quietSince = Math.max(this.#quietSince, performance.now());
    for await (const chunk of body) {
      // Headers alone prove nothing: a proxy or a queue sends them at once.
      this.#firstByte = undefined;
      // Time spent waiting for a slow client is not the upstream's silence.
      this.#quietSince = Infinity;
      yield chunk;
      this.#quietSince = performance.now();
    }
    this.#isWhole = true;
  }
}
