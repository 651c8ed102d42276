import { isError } from "../core/finding.ts";
import { Recent } from "../core/recent.ts";
import { type Attempt, allFindings } from "../core/record.ts";
import type { StoredCall } from "./ledger.ts";
import { digest, FILTERS, HOUR, MINUTE, type Shape, storable, type Tables, type UpstreamEvent } from "./tables.ts";

/** These fault one request, and say nothing of whether the upstream works. */
export const BAD_REQUEST = [400, 413, 422];

const ids = new Recent<string, string>(1000);

/** Every combination of filters that finds this call. For any one filter, at most one of them matches. */
export function shapesOf(call: StoredCall): (Shape & { id: string })[] {
  const [caller, model, outcome] = [storable(call.caller), storable(call.model), call.outcome];
  const shapes = new Map<string, Shape & { id: string }>();
  const add = (rule: string, tool: string): void => {
    const shape = { rule: storable(rule), tool: storable(tool), caller, model, outcome };
    const id = idOf(FILTERS.map((filter) => shape[filter]).join("\n"));
    shapes.set(id, { id, ...shape });
  };
  add("", "");
  for (const { toolCalls = [] } of call.attempts) for (const tool of toolCalls) add("", tool);
  for (const { rule, tool = "" } of allFindings(call)) {
    add(rule, "");
    add("", tool);
    add(rule, tool);
  }
  return [...shapes.values()];
}

function idOf(key: string): string {
  let id = ids.get(key);
  if (id === undefined) {
    id = digest(key);
    ids.set(key, id);
  }
  return id;
}

/** Hours keep a long range quick to read, and minutes a short one exact. */
export function countsOf(call: StoredCall): Tables["failloud_counts"][] {
  const findings = allFindings(call);
  const kinds = new Map(
    findings.map(({ rule, severity }) => [`${severity} ${rule}`, { kind: severity, name: storable(rule) }]),
  );
  const counted: Pick<Tables["failloud_counts"], "kind" | "name">[] = [
    { kind: "outcome", name: call.outcome },
    ...kinds.values(),
  ];
  if (findings.length > 0) counted.push({ kind: "flagged", name: findings.some(isError) ? "error" : "warning" });
  const rowsFor = (width: number): Tables["failloud_counts"][] =>
    counted.map(({ kind, name }) => ({ width, start: call.time - (call.time % width), kind, name, count: 1 }));
  return [...rowsFor(MINUTE), ...rowsFor(HOUR)];
}

export function upstreamEventsOf(call: StoredCall): Tables["failloud_upstreams"][] {
  const rows: Tables["failloud_upstreams"][] = [];
  for (const attempt of call.attempts) {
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
  return transportError ?? findings.find(isError)?.rule ?? (isCut ? "no whole reply" : undefined);
}
