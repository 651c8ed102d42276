import { Budget } from "../../core/index.ts";
import type { ChangesOptions } from "../options.ts";
import type { ChangeRecord } from "../records.ts";

const LIMITS = { calls: 40, seconds: 40 };

/** What is left of a change's budget after earlier runs of its job. Time counts only while the job runs. */
export class Spending {
  readonly budget: Budget;
  readonly limits: typeof LIMITS;
  readonly #earlierSeconds: number;
  readonly #started = performance.now();
  /** Counted, and stored, before each call is made. */
  calls: number;

  constructor(given: ChangesOptions["budget"], { calls, seconds }: ChangeRecord["spent"]) {
    this.limits = { calls: given?.calls ?? LIMITS.calls, seconds: given?.seconds ?? LIMITS.seconds };
    this.calls = calls;
    this.#earlierSeconds = seconds;
    this.budget = new Budget({ calls: this.callsLeft, seconds: Math.max(0, this.limits.seconds - seconds) });
  }

  get callsLeft(): number {
    return Math.max(0, this.limits.calls - this.calls);
  }

  get spent(): ChangeRecord["spent"] {
    return { calls: this.calls, seconds: this.#earlierSeconds + (performance.now() - this.#started) / 1000 };
  }
}
