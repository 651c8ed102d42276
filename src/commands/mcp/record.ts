import { type CallRecord, digest, type Finding } from "../../core/index.ts";
import { callId, resultOf } from "../../guard/index.ts";
import { type Failure, isBroken } from "../../judge/index.ts";

export interface ToolCallFacts extends Pick<CallRecord, "time" | "caller" | "observed"> {
  tool: string;
  taskId?: string;
  failure?: Failure;
  /** The client was told of an error, and not by us. */
  hasFailed?: boolean;
  isFlagged?: boolean;
}

/** A tool call as the ledger holds it. It has no content, even where bodies are stored. */
export function recordOfToolCall(facts: ToolCallFacts): CallRecord {
  const { tool, time, caller, taskId, failure, hasFailed, isFlagged = false } = facts;
  // A task's result can be collected any number of times.
  const identity = taskId === undefined ? undefined : { round: digest(taskId), key: "" };
  const findingOf = (seen: Failure): Finding => {
    const message = describeFailure(seen, tool, isFlagged);
    return { rule: "tool-failure", severity: "warning", message, kind: seen.kind, tool };
  };
  return {
    id: callId(time),
    time,
    milliseconds: Math.max(0, Date.now() - time),
    api: "mcp",
    caller,
    outcome: hasFailed ? "failed" : "answered",
    // An error is passed on as it is in every mode.
    observed: (facts.observed && !hasFailed) || undefined,
    results: [{ ...resultOf(tool, failure), identity }],
    findings: failure && !failure.ordinary ? [findingOf(failure)] : [],
    labelled: Number(isFlagged),
    attempts: [],
    crashes: [],
  };
}

export function describeFailure(failure: Failure, tool: string, isFlagged: boolean): string {
  const { kind, reason } = failure;
  const done = isFlagged ? "It was flagged as an error" : "It was passed on unchanged";
  return `The result of ${tool} ${isBroken(failure) ? "is" : "may be"} a failure (${kind}): ${reason}. ${done}. Repair the tool, or give it a contract if this result is good.`;
}
