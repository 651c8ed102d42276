import { type Attempt, blankReply, clip, type Reply } from "../core/index.ts";
import { isTransient, Refusal, respond } from "../http/index.ts";
import { CORRECTION, STANDING_ORDER } from "../judge/index.ts";
import { type Edit, inProtocol } from "../wire/index.ts";
import { attempt, firstEdits } from "./attempt.ts";
import { type Call, type Ending, failedWithStatus, refuseCall, reportHeaders } from "./call.ts";
import type { Skipped } from "./canary.ts";
import { type AttemptFailure, type AttemptResult, mayHaveStarted } from "./result.ts";
import { type ChainLink, nameOf } from "./upstream.ts";

type Failed = AttemptResult & AttemptFailure;

interface ChainResult {
  results: AttemptResult[];
  skipped: Skipped;
  ending: Ending;
}

const NOT_ACCEPTED = "It has a key of its own, and the primary upstream has not accepted the caller's.";

/** Tries each upstream in turn until one gives a reply that passes, and answers the client either way. */
export async function tryChain(call: Call, chain: ChainLink[]): Promise<ChainResult> {
  const { leeway, route, settings } = call;
  const results: AttemptResult[] = [];
  const skipped: Skipped = [];
  const end = (ending: Ending): ChainResult => ({ results, skipped, ending });
  const attempts = (): Attempt[] => results.map((result) => result.attempt);
  const mayGoOn = (): boolean =>
    results.length < settings.attempts &&
    performance.now() < call.deadline &&
    !(leeway.acts && results.some(mayHaveStarted));
  let worst: Failed | undefined;
  let isCorrected = false;

  for (const [place, target] of chain.entries()) {
    if (!route.admits(target)) {
      skipped.push({ upstream: nameOf(target), model: target.model ?? call.request.model, reason: NOT_ACCEPTED });
      continue;
    }
    const isLastChance =
      leeway.acts === true || !chain.slice(place + 1).some(route.admits) || results.length + 1 >= settings.attempts;
    const ask = async (edits: Edit[]): Promise<AttemptResult> => {
      const result = await attempt(call, target, { edits, earlier: attempts(), isLastChance });
      results.push(result);
      if (result.attempt.status) route.sawStatus(target, result.attempt.status);
      return result;
    };
    let result = await ask(firstEdits(call));
    let outcome: Ending["outcome"] = "answered";
    // Thinking that was signed after an edit of ours, before anything showed that it would be, fits only with that edit.
    const mayNeedEdits = leeway.goesAsItCame && leeway.isBound && call.edits.length > 0;
    if (mayNeedEdits && result.attempt.status === 400 && mayGoOn()) result = await ask(call.edits);
    const mayCorrect = !isCorrected && !leeway.cannotCorrect && mayGoOn();
    if (result.is === "rejected" && result.finding.response === "stop" && mayCorrect) {
      worst = result;
      isCorrected = true;
      outcome = "corrected";
      result = await ask([...call.edits, ...correction(call, result.judged.reply)]);
    }
    if (result.is === "answered") return end({ outcome: target.isFallback ? "fell-back" : outcome });
    if (result.is === "ended") return end(result.ending);

    const isCallersMistake = result.is === "error-status" && !isTransient(result.status);
    const isFinal = isCallersMistake && worst === undefined && !target.isFallback;
    // A fallback that is down or turns us away must not hide why the primary failed.
    // Nor may anything hide a stop or a deed, whose status tells clients not to try again.
    const isStopped = worst?.is === "rejected" && worst.finding.response === "stop";
    const mayHaveActed = leeway.acts && mayHaveStarted(result);
    if (!worst || mayHaveActed || (result.is !== "unreachable" && !isCallersMistake && !isStopped)) worst = result;
    if (isFinal || !mayGoOn()) break;
  }
  if (worst) return end(answerWith(worst, call, attempts()));
  const refusal = new Refusal(503, "no-working-upstream", `Only ${skipped[0]?.upstream} could answer. ${NOT_ACCEPTED}`);
  return end(refuseCall(call, refusal, reportHeaders(call.findings, [])));
}

/** Our own time limit must not make a client send again what may have been done. A dropped connection would anyway. */
function refusalOf(failed: Exclude<Failed, { is: "error-status" }>, { leeway }: Call): Refusal {
  if (failed.is !== "unreachable" || !leeway.acts || !mayHaveStarted(failed)) return failed.refusal;
  const { status, code, mayRetry } = failed.refusal;
  const { upstream, transportError } = failed.attempt;
  const message = `The connection to ${upstream} failed: ${transportError}. It may have acted on the request, so that was not sent again.`;
  return new Refusal(mayRetry ? status : 424, code, message, { mayRetry });
}

function answerWith(failed: Failed, call: Call, attempts: Attempt[]): Ending {
  if (failed.is !== "error-status")
    return refuseCall(call, refusalOf(failed, call), reportHeaders(call.findings, attempts));
  const headers = { ...failed.headers, ...reportHeaders(call.findings, attempts, failed.attempt.upstream) };
  respond(call.outgoing, failed.status, headers, failed.body);
  return failedWithStatus(failed.status);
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
