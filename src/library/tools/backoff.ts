import { setTimeout as sleep } from "node:timers/promises";
import type { AttemptFailure } from "./attempt-failure.ts";
import { type ToolContext, throwIfCancelled } from "./tool.ts";

const FIRST_MS = 500;
const LONGEST_MS = 8000;
/** A server that asks for a longer wait is not asked again. */
const LONGEST_RETRY_AFTER_MS = 60_000;

/** How long to wait after the attempt with this number, counted from 1. */
export function delayAfter(attempt: number, retryAfter = ""): number {
  const asked = /^\d+(?:\.\d+)?$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  const ceiling = Math.min(FIRST_MS * 2 ** (attempt - 1), LONGEST_MS);
  return Math.max(asked || 0, (ceiling * (1 + Math.random())) / 2);
}

/** Waits and pays for one more attempt. Returns false when there is no time or budget for it. */
export async function backOff(
  attempt: number,
  failure: AttemptFailure,
  { signal, budget }: ToolContext,
): Promise<boolean> {
  const delay = delayAfter(attempt, failure.retryAfter);
  if (delay > Math.min(LONGEST_RETRY_AFTER_MS, (budget?.secondsLeft ?? Infinity) * 1000)) return false;
  try {
    budget?.spendCall();
    await sleep(delay, undefined, { signal: AbortSignal.any([signal, budget?.signal].filter((each) => !!each)) });
    return true;
  } catch {
    throwIfCancelled(signal);
    return false;
  }
}
