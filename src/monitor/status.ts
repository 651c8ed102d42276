import { messageOf, within } from "../core/index.ts";
import type { GuardSettings, Mode, Upstream } from "../guard/index.ts";
import type { Ledger } from "../ledger/index.ts";
import type { AlertsState } from "./alerts/state.ts";
import { type Capability, fallbacksOf, trafficCapabilities, withScheduledProbes } from "./capabilities.ts";
import { chainStepsOf } from "./chain-steps.ts";
import type { ScheduledProbeState } from "./scheduled-probes/state.ts";
import { type Facts, type Summary, summaryOf } from "./summary.ts";
import { MAX_LISTED, readTools } from "./tools.ts";

export interface StatusSources {
  ledger: Ledger;
  /** Must not reject. */
  alerts(): Promise<AlertsState>;
  /** Must not reject. */
  probes(): Promise<ScheduledProbeState[]>;
  settings: GuardSettings;
  /** The primary upstream. */
  upstream?: Upstream;
  hasToken?: boolean;
}

/** What the overview shows. Every field is public in `/status`, which writes the `TIME_FIELDS` in ISO 8601. */
export interface Status extends Summary, Facts {
  time: number;
  mode: Mode;
  /** How many capabilities are left out, after the first `MAX_LISTED`. */
  moreCapabilities?: number;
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
  "lastGood",
  "lastBroken",
  "replaced",
]);

/** Never rejects: a ledger that cannot be read is a failing state. Tools are counted from `since`. */
export async function readStatus(sources: StatusSources, now = Date.now(), since?: number): Promise<Status> {
  const probing = sources.probes();
  const [proven, probes, alerts] = await Promise.all([
    readProven(sources, probing, now, since),
    probing,
    sources.alerts(),
  ]);
  const facts = { ...proven, probes, alerts };
  const capabilities = facts.capabilities.slice(0, MAX_LISTED);
  const moreCapabilities = facts.capabilities.length - capabilities.length || undefined;
  return { ...summaryOf(facts), time: now, mode: sources.settings.mode, ...facts, capabilities, moreCapabilities };
}

async function readProven(
  { ledger, settings, upstream }: StatusSources,
  probing: Promise<ScheduledProbeState[]>,
  now: number,
  since?: number,
): Promise<Omit<Facts, "probes" | "alerts">> {
  try {
    const reading = withTimeout(Promise.all([ledger.upstreams(), readTools(ledger, now, { since })]));
    const [[activities, { listed, broken, hasMore }], probes] = await Promise.all([reading, probing]);
    const proven = activities.map((activity) => withScheduledProbes(activity, probes, now));
    const steps = chainStepsOf(settings, upstream);
    const capabilities = trafficCapabilities(steps, proven, now).sort(byUrgency);
    const tools = { tools: listed, brokenTools: broken, hasMoreTools: hasMore || undefined };
    return { ...tools, capabilities, fallbacks: fallbacksOf(steps, activities), ledger: ledger.health() };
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
  return state === "stale" || state === "failing" ? 503 : 200;
}

/** What a route answers with as JSON. */
export function statusJson(status: object): string {
  const withDates = (key: string, value: unknown): unknown =>
    TIME_FIELDS.has(key) && typeof value === "number" ? new Date(value).toISOString() : value;
  return `${JSON.stringify({ version: 1, ...status }, withDates, 2)}\n`;
}
