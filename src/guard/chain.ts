import { clip, type Reply } from "../core/index.ts";
import { isTransient, respond } from "../http/index.ts";
import { CORRECTION } from "../judge/index.ts";
import type { Edit } from "../wire/index.ts";
import { attempt } from "./attempt.ts";
import { type Call, type Ending, failedWithStatus, reportHeaders } from "./call.ts";
import type { Failure } from "./result.ts";
import type { Target } from "./upstream.ts";

/** Tries each upstream in turn until one gives a reply that passes. Throws a `Refusal` when ours is the last word. */
export async function tryChain(call: Call, chain: Target[]): Promise<Ending> {
  const { record, settings } = call;
  const mayGoOn = (): boolean => record.attempts.length < settings.attempts && performance.now() < call.deadline;
  let worst: Failure | undefined;
  let isCorrected = false;

  for (const [index, target] of chain.entries()) {
    const isLast = index === chain.length - 1 || record.attempts.length + 1 >= settings.attempts;
    let result = await attempt(call, target, call.edits, isLast);
    let outcome: "answered" | "corrected" = "answered";
    if (result.is === "rejected" && result.finding.response === "stop" && !isCorrected && mayGoOn()) {
      worst = result;
      isCorrected = true;
      outcome = "corrected";
      result = await attempt(call, target, [...call.edits, ...correction(call, result.reply)], isLast);
    }

    if (result.is === "delivered" || result.is === "withheld")
      return { outcome: target.isFallback ? "fell-back" : outcome };
    if (result.is === "unjudged") return { outcome: "unjudged", reason: result.reason };
    if (result.is === "interrupted")
      return { outcome: "failed", reason: result.refusal.summary, refusal: result.refusal.code };

    // A fallback that is down or turns us away must not hide why the primary failed.
    const isCallersMistake = result.is === "error-status" && !isTransient(result.status);
    const isFirst = worst === undefined && !target.isFallback;
    // Nor may anything hide a stop, whose status tells clients not to try again.
    if (!worst || (result.is !== "unreachable" && !isCallersMistake && !isCorrected)) worst = result;
    if ((isFirst && isCallersMistake) || !mayGoOn()) break;
  }

  if (worst?.is !== "error-status") throw worst?.refusal;
  respond(call.outgoing, worst.status, { ...worst.headers, ...reportHeaders(record, worst.upstream) }, worst.body);
  return failedWithStatus(worst.status);
}

/** The rejected answer goes back too, because several servers refuse a user message straight after a tool result. */
function correction({ dialect, body }: Call, rejected: Reply): Edit[] {
  return dialect.addTurns(body, [
    { role: "assistant", text: clip(rejected.text.trim(), 2000) || "…", calls: [], serverActions: [] },
    { role: "user", text: CORRECTION },
  ]);
}
