import { allFindings, type CallRecord, isNotice } from "../../core/index.ts";
import { tidy } from "../names.ts";
import { Histogram, Metric } from "./registry.ts";

const MOST_VALUES = 50;
const SECONDS = [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300];

/** The values of a label that callers control: the first ones seen, and "(other)" for the rest. */
class BoundedLabel {
  readonly #known = new Set<string>();

  of(name: string | undefined, mayAdd = true): string {
    if (!name) return "(none)";
    if (this.#known.has(name)) return name;
    const value = tidy(name);
    if (mayAdd && this.#known.size < MOST_VALUES) this.#known.add(value);
    return this.#known.has(value) ? value : "(other)";
  }
}

function counter(name: string, help: string): Metric {
  return new Metric("counter", `failloud_${name}_total`, help);
}

/** Counts the calls of this process. No metric has two labels that callers control, so their series never multiply. */
export class CallMetrics {
  readonly #models = new BoundedLabel();
  readonly #callers = new BoundedLabel();
  readonly #tools = new BoundedLabel();
  readonly #metrics = {
    requests: counter("requests", "Model calls."),
    callers: counter("caller_requests", "Model calls, by caller."),
    unjudged: counter("unjudged_requests", "Model calls that were relayed unread, or on which a rule threw.").add(
      {},
      0,
    ),
    findings: counter("findings", "Model calls with a finding of this rule."),
    toolFailures: counter("tool_failures", "Failed tool results, each counted when it is new."),
    notices: counter("notices", "Notices that were added to answers, or in observe mode would have been."),
    fallbacks: counter("fallbacks", "Requests to a fallback."),
    attempts: counter("upstream_requests", "Requests to an upstream, by class of status."),
    refusals: counter("refusals", "Errors that failloud itself answered with."),
    tokens: counter("tokens", "Tokens that upstreams counted."),
    duration: new Histogram("failloud_request_duration_seconds", "Time until the reply ended.", SECONDS),
  };

  record(record: CallRecord): void {
    const metrics = this.#metrics;
    const { outcome, refusal, attempts } = record;
    // Names that do not exist must not use up the places of those that do.
    const model = this.#models.of(record.model, refusal !== "unknown-model" && attempts[0]?.status !== 404);
    metrics.requests.add({ model, outcome });
    metrics.callers.add({ caller: this.#callers.of(record.caller), outcome });
    metrics.duration.observe(record.milliseconds / 1000);
    if (outcome === "unjudged" || record.crashes.length > 0) metrics.unjudged.add();
    if (refusal) metrics.refusals.add({ code: refusal });
    for (const type of ["input", "output"] as const) {
      const tokens = record[`${type}Tokens`] ?? 0;
      if (Number.isSafeInteger(tokens) && tokens > 0) metrics.tokens.add({ model, type }, tokens);
    }

    const distinct = new Map(allFindings(record).map((finding) => [finding.rule + finding.severity, finding]));
    for (const { rule, severity } of distinct.values()) metrics.findings.add({ rule, severity });
    for (const { rule, kind = "", tool } of record.findings) {
      if (rule === "tool-failure") metrics.toolFailures.add({ kind, tool: this.#tools.of(tool) });
    }
    for (const { rule } of record.notices ? (attempts.at(-1)?.findings.filter(isNotice) ?? []) : [])
      metrics.notices.add({ rule });
    for (const { upstream, status, isFallback } of attempts) {
      metrics.attempts.add({ upstream, status: status ? `${Math.floor(status / 100)}xx` : "none" });
      if (isFallback) metrics.fallbacks.add({ upstream });
    }
  }

  toString(): string {
    return Object.values(this.#metrics).join("");
  }
}
