import { setTimeout as sleep } from "node:timers/promises";
import { type Attempt, blankReply, clip, type Reply } from "../core/index.ts";
import { isTransient, Refusal, respond } from "../http/index.ts";
import { CORRECTION, STANDING_ORDER } from "../judge/index.ts";
import { type Edit, inProtocol } from "../wire/index.ts";
import { attempt, firstEdits } from "./attempt.ts";
import { type Call, failedWithStatus, refuseCall, reportHeaders } from "./call.ts";
import type { Skipped } from "./canary.ts";
import { causeOf } from "./error-cause.ts";
import { hasSignature } from "./leeway.ts";
import { type AttemptFailure, type AttemptResult, type Ending, mayHaveStarted } from "./result.ts";
import { type ChainLink, nameOf, speaks } from "./upstream.ts";

type Failed = AttemptResult & AttemptFailure;

interface ChainResult {
  results: AttemptResult[];
  skipped: Skipped;
  ending: Ending;
}

const NOT_ACCEPTED = "It has a key of its own, and the primary upstream has not accepted the caller's.";
const NOT_SIGNED_FOR = "The caller signed its request for the first upstream alone. Give this one a `key`.";
const SIGNED_FOR_GATEWAY =
  "The request is signed for the gateway's address, which the upstream does not accept. Use a Bedrock API key, as the caller's or as the upstream's `key`, or use `failloud run --intercept` with the real endpoint.";

/** Tries each upstream in turn until one gives a reply that passes, and answers the client either way. */
export async function tryChain(call: Call, links: ChainLink[]): Promise<ChainResult> {
  const chain = new Chain(call, links);
  const ending = await chain.run();
  return { results: chain.results, skipped: chain.skipped, ending };
}

class Chain {
  readonly results: AttemptResult[] = [];
  readonly skipped: Skipped = [];
  readonly #call: Call;
  readonly #waiting: ChainLink[];
  /** The failure that the client is told of, if nobody answers. */
  #worst?: { target: ChainLink; failure: Failed };
  #isCorrected = false;

  constructor(call: Call, links: ChainLink[]) {
    this.#call = call;
    this.#waiting = [...links];
  }

