import { isError } from "../../core/finding.ts";
import { allFindings, type CallRecord } from "../../core/record.ts";
import { tidy } from "../names.ts";
import { parseTraceparent } from "../traces/spans.ts";
import type { Log } from "./log.ts";

/** One line for each call that was not plainly healthy. */
export function logCall(log: Log, record: CallRecord): void {
  const all = allFindings(record);
  if (record.outcome === "answered" && all.length === 0 && record.crashes.length === 0) return;
  const { id, outcome, api, refusal } = record;
  const [model, caller, run] = [record.model, record.caller, record.run].map((name) => name && tidy(name));
  const findings = [...new Set(all.map(({ rule, severity }) => `${rule}=${severity}`))];
  const attempts = record.attempts.map(({ upstream, status, transportError }) => ({
    upstream,
    status,
    transportError,
  }));
  // The message of a user's own rule, and the error that a rule threw, may quote the content.
  const reason = all.some(({ message }) => record.reason?.includes(message)) ? undefined : record.reason;
  const crashes = record.crashes.map((crash) => crash.replace(/:.*/s, ""));

  const tried = attempts.map(({ upstream, status, transportError }) => `${upstream} (${transportError ?? status})`);
  const message = [outcome, model, tried.join(", "), ...findings, reason, ...crashes].filter(Boolean).join(" | ");
  const isBroken = outcome === "failed" || crashes.length > 0 || (outcome === "answered" && all.some(isError));
  log(isBroken ? "error" : "warn", "call", message, {
    id,
    outcome,
    api,
    model,
    caller,
    run,
    traceId: parseTraceparent(record.traceparent)?.traceId,
    milliseconds: Math.round(record.milliseconds),
    refusal,
    reason,
    findings,
    attempts,
    crashes,
  });
}
