import { HOUR, MINUTE } from "./tables.ts";

/** How a tool, or a model at an upstream, has fared of late. */
export interface Trend {
  /** Oldest first: when, and 1 for a failure. */
  recent: [time: number, failed: number][];
  /** When it broke. Absent while it is not broken. */
  since?: number;
}

const MOST = 30;
/** Kept however old, for what is rarely called. */
const FEWEST = 2;
const STREAK = 5;
const CHANCE = 0.005;
/** Two failures this far apart are no single blip with its retry. */
const APART_MS = 15 * MINUTE;

/** It breaks at half and recovers below a quarter, so that a rate which hovers does not flap. */
export function withOutcome(trend: Trend | undefined, time: number, hasFailed: boolean): Trend {
  const all: Trend["recent"] = [...(trend?.recent ?? []), [time, Number(hasFailed)]];
  const timely = all.filter(([then], at) => at >= all.length - FEWEST || Math.abs(time - then) <= HOUR);
  const recent = sinceChange(timely.slice(-MOST));
  const failures = failuresIn(recent);
  if (trend?.since !== undefined) return failures * 4 >= recent.length ? { recent, since: trend.since } : { recent };
  if (!hasFailed || failures * 2 < recent.length) return { recent };
  const isLasting = recent.some(([then, failed]) => failed && time - then >= APART_MS);
  return failures >= 3 || isLasting ? { recent, since: onsetOf(recent) } : { recent };
}

export function failuresIn(recent: Trend["recent"]): number {
  return recent.reduce((sum, [, failed]) => sum + failed, 0);
}

/** A streak that the earlier rate cannot explain is an outage or a repair, and what came before it is history. */
function sinceChange(recent: Trend["recent"]): Trend["recent"] {
  const last = recent.at(-1)?.[1];
  const start = recent.findLastIndex(([, failed]) => failed !== last) + 1;
  const streak = recent.length - start;
  if (start === 0 || streak < STREAK) return recent;
  const alike = recent.slice(0, start).filter(([, failed]) => failed === last).length;
  return ((alike + 1) / (start + 2)) ** streak < CHANCE ? recent.slice(start) : recent;
}

/** The failure from which on failures outnumber the rest by most, so that a stray one before does not count. */
function onsetOf(recent: Trend["recent"]): number {
  let [lead, best, onset] = [0, 0, 0];
  for (const [time, failed] of recent.toReversed()) {
    lead += failed ? 1 : -1;
    if (lead >= best) [best, onset] = [lead, time];
  }
  return onset;
}