  async run(): Promise<Ending> {
    let slow: ChainLink | undefined;
    for (let target = this.#waiting.shift(); target; target = this.#waiting.shift()) {
      const whyNot = this.#whyNot(target);
      if (!speaks(target, this.#call.dialect.api)) this.#lacksDialect(target, "its `apis` leave it out");
      else if (whyNot) this.#skip(target, whyNot);
      else {
        const ending = await this.#try(target);
        if (ending) return ending;
        const last = this.results.at(-1);
        if (last?.is === "unreachable" && last.isCutShort) slow ??= target;
        if (!this.#mayGoOn()) return this.#fail();
      }
    }
    // It was left only because others were waiting, and it may be a model that is loading or thinking.
    return (slow && (await this.#try(slow))) ?? this.#fail();
  }

  /** Returns how the call ended, or nothing if the next upstream may do better. */
  async #try(target: ChainLink): Promise<Ending | undefined> {
    const call = this.#call;
    const { leeway } = call;
    let result = await this.#ask(target, firstEdits(call));
    let outcome: Ending["outcome"] = "answered";
    // Thinking that was signed after an edit of ours, before anything showed that it would be, fits only with that edit.
    const mayNeedEdits = leeway.goesAsItCame && leeway.isBound && call.edits.length > 0;
    if (mayNeedEdits && result.attempt.status === 400 && this.#mayGoOn()) result = await this.#ask(target, call.edits);
    if (isStop(result) && !this.#isCorrected && !leeway.cannotCorrect && this.#mayGoOn()) {
      this.#worst = { target, failure: result };
      this.#isCorrected = true;
      outcome = "corrected";
      result = await this.#ask(target, [...call.edits, ...correction(call, result.judged.reply)]);
    }
    if (result.is === "answered") return { outcome: target.isFallback ? "fell-back" : outcome };
    if (result.is === "ended") return result.ending;

    const cause = await causeOf(call, target, result);
    if (cause === "signed-for-gateway") return this.#refuse(new Refusal(403, cause, SIGNED_FOR_GATEWAY));
    if (cause === "other-dialect") this.#lacksDialect(target, `it answered status ${result.attempt.status}`);
    const worst = this.#worst;
    // The first upstream's failure is the news. Only a stop or a deed comes before it, since clients must not try again.
    const isUpdate = worst?.target === target && !isStop(worst.failure);
    const mayHaveActed = leeway.acts && mayHaveStarted(result);
    if (!worst || isUpdate || isStop(result) || mayHaveActed) this.#worst = { target, failure: result };
    const isCallersMistake = result.is === "error-status" && !isTransient(result.status) && cause !== "too-long";
    return isCallersMistake && !worst && !target.isFallback ? this.#fail() : undefined;
  }

  /** One request, and one more after a failure that may pass. A retry never takes a fallback's turn. */
  async #ask(target: ChainLink, edits: Edit[], isFirst = this.results.length === 0): Promise<AttemptResult> {
    const call = this.#call;
    const { leeway, route, settings, incoming } = call;
    const waiting = (): number =>
      this.#waiting.filter((link) => speaks(link, call.dialect.api) && !this.#whyNot(link)).length;
    const isLastChance = leeway.acts === true || waiting() === 0 || this.results.length + 1 >= settings.attempts;
    const result = await attempt(call, target, { edits, earlier: this.#attempts(), isFirst, isLastChance });
    this.results.push(result);
    if (result.attempt.status) route.sawStatus(target, result.attempt.status);

    const wait = call.retries?.after(`${nameOf(target)} ${target.model ?? call.request.model}`, result);
    if (wait === undefined || !this.#mayGoOn(wait) || this.results.length + waiting() >= settings.attempts)
      return result;
    // If the client leaves meanwhile, the next attempt sends nothing and says so.
    if (wait > 0) await sleep(wait, undefined, { signal: incoming.signal }).catch(() => {});
    return this.#ask(target, edits, isFirst);
  }

  #mayGoOn(afterMs = 0): boolean {
    const { settings, deadline, leeway } = this.#call;
    return (
      this.results.length < settings.attempts &&
      performance.now() + afterMs < deadline &&
      !(leeway.acts && this.results.some(mayHaveStarted))
    );
  }

  #whyNot(link: ChainLink): string | undefined {
    const { route, incoming } = this.#call;
    if (!route.admits(link)) return NOT_ACCEPTED;
    return link.isFallback && link.isTrusted && !link.key && hasSignature(incoming.headers)
      ? NOT_SIGNED_FOR
      : undefined;
  }

  #skip(link: ChainLink, reason: string, more?: { lacksDialect: true }): void {
    this.skipped.push({ upstream: nameOf(link), model: link.model ?? this.#call.request.model, reason, ...more });
  }

  #lacksDialect(link: ChainLink, sign: string): void {
    const reason = `The fallback ${nameOf(link)} does not speak the ${this.#call.dialect.api} API: ${sign}. Use one that does, or a proxy that translates.`;
    this.#skip(link, reason, { lacksDialect: true });
  }

  #attempts(): Attempt[] {
    return this.results.map((result) => result.attempt);
  }

  #refuse(refusal: Refusal): Ending {
    return refuseCall(this.#call, refusal, reportHeaders(this.#call.findings, this.#attempts()));
  }

  #fail(): Ending {
    const call = this.#call;
    const failure = this.#worst?.failure;
    if (!failure) {
      const [first] = this.skipped;
      return this.#refuse(
        new Refusal(503, "no-working-upstream", `Only ${first?.upstream} could answer. ${first?.reason}`),
      );
    }
    const notes = this.skipped.flatMap(({ lacksDialect, reason }) => (lacksDialect ? reason : []));
    if (failure.is !== "error-status") return this.#refuse(refusalOf(failure, call).withNotes(notes));
    const headers = { ...failure.headers, ...reportHeaders(call.findings, this.#attempts(), failure.attempt.upstream) };
    respond(call.outgoing, failure.status, headers, failure.body);
    const { outcome, reason } = failedWithStatus(failure.status);
    return { outcome, reason: [reason, ...notes].join(" ") };
  }
}

function isStop(
  result: AttemptResult,
): result is Extract<Failed, { is: "rejected" }> & { finding: { response: "stop" } } {
  return result.is === "rejected" && result.finding.response === "stop";
}

/** Our own time limit must not make a client send again what may have been done. A dropped connection would anyway. */
function refusalOf(failed: Exclude<Failed, { is: "error-status" }>, { leeway }: Call): Refusal {
  if (failed.is !== "unreachable" || !leeway.acts || !mayHaveStarted(failed)) return failed.refusal;
  const { status, code, mayRetry } = failed.refusal;
  const { upstream, transportError } = failed.attempt;
  const message = `The connection to ${upstream} failed: ${transportError}. It may have acted on the request, so that was not sent again.`;
  return new Refusal(mayRetry ? status : 424, code, message, { mayRetry });
}

/** The rejected answer goes back too, because several servers refuse a user message straight after a tool result. */
function correction({ dialect, body, request }: Call, rejected: Reply): Edit[] {
  // Added turns would stay in the provider's history. The instructions of a stored response are not handed on.
  if (request.stored) return dialect.addSystemLine(body, STANDING_ORDER);
  const { text } = rejected.written ?? rejected;
  const { reasoning } = rejected;
  const form = request.textCalls && inProtocol(request, { ...blankReply(), text: "…" }).text;
  return dialect.addTurns(body, [
    { role: "assistant", text: clip(text.trim(), 2000) || "…", reasoning, calls: [], serverActions: [] },
    { role: "user", text: form && form !== "…" ? `${CORRECTION}\nKeep to this form:\n${form}` : CORRECTION },
  ]);
}
