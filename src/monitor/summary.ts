import { clip, plural } from "../core/index.ts";
import type { LedgerHealth, ToolHealth } from "../ledger/index.ts";
import { isToolAlert } from "./alerts/broken-tool.ts";
import type { AlertsState } from "./alerts/state.ts";
import { CAPABILITY_WORDS, type Capability, type Fallback } from "./capabilities.ts";
import { callerName, displayName } from "./names.ts";
import { isFailing, type ScheduledProbeState } from "./scheduled-probes/state.ts";
import { utc } from "./words.ts";

export interface Summary {
  /**
   * `partial`: something is proven and nothing is failing, but there is a gap. `degraded`: the gateway works, and some
   * callers' tools or answers do not. `stale`: nothing is proven.
   */
  state: "verified" | "partial" | "degraded" | "stale" | "failing";
  summary: string;
}

export interface Facts {
  /** Absent, like `brokenTools`, when the ledger cannot be read. Those that are broken come first. */
  tools?: ToolHealth[];
  /** Pairs of a tool and a caller, listed or not. */
  brokenTools?: number;
  hasMoreTools?: boolean;
  /** Those that are failing come first. */
  capabilities: Capability[];
  /** Absent when the ledger cannot be read. */
  fallbacks?: Fallback[];
  probes: ScheduledProbeState[];
  alerts: AlertsState;
  ledger: LedgerHealth;
}

const MAX_NAMED = 2;
const MAX_NAME_LENGTH = 40;

/** The callers' troubles lead the sentence, but only the gateway's own make it fail. */
export function summaryOf(facts: Facts): Summary {
  const { tools = [], brokenTools = 0, alerts } = facts;
  const own = ofGateway(facts);
  const broken = tools.filter(({ state }) => state === "broken");
  const firing = alerts.firing.filter((alert) => alert.scope && alert.severity === "error" && !isToolAlert(alert));
  const undelivered = alerts.undelivered.filter(({ scope }) => scope);
  const troubles = [
    broken.length > 0 && describeBroken(broken, brokenTools),
    ...firing.slice(0, MAX_NAMED).map(({ title }) => title.charAt(0).toLowerCase() + title.slice(1)),
    firing.length > MAX_NAMED && `${plural(firing.length - MAX_NAMED, "more alert is", "more alerts are")} firing`,
    undelivered.length > 0 && `${plural(undelivered.length, "alert")} about callers could not be delivered`,
  ].filter((trouble) => trouble !== false);
  if (troubles.length === 0) return own;
  const summary = `Degraded: ${troubles.join("; ")}.`;
  if (own.state === "failing") return { ...own, summary: `${own.summary} ${summary}` };
  if (own.state === "stale") return { ...own, summary: `${summary} ${own.summary}` };
  return { state: "degraded", summary };
}

function describeBroken(broken: ToolHealth[], count: number): string {
  const since = `${utc(Math.min(...broken.map(({ since = Infinity }) => since))).slice(0, 16)} UTC`;
  const named = broken.slice(0, MAX_NAMED).map((each) => namesOf(each).join(" is broken for "));
  if (count === 1) return `${named[0]}, since ${since}`;
  return `${listOf(count > MAX_NAMED ? [...named, `${count - MAX_NAMED} more`] : named)}, the first since ${since}`;
}

function describeFlaky(tools: ToolHealth[]): string[] {
  const [first, ...others] = tools.filter(({ state }) => state === "flaky");
  if (!first) return [];
  return [`${namesOf(first).join(" has failed of late for ")}${others.length > 0 ? ", as have others" : ""}`];
}

function namesOf({ tool, caller }: ToolHealth): string[] {
  return [displayName(tool), callerName(caller)].map((name) => clip(name, MAX_NAME_LENGTH));
}

function ofGateway({ capabilities: listed, tools = [], probes, alerts, ledger }: Facts): Summary {
  const capabilities = listed.filter(({ state }) => state !== "ignored");
  const failing = capabilities.filter(({ state }) => state === "failing");
  const unpassed = [
    ...new Set(probes.filter((probe) => isFailing(probe) && !probe.isFallback).map(({ name }) => name)),
  ];
  const undelivered = alerts.undelivered.filter(({ scope }) => !scope);
  const firing = alerts.firing.filter(({ severity, scope }) => severity === "error" && !scope);
  const troubles = [
    !ledger.reachable && "the ledger cannot be reached",
    unpassed.length > 0 &&
      (unpassed.length > 1 ? `${unpassed.length} probes are not passing` : `the probe "${unpassed[0]}" is not passing`),
    failing.length > 0 && describeFailing(failing),
    firing.length > 0 && `${plural(firing.length, "alert is", "alerts are")} firing`,
    undelivered.length > 0 && `${plural(undelivered.length, "alert")} could not be delivered`,
  ].filter((trouble) => trouble !== false);
  if (troubles.length > 0) return { state: "failing", summary: `Failing: ${listOf(troubles)}.` };

  // A model that fails often and has just answered is proof too.
  const verified = capabilities.filter(
    ({ state, lastProven = 0, lastFailed = 0 }) =>
      state === "verified" || (state === "warning" && lastProven > lastFailed),
  );
  const passing = probes.filter(({ state }) => state === "pass");
  if (verified.length + passing.length === 0) {
    const why = capabilities.length > 0 ? "nothing has been proven in the last hour" : "no model has answered yet";
    return { state: "stale", summary: `Not proven: ${why}.` };
  }
  const probed = passing.flatMap(({ proves }) => ["answers", proves]);
  const proven = new Set([...verified.map(({ name }) => name), ...probed]);
  const unproven = Object.entries(CAPABILITY_WORDS).filter(([name]) => !proven.has(name));
  const warnings = alerts.firing.filter(({ severity }) => severity === "warning").length;
  const gaps = [
    ...describeFlaky(tools),
    ...unproven.map(([, words]) => `nothing in the last hour shows that a model ${words}`),
    ...(capabilities.some(({ state }) => state === "warning") ? ["a fallback is failing, or a model fails often"] : []),
    ...(probes.some(isFailing) ? ["a fallback is not passing its probe"] : []),
    ...(probes.some(({ state }) => state === "pending") ? ["a probe has no result yet"] : []),
    ...(warnings > 0 ? [`${plural(warnings, "warning is", "warnings are")} firing`] : []),
    ...(ledger.lost > 0 ? [`the ledger lost ${plural(ledger.lost, "call")}`] : []),
  ];
  if (gaps.length > 0) return { state: "partial", summary: `Partly proven: ${listOf(gaps)}.` };
  const share = verified.length < capabilities.length ? `${verified.length} of` : "all";
  const proofs = [
    ...(passing.length > 0 ? ["every probe passes"] : []),
    ...(verified.length > 0 ? [`${share} ${capabilities.length} capabilities were proven in the last hour`] : []),
  ];
  return { state: "verified", summary: `Working: ${listOf(proofs)}.` };
}

function describeFailing(failing: Capability[]): string {
  const subjects = new Set(failing.map(({ upstream, model }) => `${upstream} ${model}`));
  const last = failing.at(-1);
  if (!last || subjects.size > 1) return `${failing.length} capabilities are failing`;
  const subject = [last.model && clip(last.model, MAX_NAME_LENGTH), last.upstream.split("/")[2]]
    .filter(Boolean)
    .join(" at ");
  return `${subject} ${last.lastProven ? "no longer" : "never"} ${CAPABILITY_WORDS[last.name]}`;
}

function listOf(parts: string[]): string {
  return new Intl.ListFormat("en").format(parts);
}
