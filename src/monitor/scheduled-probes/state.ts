import { type Diagnosis, REMOVE_SECONDS } from "../../commands/needle/index.ts";
import type { Verdict } from "../../core/index.ts";
import { nameOf } from "../../guard/index.ts";
import { nextTick } from "../jobs/schedule.ts";
import type { ProbeResult } from "./results.ts";
import type { ProbeSubject } from "./subjects.ts";

/** One subject of a probe, as `/status` shows it. Times are in milliseconds since 1970. */
export interface ScheduledProbeState {
  name: string;
  kind: "needle" | "doctor";
  upstream?: string;
  model?: string;
  isFallback?: boolean;
  /** The capability that a pass is proof of. */
  proves: "answers" | "calls-tools";
  state: Verdict | "overdue" | "pending";
  message: string;
  diagnosis?: Diagnosis;
  /** Of a canary: calls with tools skip this upstream. */
  isLeftOut?: boolean;
  lastRun?: number;
  lastProven?: number;
  /** The next tick. */
  due: number;
}

/** The wait for a first result counts from `started`, the start of this process. */
export function stateOf(
  subject: ProbeSubject,
  result: ProbeResult | undefined,
  started: number,
  now: number,
): ScheduledProbeState {
  const { probe, hop, isFallback } = subject;
  const longestRun = (probe.timeout + REMOVE_SECONDS) * 1000;
  // A tick is skipped while a run goes on, so the one that must bring a result is the first after the longest run.
  const expires = (result ? nextTick(probe, result.time + longestRun) : started) + longestRun;
  const overdue = "No result has come in the time that its schedule allows. Check that `serve` is up, and its log.";
  const latest: Pick<ScheduledProbeState, "state" | "message" | "diagnosis"> =
    now > expires
      ? { state: "overdue", message: overdue }
      : {
          state: result?.verdict ?? "pending",
          message: result?.message ?? "Its first run is under way.",
          diagnosis: result?.diagnosis,
        };
  return {
    name: probe.name,
    kind: hop ? "doctor" : "needle",
    upstream: hop && nameOf(hop),
    model: hop?.model,
    isFallback,
    proves: !hop || probe.doctor.probes.includes("tools") ? "calls-tools" : "answers",
    ...latest,
    lastRun: result?.time,
    lastProven: result?.lastProven,
    due: nextTick(probe, now),
  };
}

/** What is inconclusive or too old proves nothing, so it counts as failing. */
export function isFailing({ state }: ScheduledProbeState): boolean {
  return state !== "pass" && state !== "pending";
}

/** Such as: "tools" for small at http://localhost:8000 */
export function titleOf({ name, model, upstream }: Pick<ScheduledProbeState, "name" | "model" | "upstream">): string {
  return upstream ? `"${name}" for ${model} at ${upstream}` : `"${name}"`;
}
