import { CallMetrics } from "../../src/monitor/metrics/calls.ts";
import { withHealth } from "../../src/monitor/metrics/scrape.ts";

interface Metric {
  name: string;
  type: string;
  help: string;
  labelNames: string[];
}

/** Every metric of a gateway that has a scheduled probe. */
export function allMetrics(): Metric[] {
  const registry = withHealth(new CallMetrics().registry, {
    ledger: { reachable: true, queued: 0, lost: 0 },
    alerts: { channels: [], firing: [], undelivered: [] },
    probes: [{ name: "tools", kind: "doctor", proves: "calls-tools", state: "pending", message: "", due: 0 }],
    tools: { listed: [], broken: 0, hasMore: false },
    lostSpans: 0,
    failedJobs: 0,
  });
  // prom-client's types leave out `labelNames`.
  return registry.getMetricsAsArray() as unknown as Metric[];
}
