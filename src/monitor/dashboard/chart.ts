import { plural } from "../../core/index.ts";
import { type Bucket, DAY, HOUR, MINUTE } from "../../ledger/index.ts";
import { type Markup, markup } from "../../report/index.ts";
import { callsLink } from "../links.ts";
import { utc } from "../words.ts";
import { badge, count, empty, SEVERITY_TONES } from "./parts.ts";

interface TimeRange {
  name: string;
  label: string;
  milliseconds: number;
  bucketMs: number;
}

const DEFAULT_RANGE: TimeRange = { name: "day", label: "24 hours", milliseconds: DAY, bucketMs: HOUR };

export const RANGES: TimeRange[] = [
  { name: "hour", label: "60 minutes", milliseconds: HOUR, bucketMs: 2 * MINUTE },
  DEFAULT_RANGE,
  { name: "week", label: "7 days", milliseconds: 7 * DAY, bucketMs: 6 * HOUR },
];

// In pixels from the top. Across, everything is in percent, so the chart fits any width and its text keeps its size.
const FINDINGS = { top: 22, base: 122 };
const CALLS = { top: 152, base: 176 };
const HEIGHT = 196;

export function rangeNamed(name: string | null): TimeRange {
  return RANGES.find((range) => range.name === name) ?? DEFAULT_RANGE;
}

/** Whole buckets, of which the last holds `now`. */
export function windowOf({ milliseconds, bucketMs }: TimeRange, now: number): { since: number; bucketMs: number } {
  return { since: now - (now % bucketMs) + bucketMs - milliseconds, bucketMs };
}

export function findingsOverTime(buckets: Bucket[], range: TimeRange, now: number): Markup {
  const total = (of: (bucket: Bucket) => number): number => buckets.reduce((sum, bucket) => sum + of(bucket), 0);
  const calls = total((bucket) => bucket.calls);
  if (calls === 0) {
    const advice = markup`<p>With no calls there is nothing to find. If your agents ran, check that they use this gateway.</p>`;
    return empty(`No calls in the last ${range.label}`, advice);
  }
  const { since } = windowOf(range, now);
  const outcomes = (["failed", "corrected", "fell-back", "unjudged"] as const).map((outcome) => {
    const number = total((bucket) => bucket.outcomes[outcome] ?? 0);
    return markup`<a href="${callsLink({ outcome, since })}"><b>${count(number)}</b> ${outcome.replace("-", " ")}</a>`;
  });
  const flagged = total((bucket) => bucket.flagged);
  const label = `${flagged} of ${plural(calls, "call")} had findings in the last ${range.label}`;
  return markup`<div class="panel findings"><div class="totals"><a href="${callsLink({ since })}"><b>${count(calls)}</b> ${calls === 1 ? "call" : "calls"}</a>
<span><b>${count(flagged)}</b> with findings</span>${outcomes}</div>
<div>${chart(buckets, range, now, label)}${LEGEND}</div>${byRule(buckets, since)}</div>`;
}

const LEGEND = markup`<p class="legend"><span><svg aria-hidden="true"><rect class="errors" width="12" height="12"/></svg>with an error</span>
<span><svg aria-hidden="true"><rect class="warnings" width="12" height="12"/></svg>warnings only</span></p>`;

/** All calls have a strip of their own, so that an hour with no findings differs from an hour with no calls. */
function chart(buckets: Bucket[], range: TimeRange, now: number, label: string): Markup {
  const { since, bucketMs } = windowOf(range, now);
  const across = (milliseconds: number): string => `${((milliseconds / range.milliseconds) * 100).toFixed(2)}%`;
  const mostFlagged = Math.max(...buckets.map(({ flagged }) => flagged));
  const mostCalls = Math.max(...buckets.map(({ calls }) => calls));

  const bars = buckets.map(({ start, calls, flagged, withErrors }) => {
    const bar = (kind: string, share: number, { top, base }: typeof CALLS): Markup | false => {
      const height = Math.max(2, Math.round(share * (base - top)));
      return (
        share > 0 &&
        markup`<rect class="${kind}" x="${across(start - since + bucketMs * 0.12)}" width="${across(bucketMs * 0.76)}" y="${base - height}" height="${height}"/>`
      );
    };
    return markup`<g><title>From ${utc(start)}: ${plural(calls, "call")}, ${flagged} with findings, ${withErrors} with an error</title>
${flagged > withErrors && bar("warnings", flagged / mostFlagged, FINDINGS)}${bar("errors", withErrors / mostFlagged, FINDINGS)}${bar("traffic", calls / mostCalls, CALLS)}</g>`;
  });
  const rule = (y: number): Markup => markup`<line x2="100%" y1="${y + 0.5}" y2="${y + 0.5}"/>`;
  const tick = (time: number): string =>
    range.milliseconds > DAY ? utc(time).slice(0, 10) : `${utc(time).slice(11, 16)} UTC`;
  return markup`<svg class="chart" width="100%" height="${HEIGHT}" role="img" aria-label="${label}">
<pattern id="hatch" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><rect width="2" height="5"/></pattern>
<text y="${FINDINGS.top - 8}">Calls with findings: ${mostFlagged > 0 ? `peak ${count(mostFlagged)}` : "none"}</text>
<text y="${CALLS.top - 6}">All calls: peak ${count(mostCalls)}</text>${rule(FINDINGS.base)}${rule(CALLS.base)}${bars}
<text y="${HEIGHT - 3}">${tick(since)}</text><text x="50%" y="${HEIGHT - 3}" text-anchor="middle">${tick(since + range.milliseconds / 2)}</text>
<text x="100%" y="${HEIGHT - 3}" text-anchor="end">now</text></svg>`;
}

function byRule(buckets: Bucket[], since: number): Markup {
  const totals = new Map<string, Bucket["findings"][number]>();
  for (const finding of buckets.flatMap(({ findings }) => findings)) {
    const key = `${finding.severity} ${finding.rule}`;
    totals.set(key, { ...finding, count: finding.count + (totals.get(key)?.count ?? 0) });
  }
  const rows = [...totals.values()]
    .sort((a, b) => a.severity.localeCompare(b.severity) || b.count - a.count)
    .map(
      ({ rule, severity, count: calls }) =>
        markup`<li>${badge(SEVERITY_TONES[severity], severity)}<a href="${callsLink({ rule, since })}">${rule}</a><b>${count(calls)}</b></li>`,
    );
  return rows.length > 0
    ? markup`<ul class="rules" aria-label="Calls by rule">${rows}</ul>`
    : markup`<p class="dim">No rule found anything.</p>`;
}
