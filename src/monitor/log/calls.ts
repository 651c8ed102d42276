import { allFindings, type CallRecord, interventionsOf, isError } from "../../core/index.ts";
import { displayName } from "../names.ts";
import { parseTraceparent } from "../traces/spans.ts";
import type { Log } from "./log.ts";

/** One line for each call that was not plainly healthy. */
export function logCall(log: Log, record: CallRecord): void {
  const all = allFindings(record);
  if (record.outcome === "answered" && all.length === 0 && record.crashes.length === 0 && !record.skipped) return;
  const { id, outcome, api, refusal } = record;
  const [endpoint, model, caller, run] = [record.endpoint, record.model, record.caller, record.run].map(
    (name) => name && displayName(name),
  );
  const findings = [...new Set(all.map(({ rule, severity }) => `${rule}=${severity}`))];
  const attempts = record.attempts.map(({ upstream, status, transportError }) => ({
    upstream,
    status,
    transportError,
  }));
  // The text of a refusal, and the error that a rule threw, may quote the content. Neither is logged.
  const reason = refusal ?? (all.some(isError) ? undefined : record.reason);
  const crashes = record.crashes.flatMap(({ rule, isOverBudget }) => (isOverBudget ? [] : `The rule ${rule} threw`));

  const tried = attempts.map(({ upstream, status, transportError }) => `${upstream} (${transportError ?? status})`);
  const skipped = record.skipped?.map(({ upstream, reason }) => ({ upstream, reason }));
  const passedOver = skipped?.map(({ upstream }) => `${upstream} (skipped)`) ?? [];
  const wouldHave = record.observed ? interventionsOf(record)[0]?.action : undefined;
  const what = wouldHave ? `${outcome} (enforce would have ${wouldHave} it)` : outcome;
  const message = [what, endpoint, model, [...passedOver, ...tried].join(", "), ...findings, reason, ...crashes]
    .filter(Boolean)
    .join(" | ");
  const level = outcome === "failed" || crashes.length > 0 ? "error" : endpoint ? "info" : "warn";
  log(level, "call", message, {
    id,
    outcome,
    wouldHave,
    endpoint,
    api,
    model,
    caller,
    run,
    traceId: parseTraceparent(record.traceparent)?.traceId,
    milliseconds: record.milliseconds,
    reason,
    findings,
    skipped,
    attempts,
    crashes,
  });
}
