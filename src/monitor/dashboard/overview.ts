import { type GuardSettings, MODES } from "../../guard/index.ts";
import { type Markup, markup } from "../../report/index.ts";
import { CAPABILITY_WORDS, type Capability, type Fallback, RULE_ID } from "../capabilities.ts";
import { isAt } from "../chain-steps.ts";
import { callsLink, linkTo } from "../links.ts";
import { displayName, someOf } from "../names.ts";
import type { ScheduledProbeState } from "../scheduled-probes/state.ts";
import { readStatus, type Status, type StatusSources, withTimeout } from "../status.ts";
import { utc } from "../words.ts";
import { alertsNote, needsAttention } from "./attention.ts";
import { findingsOverTime, RANGES, rangeNamed, windowOf } from "./chart.ts";
import type { DashboardPage } from "./layout.ts";
import {
  badge,
  banner,
  empty,
  firstCallAdvice,
  foldedTable,
  name,
  subject,
  type Tone,
  table,
  UNKNOWN,
} from "./parts.ts";
import { scheduledProbesSection } from "./probes.ts";
import { ago } from "./time.ts";
import { brokenTools, MAX_OBSERVED, observedSection, toolsTable } from "./tools.ts";

const REFRESH_SECONDS = 30;
const MAX_NAMED = 3;

const TONES: Record<Status["state"] | Capability["state"], Tone> = {
  verified: "pass",
  partial: "inconclusive",
  degraded: "fail",
  warning: "inconclusive",
  stale: "quiet",
  ignored: "quiet",
  failing: "fail",
};

export async function overview(sources: StatusSources, query: URLSearchParams, origin: string): Promise<DashboardPage> {
  const { ledger } = sources;
  const now = Date.now();
  const range = rangeNamed(query.get("range"));
  const window = windowOf(range, now);
  const { since } = window;
  const live = query.has("live") ? "1" : undefined;
  const [status, buckets, observed] = await Promise.all([
    readStatus(sources, now, since),
    withTimeout(ledger.overTime(window)).catch(() => undefined),
    withTimeout(ledger.observed({ since, limit: MAX_OBSERVED + 1 })).catch(() => undefined),
  ]);
  const rangeLinks = RANGES.map(
    (each) =>
      markup`<a href="${linkTo("/", { range: each.name, live })}#tools"${each === range && markup` aria-current="true"`}>${each.label}</a>`,
  );
  const toggle = markup`<a href="${linkTo("/", { range: range.name, live: live ? undefined : "1" })}">${live ? "Stop refreshing" : `Refresh every ${REFRESH_SECONDS} s`}</a>`;

  const traffic = markup`
<div class="heading"><h2 id="tools">Tools <small>a state rests on the latest results</small></h2><nav aria-label="Period">${rangeLinks}</nav></div>
${toolsTable(status, since)}
${observedSection(observed, status, since)}
<h2 id="findings">Findings <small>in the last ${range.label}</small></h2>
${buckets ? findingsOverTime(buckets, range, now) : UNKNOWN}`;
  const models = markup`
${scheduledProbesSection(status)}
<h2>Capabilities <small>proven by real traffic${status.probes.length > 0 && " and probes"}</small></h2>
${capabilities(status, firstCallAdvice(origin, sources))}
<h2>Fallbacks</h2>
${fallbacks(status)}`;
  const body = markup`
${banner(status.brokenTools ? "fail" : TONES[status.state], status.summary, markup`As of ${utc(now)} · ${modesOf(sources.settings)} · ${toggle}`)}
${brokenTools(status, range.label)}${needsAttention(status)}
${status.state === "failing" || !status.tools?.length ? [models, traffic] : [traffic, models]}
<footer><p>${alertsNote(status)}</p><p>Ledger: <code>${ledger.location}</code>. New calls are stored ${ledger.bodies ? "with" : "without"} prompts and replies.</p></footer>`;
  // With no URL of its own, a refresh at `#tools` would only scroll.
  const refresh = live && `${REFRESH_SECONDS}; url=${linkTo("/", { range: range.name, live })}`;
  return { title: status.summary, body, path: "/", refresh };
}

/** Such as "observe mode, but enforce for billing". */
function modesOf({ mode, callers = {} }: GuardSettings): string {
  const exceptions = MODES.flatMap((other) => {
    const names = Object.keys(callers).filter((caller) => callers[caller]?.mode === other);
    return other !== mode && names.length > 0 ? `${other} for ${someOf(names.map(displayName), MAX_NAMED)}` : [];
  });
  return `${mode} mode${exceptions.length > 0 ? `, but ${exceptions.join("; ")}` : ""}`;
}

const IGNORED = markup`<p class="note">An ignored row does not count: it is not in this gateway's config, or only a caller named the model and it has never answered.</p>`;

function capabilities({ capabilities: all, moreCapabilities, ledger, time: now }: Status, advice: Markup): Markup {
  if (all.length === 0) return ledger.reachable ? empty("Nothing is proven yet", advice) : UNKNOWN;
  const columns = ["State", "Capability", "Model and upstream", "Last proven", "Last failure"];
  const rows = all.map((row) => capabilityCells(row, now));
  const cut =
    moreCapabilities !== undefined && markup`<p class="note">Only the ${all.length} most urgent are listed.</p>`;
  return markup`${foldedTable("capabilities", columns, rows)}${cut}${all.some(({ state }) => state === "ignored") && IGNORED}`;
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
