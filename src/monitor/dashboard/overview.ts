import { plural } from "../../core/index.ts";
import { type Markup, markup } from "../../report/index.ts";
import { CAPABILITY_WORDS, type Capability, type Fallback, RULE_ID } from "../capabilities.ts";
import { isAt } from "../chain-steps.ts";
import type { ScheduledProbeState } from "../scheduled-probes/state.ts";
import { readStatus, type Status, type StatusSources, withTimeout } from "../status.ts";
import { alertsNote, needsAttention } from "./attention.ts";
import { findingsOverTime, RANGES, rangeNamed, windowOf } from "./chart.ts";
import type { DashboardPage } from "./layout.ts";
import { callsLink, linkTo } from "./links.ts";
import { badge, banner, empty, firstCallAdvice, name, subject, type Tone, table } from "./parts.ts";
import { scheduledProbesSection } from "./probes.ts";
import { ago, utc } from "./time.ts";

const REFRESH_SECONDS = 30;
const MAX_ROWS = 12;

const TONES: Record<Status["state"] | Capability["state"], Tone> = {
  verified: "pass",
  partial: "inconclusive",
  warning: "inconclusive",
  stale: "quiet",
  ignored: "quiet",
  failing: "fail",
};

export async function overview(sources: StatusSources, query: URLSearchParams, origin: string): Promise<DashboardPage> {
  const now = Date.now();
  const range = rangeNamed(query.get("range"));
  const live = query.has("live") ? "1" : undefined;
  const [status, buckets] = await Promise.all([
    readStatus(sources, now),
    withTimeout(sources.ledger.overTime(windowOf(range, now))).catch(() => undefined),
  ]);
  const rangeLinks = RANGES.map(
    (each) =>
      markup`<a href="${linkTo("/", { range: each.name, live })}#findings"${each === range && markup` aria-current="true"`}>${each.label}</a>`,
  );
  const toggle = markup`<a href="${linkTo("/", { range: range.name, live: live ? undefined : "1" })}">${live ? "Stop refreshing" : `Refresh every ${REFRESH_SECONDS} s`}</a>`;

  const body = markup`
${banner(TONES[status.state], status.summary, markup`As of ${utc(now)} · ${status.mode} mode · ${toggle}`)}
${needsAttention(status)}
${scheduledProbesSection(status)}
<h2>Capabilities <small>proven by real traffic${status.probes.length > 0 && " and probes"}</small></h2>
${capabilities(status, origin)}
<h2>Fallbacks</h2>
${fallbacks(status)}
<div class="heading"><h2 id="findings">Findings</h2><nav aria-label="Period">${rangeLinks}</nav></div>
${buckets ? findingsOverTime(buckets, range, now) : UNKNOWN}
<footer><p>${alertsNote(status)}</p><p>Ledger: <code>${sources.ledger.location}</code>. New calls are stored ${sources.ledger.bodies ? "with" : "without"} prompts and replies.</p></footer>`;
  // With no URL of its own, a refresh at `#findings` would only scroll.
  const refresh = live && `${REFRESH_SECONDS}; url=${linkTo("/", { range: range.name, live })}`;
  return { title: status.summary, body, path: "/", refresh };
}

const UNKNOWN = markup`<p class="panel empty">Unknown until the ledger can be read.</p>`;
const IGNORED = markup`<p class="note">An ignored row does not count: it is not in this gateway's config, or only a caller named the model and it has never answered.</p>`;

function capabilities(status: Status, origin: string): Markup {
  const { capabilities: all, time: now } = status;
  if (all.length === 0)
    return status.ledger.reachable ? empty("Nothing is proven yet", firstCallAdvice(origin)) : UNKNOWN;
  const tableOf = (rows: Capability[]): Markup =>
    table(
      "capabilities",
      ["State", "Capability", "Model and upstream", "Last proven", "Last failure"],
      rows.map((row) => capabilityCells(row, now)),
    );
  const rest = all.slice(MAX_ROWS);
  const more = plural(rest.length, "more capability", "more capabilities");
  return markup`${tableOf(all.slice(0, MAX_ROWS))}${rest.length > 0 && markup`<details><summary>${more}</summary>${tableOf(rest)}</details>`}${all.some(({ state }) => state === "ignored") && IGNORED}`;
}

function capabilityCells(capability: Capability, now: number): Markup[] {
  const { state, lastProven, lastFailed, lastFailure = "failed" } = capability;
  const cause = RULE_ID.test(lastFailure)
    ? markup`<a href="${callsLink({ rule: lastFailure })}">${lastFailure}</a>`
    : name(lastFailure);
  const failure = markup`<span class="${state === "failing" ? "fail toned" : "dim"}">${cause}, ${ago(lastFailed, now)}</span>`;
  return [
    badge(TONES[state], state),
    markup`<b>${CAPABILITY_WORDS[capability.name]}</b>`,
    subject(capability),
    ago(lastProven, now),
    lastFailed === undefined ? markup`` : failure,
  ];
}

function fallbacks({ fallbacks: all, probes, mode, time: now }: Status): Markup {
  if (!all) return UNKNOWN;
  if (all.length === 0) {
    const advice = markup`<p>To have another upstream answer when one fails, add <code>--fallback URL</code>, or a second step to an alias.</p>`;
    return empty("No fallback is configured", advice);
  }
  const probeOf = (fallback: Fallback): ScheduledProbeState | undefined =>
    probes.find((probe) => isAt(fallback, { upstream: probe.upstream ?? "", model: probe.model }) && probe.lastRun);
  const rows = all.map((fallback) => [
    badge(...fallbackState(fallback, probeOf(fallback))),
    subject(fallback),
    fallback.alias
      ? markup`<a href="${callsLink({ model: fallback.alias })}">${name(fallback.alias)}</a>`
      : markup`every model`,
    ago(fallback.lastFired, now),
  ]);
  const note =
    mode === "observe"
      ? "No fallback is used in observe mode."
      : all.some((fallback) => !fallback.lastFired && !probeOf(fallback)) &&
        "A fallback that has never fired is not known to work.";
  return markup`${table("fallbacks", ["Last result", "Fallback", "For", "Last fired"], rows)}${note && markup`<p class="note">${note}</p>`}`;
}

function fallbackState({ lastFired, answered }: Fallback, probe?: ScheduledProbeState): [Tone, string] {
  if (probe && (probe.lastRun ?? 0) > (lastFired ?? 0)) {
    return probe.state === "pass" ? ["pass", "probed"] : ["inconclusive", "probe failed"];
  }
  if (!lastFired) return ["quiet", "untested"];
  return answered ? ["pass", "answered"] : ["inconclusive", "failed"];
}
