import { DAY, HOUR, isAhead, type UpstreamActivity } from "../ledger/index.ts";
import { type ChainStep, chainStepFor, isAt } from "./chain-steps.ts";
import type { ScheduledProbeState } from "./scheduled-probes/state.ts";

/** No status or transport error looks like this. */
export const RULE_ID = /^[a-z]+(?:-[a-z]+)+$/;

const PROOF_LASTS_MS = HOUR;
/** Longer than a proof, but not for ever: a model that nobody asks for any more could never recover. */
const FAILURE_LASTS_MS = DAY;

/** Each capability by its name, as it reads after "a model". */
export const CAPABILITY_WORDS = { answers: "answers", "calls-tools": "calls tools" };

/** What one upstream and model must be able to do, as traffic and scheduled probes show it. Times are in milliseconds since 1970. */
export interface Capability {
  name: keyof typeof CAPABILITY_WORDS;
  upstream: string;
  model?: string;
  /** `warning` is a fallback that is failing, or a model that fails often. What is `ignored` says nothing about this gateway. */
  state: "verified" | "failing" | "warning" | "stale" | "ignored";
  lastProven?: number;
  lastFailed?: number;
  /** A status, a transport error or a rule's id. */
  lastFailure?: string;
}

export interface Fallback extends Omit<ChainStep, "isFallback"> {
  lastFired?: number;
  /** Whether it has answered since then. */
  answered?: boolean;
}

/** A probe that passed is proof too, or a failure would stand until some caller happened to disprove it. */
export function withScheduledProbes(
  activity: UpstreamActivity,
  probes: ScheduledProbeState[],
  now: number,
): UpstreamActivity {
  const own = probes.filter(({ upstream, model }) => upstream === activity.upstream && model === activity.model);
  const latest = (time: number | undefined, proofs: ScheduledProbeState[]): number | undefined =>
    Math.max(time ?? 0, ...proofs.map(({ lastProven = 0 }) => (isAhead(lastProven, now) ? 0 : lastProven))) ||
    undefined;
  const withTools = own.filter(({ proves }) => proves === "calls-tools");
  const losses = own.map(({ isLeftOut, lastRun = 0 }) => (isLeftOut ? lastRun : 0));
  return {
    ...activity,
    // The canary keeps calls with tools away, so no traffic will disprove what earlier traffic proved.
    lastToolsDropped: Math.max(activity.lastToolsDropped ?? 0, ...losses) || undefined,
    lastAnswered: latest(activity.lastAnswered, own),
    lastToolCall: latest(activity.lastToolCall, withTools),
  };
}

/** What real traffic has proven of each upstream and model. */
export function trafficCapabilities(steps: ChainStep[], activities: UpstreamActivity[], now: number): Capability[] {
  const latestAnswers = new Map<string, number>();
  for (const { upstream, lastAnswered = 0 } of activities)
    latestAnswers.set(upstream, Math.max(lastAnswered, latestAnswers.get(upstream) ?? 0));
  return activities.flatMap((activity) => {
    const { upstream, lastAnswered, lastFailed, lastFailure, lastToolCall, lastToolsDropped } = activity;
    const subject = { upstream, model: activity.model || undefined };
    const step = chainStepFor(steps, {
      ...subject,
      isFallback: (activity.lastFallback ?? 0) >= (lastFailed ?? Infinity),
    });
    const answers = { name: "answers", ...subject, lastProven: lastAnswered, lastFailed, lastFailure } as const;
    const dropped = lastToolsDropped && { lastFailed: lastToolsDropped, lastFailure: "tools-dropped" };
    const callsTools = { name: "calls-tools", ...subject, lastProven: lastToolCall, ...dropped } as const;
    const counts = step && !isCallersMistake(activity, step, latestAnswers);
    return (lastAnswered || dropped ? [answers, callsTools] : [answers]).map((capability) => ({
      ...capability,
      state: counts ? stateOf(capability, step, now, capability === answers ? activity.recent : undefined) : "ignored",
    }));
  });
}

/** The later of a proof and a failure decides until it is too old to count, unless the recent rate says otherwise. */
function stateOf(
  { lastProven = 0, lastFailed = 0 }: Omit<Capability, "state">,
  step: ChainStep,
  now: number,
  recent: UpstreamActivity["recent"],
): Capability["state"] {
  const failing = step.isFallback ? "warning" : "failing";
  const isBlip = recent !== undefined && !recent.isBroken && recent.failed < 0.5;
  if (lastFailed >= lastProven && !isBlip) return now - lastFailed <= FAILURE_LASTS_MS ? failing : "stale";
  if (now - lastProven > PROOF_LASTS_MS) return "stale";
  return recent?.isBroken && now - lastFailed <= PROOF_LASTS_MS ? "warning" : "verified";
}

/** A model that only a caller named, and that never answered: it is unknown, or the upstream has worked since. */
function isCallersMistake(activity: UpstreamActivity, step: ChainStep, latestAnswers: Map<string, number>): boolean {
  const { upstream, lastAnswered, lastFailed = 0, lastFailure, lastToolsDropped } = activity;
  if (step.model || lastAnswered || lastToolsDropped) return false;
  const hasWorked = (latestAnswers.get(upstream) ?? 0) > lastFailed;
  // A rule's id means that the model exists, and gave a bad reply.
  return lastFailure === "status 404" || (hasWorked && !RULE_ID.test(lastFailure ?? ""));
}

/** Every configured fallback, also those that the ledger has never heard of. */
export function fallbacksOf(steps: ChainStep[], activities: UpstreamActivity[]): Fallback[] {
  return steps
    .filter((step) => step.isFallback)
    .map((step) => {
      const fallback = { upstream: step.upstream, model: step.model, alias: step.alias };
      const [latest] = activities
        .filter((activity) => isAt(step, activity))
        .sort((a, b) => (b.lastFallback ?? 0) - (a.lastFallback ?? 0));
      const lastFired = latest?.lastFallback;
      return lastFired ? { ...fallback, lastFired, answered: (latest.lastAnswered ?? 0) >= lastFired } : fallback;
    });
}
