import type { ProbeState } from "../probes/state.ts";
import { Metric } from "./registry.ts";

export function probeMetrics(probes: ProbeState[], now = Date.now()): string {
  if (probes.length === 0) return "";
  const passing = new Metric("gauge", "failloud_probe_passing", "Whether a probe's latest result is a fresh pass.");
  const age = new Metric("gauge", "failloud_probe_age_seconds", "Time since a probe's latest finished run began.");
  const leftOut = new Metric("gauge", "failloud_probe_left_out", "Whether the canary keeps calls with tools away.");
  for (const { name, upstream = "", model = "", state, lastRun, isLeftOut } of probes) {
    const labels = { probe: name, upstream, model };
    passing.add(labels, state === "pass" ? 1 : 0);
    if (lastRun !== undefined) age.add(labels, Math.max(0, now - lastRun) / 1000);
    if (isLeftOut !== undefined) leftOut.add(labels, isLeftOut ? 1 : 0);
  }
  return `${passing}${age}${leftOut}`;
}
