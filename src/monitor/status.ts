import { clip, messageOf, plural, within } from "../core/index.ts";
import type { GuardSettings, Mode, Upstream } from "../guard/index.ts";
import type { Ledger, LedgerHealth } from "../ledger/index.ts";
import type { AlertsState } from "./alerts/state.ts";
import {
  CAPABILITY_WORDS,
  type Capability,
  type Fallback,
  fallbacksOf,
  trafficCapabilities,
  withScheduledProbes,
} from "./capabilities.ts";
import { chainStepsOf } from "./chain-steps.ts";
import { isFailing, type ScheduledProbeState } from "./scheduled-probes/state.ts";

export interface StatusSources {
  ledger: Ledger;
  /** Must not reject. */
  alerts(): Promise<AlertsState>;
  /** Must not reject. */
  probes(): Promise<ScheduledProbeState[]>;
  settings: GuardSettings;
  /** The primary upstream. */
  upstream?: Upstream;
}

/** What the overview shows. Every field is public in `/status`, which writes the `TIME_FIELDS` in ISO 8601. */
export interface Status extends Summary, Facts {
  time: number;
  mode: Mode;
}

interface Summary {
  /** `partial`: something is proven and nothing is failing, but there is a gap. `stale`: nothing is proven. */
  state: "verified" | "partial" | "stale" | "failing";
  summary: string;
}

interface Facts {
  /** Those that are failing come first. */
  capabilities: Capability[];
  /** Absent when the ledger cannot be read. */
  fallbacks?: Fallback[];
  probes: ScheduledProbeState[];
  alerts: AlertsState;
  ledger: LedgerHealth;
}

const TIMEOUT_MS = 5000;
const ORDER = ["failing", "warning", "verified", "stale", "ignored"];
const TIME_FIELDS = new Set([
  "time",
  "since",
  "due",
  "checked",
  "lastProven",
  "lastFailed",
  "lastFired",
  "lastRun",
  "replaced",
]);

/** Never rejects: a ledger that cannot be read is a failing state. */
export async function readStatus(sources: StatusSources, now = Date.now()): Promise<Status> {
  const probing = sources.probes();
  const [proven, probes, alerts] = await Promise.all([readProven(sources, probing, now), probing, sources.alerts()]);
  const facts = { ...proven, probes, alerts };
  return { ...summaryOf(facts), time: now, mode: sources.settings.mode, ...facts };
}

async function readProven(
  { ledger, settings, upstream }: StatusSources,
  probing: Promise<ScheduledProbeState[]>,
  now: number,
): Promise<Omit<Facts, "probes" | "alerts">> {
  try {
    const [activities, probes] = await Promise.all([withTimeout(ledger.upstreams()), probing]);
    const proven = activities.map((activity) => withScheduledProbes(activity, probes, now));
    const steps = chainStepsOf(settings, upstream);
    const capabilities = trafficCapabilities(steps, proven, now).sort(byUrgency);
    return { capabilities, fallbacks: fallbacksOf(steps, activities), ledger: ledger.health() };
  } catch (error) {
    return { capabilities: [], ledger: { ...ledger.health(), reachable: false, error: messageOf(error) } };
  }
}

/** Then by name, so that rows keep their places from one reload to the next. */
function byUrgency(a: Capability, b: Capability): number {
  const keyOf = ({ state, upstream, model }: Capability): string => `${ORDER.indexOf(state)} ${upstream} ${model}`;
  return keyOf(a).localeCompare(keyOf(b));
}

/** Rejects when a query hangs, so that the database counts as down. */
export async function withTimeout<T>(query: Promise<T>): Promise<T> {
  const answers = await within(TIMEOUT_MS, Promise.all([query]));
  if (!answers) throw new Error(`The database gave no answer in ${TIMEOUT_MS / 1000} seconds.`);
  return answers[0];
}

export function httpStatusOf({ state }: Status): number {
  return state === "verified" || state === "partial" ? 200 : 503;
}

export function statusJson(status: Status): string {
  const withDates = (key: string, value: unknown): unknown =>
    TIME_FIELDS.has(key) && typeof value === "number" ? new Date(value).toISOString() : value;
  return `${JSON.stringify({ version: 1, ...status }, withDates, 2)}\n`;
}

function summaryOf({ capabilities: listed, probes, alerts, ledger }: Facts): Summary {
  const capabilities = listed.filter(({ state }) => state !== "ignored");
  const failing = capabilities.filter(({ state }) => state === "failing");
  const unpassed = [
    ...new Set(probes.filter((probe) => isFailing(probe) && !probe.isFallback).map(({ name }) => name)),
  ];
  const { undelivered } = alerts;
  const firing = alerts.firing.filter(({ severity }) => severity === "error");
  const troubles = [
    !ledger.reachable && "the ledger cannot be reached",
    unpassed.length > 0 &&
      (unpassed.length > 1 ? `${unpassed.length} probes are not passing` : `the probe "${unpassed[0]}" is not passing`),
    failing.length > 0 && describeFailing(failing),
    firing.length > 0 && `${plural(firing.length, "alert is", "alerts are")} firing`,
    undelivered.length > 0 && `${plural(undelivered.length, "alert")} could not be delivered`,
  ].filter((trouble) => trouble !== false);
  if (troubles.length > 0) return { state: "failing", summary: `Failing: ${listOf(troubles)}.` };

  const verified = capabilities.filter(({ state }) => state === "verified");
  const passing = probes.filter(({ state }) => state === "pass");
  if (verified.length + passing.length === 0) {
    const why = capabilities.length > 0 ? "nothing has been proven in the last hour" : "no model has answered yet";
    return { state: "stale", summary: `Not proven: ${why}.` };
  }
  const probed = passing.flatMap(({ proves }) => ["answers", proves]);
  const proven = new Set([...verified.map(({ name }) => name), ...probed]);
  const unproven = Object.entries(CAPABILITY_WORDS).filter(([name]) => !proven.has(name));
  const warnings = alerts.firing.length - firing.length;
  const gaps = [
    ...unproven.map(([, words]) => `nothing in the last hour shows that a model ${words}`),
    ...(capabilities.some(({ state }) => state === "warning") ? ["a fallback failed its latest call"] : []),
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
  if (!last || subjects.size > 1) return `${failing.length} capabilities failed their latest call`;
  const subject = [last.model && clip(last.model, 40), last.upstream.split("/")[2]].filter(Boolean).join(" at ");
  return `${subject} ${last.lastProven ? "no longer" : "never"} ${CAPABILITY_WORDS[last.name]}`;
}

function listOf(parts: string[]): string {
  return new Intl.ListFormat("en").format(parts);
}
