import { Counter, Histogram, Registry } from "prom-client";
import { allFindings, type CallRecord, isNotice, type ProbeRecord, type ResultRecord } from "../../core/index.ts";
import { displayName } from "../names.ts";

const MAX_VALUES = 50;
const SECONDS = [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300];

/** The values of a label that callers control: the first ones seen, and "(other)" for the rest. */
class BoundedLabel {
  readonly #known = new Set<string>();

  of(name: string | undefined, mayAdd = true): string {
    if (!name) return "(none)";
    const value = displayName(name);
    if (mayAdd && this.#known.size < MAX_VALUES) this.#known.add(value);
    return this.#known.has(value) ? value : "(other)";
  }
}

/** Counts the calls of this process. No metric has two labels that callers control, so their series never multiply. */
export class CallMetrics {
  readonly registry = new Registry();
  readonly #models = new BoundedLabel();
  readonly #callers = new BoundedLabel();
  readonly #tools = new BoundedLabel();
  readonly #metrics = {
    requests: this.#counter("requests", ["model", "outcome"], "Model calls."),
    callers: this.#counter("caller_requests", ["caller", "outcome"], "Model calls, by caller."),
    unjudged: this.#counter(
      "unjudged_requests",
      [],
      "Model calls that were relayed unread, or on which a rule threw or was stopped.",
    ),
    findings: this.#counter("findings", ["rule", "severity"], "Model calls with a finding of this rule."),
    toolFailures: this.#counter(
      "tool_failures",
      ["kind", "tool"],
      "Failed tool results, each counted once, when it is stored.",
    ),
    notices: this.#counter("notices", ["rule"], "Notices added to answers. In observe mode, those that would be."),
    fallbacks: this.#counter("fallbacks", ["upstream"], "Requests to a fallback."),
    attempts: this.#counter(
      "upstream_requests",
      ["upstream", "status"],
      "Requests to an upstream, by status class, with those of the tools probe.",
    ),
    refusals: this.#counter("refusals", ["code"], "Errors that failloud itself answered with."),
    tokens: this.#counter("tokens", ["model", "type"], "Tokens that upstreams counted."),
    duration: new Histogram({
      name: "failloud_request_duration_seconds",
      help: "Time until the reply ended.",
      buckets: SECONDS,
      registers: [this.registry],
    }),
  };

  record(record: CallRecord): void {
    const metrics = this.#metrics;
    const { outcome, refusal, attempts } = record;
    if (refusal) metrics.refusals.inc({ code: refusal });
    for (const attempt of attempts) {
      this.#countRequest(attempt);
      if (attempt.isFallback) metrics.fallbacks.inc({ upstream: attempt.upstream });
    }
    if (record.endpoint) return;

    // Names that do not exist must not use up the places of those that do.
    const model = this.#models.of(record.model, refusal !== "unknown-model" && attempts[0]?.status !== 404);
    metrics.requests.inc({ model, outcome });
    metrics.callers.inc({ caller: this.#callers.of(record.caller), outcome });
    metrics.duration.observe(record.milliseconds / 1000);
    if (outcome === "unjudged" || record.crashes.length > 0) metrics.unjudged.inc();
    this.#countTokens(model, record);

    const distinct = new Map(allFindings(record).map((finding) => [finding.rule + finding.severity, finding]));
    for (const { rule, severity } of distinct.values()) metrics.findings.inc({ rule, severity });
    for (const { rule, kind = "", tool } of record.findings) {
      // A failure that was pasted into a prompt is no tool's result.
      if (rule === "tool-failure" && tool === undefined) metrics.toolFailures.inc({ kind, tool: this.#tools.of(tool) });
    }
    for (const { rule } of record.notices ? (attempts.at(-1)?.findings.filter(isNotice) ?? []) : [])
      metrics.notices.inc({ rule });
  }

  recordResult({ kind, tool }: ResultRecord): void {
    if (kind) this.#metrics.toolFailures.inc({ kind, tool: this.#tools.of(tool) });
  }

  recordProbe(record: ProbeRecord): void {
    this.#countRequest(record);
    this.#countTokens(this.#models.of(record.model), record);
  }

  #countRequest({ upstream, status }: ProbeRecord): void {
    this.#metrics.attempts.inc({ upstream, status: status ? `${Math.floor(status / 100)}xx` : "none" });
  }

  #countTokens(model: string, counts: CallRecord | ProbeRecord): void {
    for (const type of ["input", "output"] as const) {
      const tokens = counts[`${type}Tokens`] ?? 0;
      if (Number.isSafeInteger(tokens) && tokens > 0) this.#metrics.tokens.inc({ model, type }, tokens);
    }
  }

  #counter<Label extends string>(name: string, labelNames: Label[], help: string): Counter<Label> {
    return new Counter({ name: `failloud_${name}_total`, help, labelNames, registers: [this.registry] });
  }
}
