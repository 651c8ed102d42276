import type { LedgerHealth } from "../../ledger/index.ts";
import type { AlertsState } from "../alerts/state.ts";
import { Metric } from "./registry.ts";

interface Health {
  ledger: LedgerHealth;
  alerts: AlertsState;
  lostSpans: number;
  failedJobs: number;
}

/** How the monitoring itself is doing. */
export function healthMetrics({ ledger, alerts, lostSpans, failedJobs }: Health): string {
  const rows: [name: string, help: string, value: number][] = [
    ["ledger_up", "Whether the latest write to the ledger worked.", ledger.reachable ? 1 : 0],
    ["ledger_queued_records", "Calls that wait to be stored.", ledger.queued],
    ["ledger_lost_records_total", "Calls that could not be stored.", ledger.lost],
    ["alerts_firing", "Alerts that are firing.", alerts.firing.length],
    ["alerts_undelivered", "Notices that a channel has failed to take.", alerts.undelivered.length],
    ["alerts_checked_timestamp_seconds", "When alerts were last evaluated, or 0.", (alerts.checked ?? 0) / 1000],
    ["traces_lost_spans_total", "Spans that could not be exported.", lostSpans],
    ["job_failures_total", "Background jobs that failed, heartbeats included.", failedJobs],
  ];
  return rows
    .map(([name, help, value]) =>
      new Metric(name.endsWith("_total") ? "counter" : "gauge", `failloud_${name}`, help).add({}, value),
    )
    .join("");
}
