import { asObject, type Finding, isError, latestUserTurn, parseJson } from "../core/index.ts";
import { hasFailed, isBroken, isLabelled, judgeRequest, labelFor, stepsOf } from "../judge/index.ts";
import type { Call } from "./call.ts";
import { refusalOfRequest } from "./refusals.ts";

/** Judges the request and plans its edits. Throws a `Refusal` when it must not reach a model. */
export function prepare(call: Call): void {
  const { request, settings, record } = call;
  const { turns } = request;
  const { findings, crashes } = judgeRequest({ request, time: record.time }, settings);
  record.crashes.push(...crashes);
  const choice = settings.rules?.["tool-failure"];
  const hasFailures = findings.some(({ rule }) => rule === "tool-failure");
  const broken = hasFailures
    ? stepsOf(request, settings)
        .filter(hasFailed)
        .filter(({ failure }) => isBroken(failure))
    : [];

  // An agent sends its whole history each time. What is old was recorded before, and must not halt a new request.
  const currentFrom = latestUserTurn(turns);
  const newFrom = turns.findLastIndex((turn) => turn.role === "assistant");
  const halts = (finding: Finding): boolean =>
    settings.mode === "strict" &&
    !choice &&
    finding.rule === "tool-failure" &&
    broken.some(({ turn }) => turn === finding.turn);
  record.findings = findings
    .map((finding): Finding => (halts(finding) ? { ...finding, severity: "error" } : finding))
    .filter((finding) => (finding.turn ?? Infinity) >= (isError(finding) ? currentFrom : newFrom));
  if (settings.mode === "observe") return;

  const error = record.findings.find(isError);
  if (error) throw refusalOfRequest(error);

  for (const { turn, result, failure } of broken) {
    if (result.role !== "tool" || !result.path || hasLabel(result.text)) continue;
    call.edits.push(...call.dialect.labelResult(call.body, result.path, labelFor(failure)));
    if (turn > newFrom) record.labelled++;
  }
  // With no turns, a request only loads the model.
  if (settings.dateLine && turns.length > 0) {
    call.edits.push(...call.dialect.addSystemLine(call.body, dateLine(new Date(record.time))));
  }
}

/** Another gateway may stand before this one. In Gemini its label is one field of the result. */
function hasLabel(result: string): boolean {
  const fields = Object.values(asObject(parseJson(result)));
  return [result, ...fields].some((text) => typeof text === "string" && isLabelled(text));
}

export const DATE_ADVICE = "Your training data is older, so do not present what you remember as current.";

/** Slow to make, and often never needed. */
let dayFormat: Intl.DateTimeFormat | undefined;

/** The day without the hour, so that prompt caches miss only once a day. */
function dateLine(now: Date): string {
  dayFormat ??= new Intl.DateTimeFormat("en-GB", { weekday: "long", day: "numeric", month: "long", year: "numeric" });
  return `Today is ${dayFormat.format(now)}. ${DATE_ADVICE}`;
}
