import { type Attempt, allFindings, blocks, digest, interventionsOf, isError } from "../core/index.ts";
import type { StoredCall } from "./ledger.ts";
import { type Shape, storable, type Tables, type UpstreamEvent } from "./tables.ts";
import { once } from "./upsert.ts";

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
  for (const { tool, outcome } of call.results ?? []) {
    add("", storable(tool));
    // The result of a tool that the provider ran has no finding of its own.
    if (outcome === "broken") add("tool-failure", storable(tool));
  }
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
  const one = (kind: Count["kind"], name: string): Count => ({ kind, name, ...once(call.time) });
  const findings = allFindings(call);
  if (findings.length === 0) return [one("outcome", call.outcome)];
  const rules = new Map(findings.map(({ rule, severity }) => [`${severity} ${rule}`, one(severity, storable(rule))]));
  return [
    one("outcome", call.outcome),
    one("flagged", findings.some(isError) ? "error" : "warning"),
    ...rules.values(),
  ];
}

/** What `enforce` would have done about a call that was only observed. */
export function observedOf(call: StoredCall): Tables["failloud_observed"][] {
  return (call.observed ? interventionsOf(call) : []).map(({ action, rule, tool }) => ({
    ...once(call.time),
    caller: storable(call.caller),
    rule: storable(rule),
    tool: storable(tool),
    action,
  }));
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
  // Its turn came and nobody answered, so it must not go on reading as a fallback that works.
  for (const { upstream, model, lacksDialect } of call.outcome === "failed" ? (call.skipped ?? []) : []) {
    const latest = Math.round(call.time + call.milliseconds) + 1;
    const row = {
      upstream: storable(upstream),
      model: storable(model),
      latest,
      detail: `it does not speak ${call.api}`,
    };
    if (lacksDialect) rows.push({ ...row, event: "fallback" }, { ...row, event: "failed" });
  }
  return rows;
}

/** A status, a transport error or a rule's id. A model that covers up for a tool has answered. */
export function failureOf(attempt: Attempt, call: StoredCall): string | undefined {
  const { status = 0, transportError, findings, toolCalls } = attempt;
  if (status >= 300) return `status ${status}`;
  const isCut = call.outcome === "failed" && attempt === call.attempts.at(-1) && toolCalls === undefined;
  return (
    transportError ??
    findings.find((finding) => blocks(finding) && finding.response !== "stop")?.rule ??
    (isCut ? "no whole reply" : undefined)
  );
}
