import type { GuardSettings } from "../guard/settings.ts";
import { nameOf, type Upstream } from "../guard/upstream.ts";
import type { UpstreamActivity } from "../ledger/ledger.ts";

const HOUR_MS = 3_600_000;
const PROOF_LASTS_MS = HOUR_MS;
/** Longer than a proof, but not for ever: a model that nobody asks for any more could never recover. */
const FAILURE_LASTS_MS = 24 * HOUR_MS;

/** Something that must work, whatever it is that proves it. Times are in milliseconds since 1970. */
export interface Capability {
  name: string;
  upstream: string;
  model?: string;
  state: "verified" | "failing" | "stale";
  lastProven?: number;
  lastFailed?: number;
  /** A status, a transport error or a rule's id. */
  lastFailure?: string;
}

export interface Fallback {
  upstream: string;
  /** Absent when it is asked for the caller's model. */
  model?: string;
  /** The alias whose chain it is in. */
  alias?: string;
  lastFired?: number;
  /** Whether it has answered since then. */
  answered?: boolean;
}

/** What real traffic has proven of each upstream and model. */
export function trafficCapabilities(activities: UpstreamActivity[], now: number): Capability[] {
  return activities.flatMap((activity) => {
    const { upstream, lastAnswered, lastFailed, lastFailure, lastToolCall, lastToolsDropped } = activity;
    const subject = { upstream, model: activity.model || undefined };
    const answers = { name: "answers", ...subject, lastProven: lastAnswered, lastFailed, lastFailure };
    const dropped = lastToolsDropped && { lastFailed: lastToolsDropped, lastFailure: "tools-dropped" };
    const callsTools = { name: "calls tools", ...subject, lastProven: lastToolCall, ...dropped };
    return (lastAnswered || dropped ? [answers, callsTools] : [answers]).map((news) => ({
      ...news,
      state: stateOf(news, now),
    }));
  });
}

/** The latest news decides, and old news is no news. */
function stateOf({ lastProven = 0, lastFailed = 0 }: Omit<Capability, "state">, now: number): Capability["state"] {
  if (lastFailed >= lastProven) return now - lastFailed <= FAILURE_LASTS_MS ? "failing" : "stale";
  return now - lastProven <= PROOF_LASTS_MS ? "verified" : "stale";
}

/** Every configured fallback, also those that the ledger has never heard of. */
export function fallbacksOf(
  settings: GuardSettings,
  primary: Upstream | undefined,
  activities: UpstreamActivity[],
): Fallback[] {
  const configured: Fallback[] = settings.models
    ? Object.entries(settings.models).flatMap(([alias, steps]) =>
        steps.slice(1).flatMap(({ url = primary?.url, model = alias }) => {
          return url ? [{ upstream: nameOf({ url }), model, alias }] : [];
        }),
      )
    : settings.fallbacks.map((fallback) => ({ upstream: nameOf(fallback), model: fallback.model }));
  return configured.map((fallback) => {
    const [latest] = activities
      .filter(({ upstream, model }) => upstream === fallback.upstream && model === (fallback.model ?? model))
      .sort((a, b) => (b.lastFallback ?? 0) - (a.lastFallback ?? 0));
    const lastFired = latest?.lastFallback;
    return lastFired ? { ...fallback, lastFired, answered: (latest.lastAnswered ?? 0) >= lastFired } : fallback;
  });
}
