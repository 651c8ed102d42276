import { Counter, Gauge, Registry } from "prom-client";
import type { LedgerHealth, Tools } from "../../ledger/index.ts";
import type { AlertsState } from "../alerts/state.ts";
import { displayName } from "../names.ts";
import type { ScheduledProbeState } from "../scheduled-probes/state.ts";

/** How the monitoring itself is doing at the time of a scrape. */
interface Health {
  ledger: LedgerHealth;
  alerts: AlertsState;
  probes: ScheduledProbeState[];
  /** Absent when the ledger cannot be read. */
  tools?: Tools;
  lostSpans: number;
  failedJobs: number;
}

export const METRICS_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** The body of `/metrics`. */
export function scrape(calls: Registry, health: Health): Promise<string> {
  return withHealth(calls, health).metrics();
}

export function withHealth(calls: Registry, health: Health): Registry {
  const registry = Registry.merge([calls]);
  addHealth(registry, health);
  if (health.tools) addTools(registry, health.tools);
  if (health.probes.length > 0) addScheduledProbes(registry, health.probes);
  return registry;
}

function addHealth(registry: Registry, { ledger, alerts, lostSpans, failedJobs }: Health): void {
  const gauge = (name: string, help: string, value: number): void =>
    new Gauge({ name: `failloud_${name}`, help, registers: [registry] }).set(value);
  const counter = (name: string, help: string, value: number): void =>
    new Counter({ name: `failloud_${name}_total`, help, registers: [registry] }).inc(value);
  gauge("ledger_up", "Whether the latest write to the ledger worked.", Number(ledger.reachable));
  gauge("ledger_queued_records", "Calls that wait to be stored.", ledger.queued);
  counter("ledger_lost_records", "Calls that could not be stored.", ledger.lost);
  gauge("alerts_firing", "Alerts that are firing.", alerts.firing.length);
  gauge("alerts_undelivered", "Alert messages that a channel has failed to take.", alerts.undelivered.length);
  gauge("alerts_checked_timestamp_seconds", "When alerts were last evaluated, or 0.", (alerts.checked ?? 0) / 1000);
  counter("traces_lost_spans", "Spans that could not be exported.", lostSpans);
  counter("job_failures", "Background jobs that failed, heartbeats included.", failedJobs);
}

function addTools(registry: Registry, { listed, broken }: Tools): void {
  const gauge = (name: string, help: string, labelNames = ["tool", "caller"]): Gauge =>
    new Gauge({ name: `failloud_${name}`, help, labelNames, registers: [registry] });
  gauge("tools_broken", "Pairs of a tool and a caller that are broken, listed below or not.", []).set(broken);
  const isBroken = gauge("tool_broken", "Whether a tool is broken for a caller.");
  const ratio = gauge("tool_broken_ratio", "The share of its recent results that were broken.");
  const since = gauge("tool_broken_timestamp_seconds", "When it broke, while it is broken.");
  const lastGood = gauge("tool_good_timestamp_seconds", "When it last gave a good result.");
  const counts = gauge("tool_day_events", "Its results and the answers marked or stopped for it, in the last day.", [
    "tool",
    "caller",
    "event",
  ]);
  // Where two names read the same, the one in more trouble is set last.
  for (const health of listed.toReversed()) {
    const labels = { tool: displayName(health.tool), caller: displayName(health.caller ?? "(none)") };
    isBroken.set(labels, Number(health.state === "broken"));
    if (health.state !== "unknown") ratio.set(labels, health.recent.broken / health.recent.results);
    if (health.since !== undefined) since.set(labels, health.since / 1000);
    if (health.lastGood !== undefined) lastGood.set(labels, health.lastGood / 1000);
    for (const event of ["results", "broken", "marked", "stopped"] as const)
      counts.set({ ...labels, event }, health[event]);
  }
}

function addScheduledProbes(registry: Registry, probes: ScheduledProbeState[]): void {
  const labelNames = ["probe", "upstream", "model"];
  const gauge = (name: string, help: string): Gauge =>
    new Gauge({ name: `failloud_probe_${name}`, help, labelNames, registers: [registry] });
  const passing = gauge("passing", "Whether a probe's latest result is a fresh pass.");
  const age = gauge("age_seconds", "Time since a probe's latest finished run began.");
  const leftOut = gauge("left_out", "Whether the canary keeps calls with tools away.");
  for (const { name, upstream = "", model = "", state, lastRun, isLeftOut } of probes) {
    const labels = { probe: name, upstream, model };
    passing.set(labels, Number(state === "pass"));
    if (lastRun !== undefined) age.set(labels, Math.max(0, Date.now() - lastRun) / 1000);
    if (isLeftOut !== undefined) leftOut.set(labels, Number(isLeftOut));
  }
}
