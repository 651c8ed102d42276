import {
  digest,
  type ModelRequest,
  type Reply,
  type ResultRecord,
  splitHosted,
  type ToolCall,
  type Turn,
} from "../core/index.ts";
import { type Failure, isBroken, isOff, type JudgeSettings, stepsOf } from "../judge/index.ts";
import type { Call } from "./call.ts";
import type { JudgedReply } from "./result.ts";

/** Of a long text, its length and this much of each end tell it from another. */
const SAMPLE = 1000;

/** The results that a request brings for the first time, unless the whole request is a repeat. */
export function newResults(request: ModelRequest, settings: JudgeSettings): ResultRecord[] | undefined {
  if (isOff(settings, "tool-failure")) return undefined;
  const { turns } = request;
  // An assistant turn at the very end is the start of the answer.
  const answered = turns.findLastIndex(({ role }, at) => role === "assistant" && at < turns.length - 1);
  const results = stepsOf(request, settings).flatMap(({ turn, round, result, failure }) => {
    if (turn <= answered || result.role !== "tool") return [];
    const { call, text, tool = call?.name } = result;
    if (!tool || isOff(settings, "tool-failure", tool)) return [];
    const asking = turns[round];
    const calls = asking?.role === "assistant" ? asking.calls : [];
    const asked = isUnique(call?.id) ? call?.id : sampleOf(call?.arguments);
    const key = digest(JSON.stringify([turn - round, tool, asked, sampleOf(text)]));
    return { ...resultOf(tool, failure), identity: { round: roundOf(turns[round - 1], calls), key } };
  });
  return results.length > 0 ? results : undefined;
}

/** Adds the results of the tools that the provider ran while it answered, which no request brings. */
export function withHosted(
  brought: ResultRecord[] | undefined,
  { request, settings }: Call,
  judged: JudgedReply[],
): ResultRecord[] | undefined {
  const turns = judged.flatMap(({ reply, crashes }) => (crashes.length > 0 ? [] : splitHosted(reply).steps));
  if (turns.length === 0 || isOff(settings, "tool-failure")) return brought;
  const steps = stepsOf({ ...request, turns }, settings).filter(
    ({ purpose }) => !isOff(settings, "tool-failure", purpose().name),
  );
  return [...(brought ?? []), ...steps.map(({ purpose, failure }) => resultOf(purpose().name, failure))];
}

export function resultOf(tool: string, failure: Failure | undefined): ResultRecord {
  if (!failure || (failure.faint && failure.ordinary)) return { tool, outcome: "good" };
  const { kind, outcome, ordinary, confident } = failure;
  // A tool that says nothing at all has not said "none".
  const isDoubtful = outcome === "broken" ? !isBroken(failure) : outcome === "empty" && kind === "empty" && confident;
  return { tool, outcome: isDoubtful ? "doubtful" : outcome, ...(!ordinary && { kind }) };
}

/**
 * Some APIs give calls no ids, so a job that asks the same each hour resends nothing but looks as if it did. What
 * tells its results from a retry's is that the model has called for them anew.
 */
export function roundAfter({ turns }: ModelRequest, { calls }: Reply): string | undefined {
  return calls.length > 0 ? roundOf(turns.at(-1), calls) : undefined;
}

function roundOf(before: Turn | undefined, calls: ToolCall[]): string {
  const id = calls[0]?.id ?? "";
  return digest(isUnique(id) ? id : `${id} ${sampleOf(before?.text)}`);
}

/** A short id, such as `call_1`, comes again in every conversation. */
function isUnique(id = ""): boolean {
  return id.length >= 16;
}

function sampleOf(text = ""): string {
  return text.length <= 2 * SAMPLE ? text : text.slice(0, SAMPLE) + text.length + text.slice(-SAMPLE);
}
