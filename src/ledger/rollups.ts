import { type Attempt, allFindings, blocks, isError } from "../core/index.ts";
import type { StoredCall } from "./ledger.ts";
import { digest, HOUR, MINUTE, type Shape, storable, type Tables, type UpstreamEvent } from "./tables.ts";

/** These statuses blame one request, and say nothing of whether the upstream works. */
export const BAD_REQUEST = [400, 413, 422];

type Count = Tables["failloud_counts"];

/** Every combination of filters that finds this call. For any one filter, at most one of them matches. */
export function shapesOf(call: StoredCall): (Shape & { id: string })[] {
  const [caller, model, outcome] = [storable(call.caller), storable(call.model), call.outcome];
  const shapes = new Map<string, Shape & { id: string }>();
  const add = (rule: string, tool: string): void => {
    const id = digest(`${rule}\n${tool}\n${caller}\n${model}\n${outcome}`);
    shapes.set(id, { id, rule, tool, caller, model, outcome });
  };
  add("", "");
  for (const { toolCalls = [] } of call.attempts) for (const tool of toolCalls) add("", storable(tool));
  for (const finding of allFindings(call)) {
    const [rule, tool] = [storable(finding.rule), storable(finding.tool)];
    add(rule, "");
    add("", tool);
    add(rule, tool);
  }
  return [...shapes.values()];
}

/** What a call adds to the counts of its minute. */
export function countsOf(call: StoredCall): Count[] {
  const start = call.time - (call.time % MINUTE);
  const one = (kind: Count["kind"], name: string): Count => ({ width: MINUTE, start, kind, name, count: 1 });
  const findings = allFindings(call);
  if (findings.length === 0) return [one("outcome", call.outcome)];
  const rules = new Map(findings.map(({ rule, severity }) => [`${severity} ${rule}`, one(severity, storable(rule))]));
  return [
    one("outcome", call.outcome),
    one("flagged", findings.some(isError) ? "error" : "warning"),
    ...rules.values(),
  ];
}

/** Hours keep a long range quick to read, and minutes a short one exact. */
export function forItsHour(count: Count): Count {
  return { ...count, width: HOUR, start: count.start - (count.start % HOUR) };
}

export function upstreamEventsOf(call: StoredCall): Tables["failloud_upstreams"][] {
  const rows: Tables["failloud_upstreams"][] = [];
  // What is no model call says nothing of a model's health.
  for (const attempt of call.endpoint ? [] : call.attempts) {
    const failure = failureOf(attempt, call);
    const [upstream, model, detail] = [storable(attempt.upstream), storable(attempt.model), storable(failure)];
    const latest = Math.round(attempt.time + attempt.milliseconds);
    const add = (event: UpstreamEvent): number => rows.push({ event, upstream, model, latest, detail });
    if (failure === undefined && attempt.toolCalls) add("answered");
    if (failure === undefined && attempt.toolCalls?.length) add("tool-call");
    if (failure !== undefined && !BAD_REQUEST.includes(attempt.status ?? 0)) add("failed");
    if (attempt.findings.some((finding) => isError(finding) && finding.rule === "tools-dropped")) add("tools-dropped");
    if (attempt.isFallback) add("fallback");
  }
  return rows;
}

/** A status, a transport error or a rule's id. */
export function failureOf(attempt: Attempt, call: StoredCall): string | undefined {
  const { status = 0, transportError, findings, toolCalls } = attempt;
  if (status >= 300) return `status ${status}`;
  const isCut = call.outcome === "failed" && attempt === call.attempts.at(-1) && toolCalls === undefined;
  return transportError ?? findings.find(blocks)?.rule ?? (isCut ? "no whole reply" : undefined);
}
