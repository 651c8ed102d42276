import { randomUUID } from "node:crypto";
import type { CallRecord } from "../core/index.ts";
import { callerOf, headerOf, type Incoming, nameIn } from "../http/index.ts";
import { type CallResult, countNotices, type HttpCall } from "./call.ts";
import { MODE_EFFECTS } from "./settings.ts";

/** What calls belong to when their headers do not say. */
export interface RecordDefaults {
  run?: string;
  caller?: string;
}

/** The whole record of a call, from its request and from what the policy found. */
export function recordOf(
  call: HttpCall,
  result: CallResult,
  milliseconds: number,
  defaults: RecordDefaults,
): CallRecord {
  const { headers } = call.incoming;
  const attempts = (result.attempts ?? []).map((attempt) => ({ ...attempt, model: attempt.model ?? result.model }));
  const total = (field: "inputTokens" | "outputTokens"): number | undefined => {
    const counts = attempts.flatMap((attempt) => attempt[field] ?? []);
    return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined;
  };
  return {
    id: callId(call.time),
    time: call.time,
    milliseconds,
    api: call.dialect?.api,
    run: runOf(call.incoming, defaults),
    caller: callerOf(call.incoming, defaults.caller),
    traceparent: headerOf(headers, "traceparent"),
    inputTokens: total("inputTokens"),
    outputTokens: total("outputTokens"),
    observed: !MODE_EFFECTS[call.settings.mode].intervenes || undefined,
    notices: countNotices(attempts),
    findings: [],
    labelled: 0,
    crashes: [],
    secrets: call.secrets,
    ...result,
    attempts,
  };
}

/** Ids that grow with time are appended to an index, where random ones would touch all of it. */
export function callId(time: number): string {
  return time.toString(36) + randomUUID().slice(-12);
}

export function runOf({ headers }: Incoming, defaults: RecordDefaults): string | undefined {
  return nameIn(headers, "x-failloud-run") ?? defaults.run;
}
