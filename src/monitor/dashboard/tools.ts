import { type Intervention, plural } from "../../core/index.ts";
import type { Observed, ToolHealth } from "../../ledger/index.ts";
import { type Markup, markup } from "../../report/index.ts";
import { callLink, callsLink, type ListFilter } from "../links.ts";
import type { Status } from "../status.ts";
import { recentWords, utc } from "../words.ts";
import { badge, count, empty, foldedTable, name, type Tone, UNKNOWN } from "./parts.ts";
import { ago } from "./time.ts";

export const MAX_OBSERVED = 100;
const MAX_CARDS = 4;
const RULE = "tool-failure";

const TONES: Record<ToolHealth["state"], Tone> = {
  broken: "fail",
  flaky: "inconclusive",
  working: "pass",
  unknown: "quiet",
};

/** Each as it reads after "enforce would have". */
export const ACTIONS: Record<Intervention["action"], { tone: Tone; words: string }> = {
  refused: { tone: "fail", words: "refused the request" },
  stopped: { tone: "fail", words: "stopped the answer" },
  rejected: { tone: "fail", words: "rejected the reply" },
  marked: { tone: "inconclusive", words: "added a notice" },
  labelled: { tone: "quiet", words: "labelled a result" },
};

const callerOf = (caller?: string): Markup => (caller ? name(caller) : markup`an unnamed caller`);

/** What is broken, and for whom. Nothing, when no tool is. */
export function brokenTools({ tools = [], brokenTools: all = 0, time: now }: Status, period: string): Markup {
  const cards = tools.filter(({ state }) => state === "broken").slice(0, MAX_CARDS);
  const more = all > cards.length && markup`<li><a href="#tools">${count(all - cards.length)} more are broken</a></li>`;
  return markup`${cards.length > 0 && markup`<ul class="panel attention broken" aria-label="Broken tools">${cards.map((each) => card(each, now, period))}${more}</ul>`}`;
}

function card(health: ToolHealth, now: number, period: string): Markup {
  const { tool, caller, since = now, brokenFor = 1, lastFailure, lastGood, marked, stopped, call } = health;
  const answers = `In the last ${period}, ${plural(stopped, "answer was", "answers were")} stopped and ${marked} marked.`;
  return markup`<li>${badge("fail", "broken tool")}<div><b>${name(tool)} for ${callerOf(caller)}</b>${brokenFor > 1 && markup` <span class="dim">and ${plural(brokenFor - 1, "other caller")}</span>`}
<p>Since ${utc(since)} (${ago(since, now)}): ${recentWords(health)} (${lastFailure}). ${lastGood === undefined ? "No good result is on record." : markup`Its last good result was ${ago(lastGood, now)}.`} ${marked + stopped > 0 && answers}</p>
<p class="links">${call && markup`<a href="${callLink(call)}">The latest failure</a>`}<a href="${callsLink({ rule: RULE, tool, caller, since })}">Every failure since</a></p></div></li>`;
}

export function toolsTable({ tools, hasMoreTools, time: now }: Status, since: number): Markup {
  if (!tools) return UNKNOWN;
  if (tools.length === 0) {
    const advice = markup`<p>A tool is listed once an agent sends its result to a model, or calls it through <code>failloud mcp</code>.</p>`;
    return empty("No tool was called in this period", advice);
  }
  const columns = ["State", "Tool", "Caller", "Calls", "Broken", "Since", "Last good", "Marked", "Stopped"];
  const rows = tools.toSorted(byUrgency).map((health) => toolCells(health, since, now));
  const cut = markup`<p class="note">Only ${tools.length} are listed: those in trouble, then the most recently used. <a href="${callsLink({})}">Filter the calls</a> for another.</p>`;
  return markup`${foldedTable("tools", columns, rows)}${hasMoreTools && cut}`;
}

/** Then by name, so that rows keep their places from one reload to the next. */
function byUrgency(a: ToolHealth, b: ToolHealth): number {
  const rank = ({ state }: ToolHealth): number => Object.keys(TONES).indexOf(state);
  const harm = ({ marked, stopped }: ToolHealth): number => marked + stopped;
  const byName = `${a.tool} ${a.caller}`.localeCompare(`${b.tool} ${b.caller}`);
  return rank(a) - rank(b) || harm(b) - harm(a) || b.broken - a.broken || byName;
}

function toolCells(health: ToolHealth, since: number, now: number): Markup[] {
  const { state, tool, caller, results, broken } = health;
  const link = (text: Markup | string, more: ListFilter = {}): Markup =>
    markup`<a href="${callsLink({ ...more, tool, caller, since })}">${text}</a>`;
  const percent = (100 * broken) / (results || 1);
  const bar = markup`<svg class="share ${TONES[state]}" aria-hidden="true"><rect width="100%" height="6" rx="3"/><rect width="${Math.max(percent, 8).toFixed(0)}%" height="6" rx="3"/></svg>`;
  // Rounding must not make some failures none, or most of them all.
  const share = percent < 1 ? "<1" : Math.min(Math.round(percent), broken < results ? 99 : 100);
  const number = (answers: number): Markup => (answers > 0 ? markup`<b>${count(answers)}</b>` : NONE);
  return [
    badge(TONES[state], state),
    link(name(tool)),
    callerOf(caller),
    markup`${count(results)}`,
    broken > 0 ? markup`${bar}${link(`${share}%`, { rule: RULE })}` : NONE,
    sinceOf(health, now),
    ago(health.lastGood, now),
    number(health.marked),
    number(health.stopped),
  ];
}

/** A tool that works can have a high share of failures, which only their age explains. */
function sinceOf({ state, since, broken, lastBroken }: ToolHealth, now: number): Markup {
  if (since !== undefined) return ago(since, now);
  return markup`${state !== "unknown" && broken > 0 && markup`<span class="dim">last failure ${ago(lastBroken, now)}</span>`}`;
}

const NONE = markup`<span class="dim none">0</span>`;

/** Nothing, unless the gateway or some call of the period was in observe mode. */
export function observedSection(observed: Observed[] | undefined, { mode }: Status, since: number): Markup {
  if (mode !== "observe" && !observed?.length) return markup``;
  const heading = markup`<h2>What enforce would have done <small>to calls in observe mode</small></h2>`;
  if (!observed) return markup`${heading}${UNKNOWN}`;
  const limit = markup`<p class="note">Enforce labels a broken result first, and corrects or falls back before it stops an answer, so callers may see fewer errors than this. The tools probe and time limits do not run in observe mode.</p>`;
  if (observed.length === 0)
    return markup`${heading}${empty("Nothing", markup`<p>No rule would have changed a call of this period.</p>`)}`;
  const rows = observed
    .slice(0, MAX_OBSERVED)
    .map(({ action, caller, rule, tool, calls }) => [
      badge(ACTIONS[action].tone, ACTIONS[action].words),
      callerOf(caller),
      name(rule),
      markup`${tool && name(tool)}`,
      markup`<a href="${callsLink({ rule, tool, caller, since })}">${count(calls)}</a>`,
    ]);
  const cut = markup`<p class="note">Only the ${MAX_OBSERVED} gravest and most common are listed.</p>`;
  return markup`${heading}${foldedTable("observed", ["It would have", "Caller", "Rule", "Tool", "Calls"], rows)}${observed.length > MAX_OBSERVED && cut}${limit}`;
}
