import { randomUUID } from "node:crypto";
import type { CallRecord } from "../core/index.ts";
import { headerOf, type Incoming } from "../http/index.ts";
import { type CallResult, countNotices, type HttpCall } from "./call.ts";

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
    // Ids that grow with time are appended to an index, where random ones would touch all of it.
    id: call.time.toString(36) + randomUUID().slice(-12),
    time: call.time,
    milliseconds,
    api: call.dialect?.api,
    run: runOf(call.incoming, defaults),
    caller: headerOf(headers, "x-failloud-caller") || defaults.caller || productOf(headerOf(headers, "user-agent")),
    traceparent: headerOf(headers, "traceparent"),
    inputTokens: total("inputTokens"),
    outputTokens: total("outputTokens"),
    notices: countNotices(attempts),
    findings: [],
    labelled: 0,
    crashes: [],
    secrets: call.secrets,
    ...result,
    attempts,
  };
}

export function runOf({ headers }: Incoming, defaults: RecordDefaults): string | undefined {
  return headerOf(headers, "x-failloud-run") ?? defaults.run;
}

/** "OpenAI/Python 2.1.0" gives "OpenAI/Python", and "curl/8.5.0" gives "curl". */
function productOf(userAgent = ""): string | undefined {
  return userAgent.split(/ |\/v?\d/)[0] || undefined;
}
