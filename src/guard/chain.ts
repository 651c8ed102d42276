import { type Attempt, clip, type Reply } from "../core/index.ts";
import { isTransient, respond } from "../http/index.ts";
import { CORRECTION } from "../judge/index.ts";
import type { Edit } from "../wire/index.ts";
import { attempt } from "./attempt.ts";
import { type Call, type Ending, failedWithStatus, refuseCall, reportHeaders } from "./call.ts";
import type { AttemptFailure, AttemptResult } from "./result.ts";
import type { ChainLink } from "./upstream.ts";

type Failed = AttemptResult & AttemptFailure;

/** Tries each upstream in turn until one gives a reply that passes, and answers the client either way. */
export async function tryChain(
  call: Call,
  [first, ...rest]: [ChainLink, ...ChainLink[]],
): Promise<{ results: AttemptResult[]; ending: Ending }> {
  const results: AttemptResult[] = [];
  const attempts = (): Attempt[] => results.map((result) => result.attempt);
  const mayGoOn = (): boolean => results.length < call.settings.attempts && performance.now() < call.deadline;
  let worst: Failed | undefined;
  let isCorrected = false;

  for (let target = first; ; ) {
    const isLastChance = rest.length === 0 || results.length + 1 >= call.settings.attempts;
    let result = await attempt(call, target, { edits: call.edits, earlier: attempts(), isLastChance });
    let outcome: Ending["outcome"] = "answered";
    results.push(result);
    if (result.is === "rejected" && result.finding.response === "stop" && !isCorrected && mayGoOn()) {
      worst = result;
      isCorrected = true;
      outcome = "corrected";
      const edits = [...call.edits, ...correction(call, result.judged.reply)];
      result = await attempt(call, target, { edits, earlier: attempts(), isLastChance });
      results.push(result);
    }
    if (result.is === "answered") return { results, ending: { outcome: target.isFallback ? "fell-back" : outcome } };
    if (result.is === "ended") return { results, ending: result.ending };

    const isCallersMistake = result.is === "error-status" && !isTransient(result.status);
    const isFinal = isCallersMistake && worst === undefined && !target.isFallback;
    // A fallback that is down or turns us away must not hide why the primary failed.
    // Nor may anything hide a stop, whose status tells clients not to try again.
    if (!worst || (result.is !== "unreachable" && !isCallersMistake && !isCorrected)) worst = result;
    const next = rest.shift();
    if (!next || isFinal || !mayGoOn()) return { results, ending: answerWith(worst, call, attempts()) };
    target = next;
  }
}

function answerWith(failed: Failed, call: Call, attempts: Attempt[]): Ending {
  if (failed.is !== "error-status") return refuseCall(call, failed.refusal, reportHeaders(call.findings, attempts));
  const headers = { ...failed.headers, ...reportHeaders(call.findings, attempts, failed.attempt.upstream) };
  respond(call.outgoing, failed.status, headers, failed.body);
  return failedWithStatus(failed.status);
}

/** The rejected answer goes back too, because several servers refuse a user message straight after a tool result. */
function correction({ dialect, body }: Call, rejected: Reply): Edit[] {
  return dialect.addTurns(body, [
    { role: "assistant", text: clip(rejected.text.trim(), 2000) || "…", calls: [], serverActions: [] },
    { role: "user", text: CORRECTION },
  ]);
}
