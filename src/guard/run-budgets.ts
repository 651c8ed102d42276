import { LRUCache } from "lru-cache";
import { BudgetExceeded, type BudgetLimits, type Finding, type RunUsage, type Shared } from "../core/index.ts";
import { overBudget } from "../judge/index.ts";

const MOST_RUNS = 10_000;

/** Ceilings for each run, whose clock starts at the run's first call. The least recently active are forgotten. */
export class RunBudgets {
  readonly #shared?: Shared;
  readonly #byRun = new LRUCache<string, RunUsage>({ max: MOST_RUNS });

  constructor(shared?: Shared) {
    this.#shared = shared;
  }

  /** Counts a call. Returns the seconds that the run has left, or the finding when it is past a ceiling. */
  async spend(run: string, { calls = Infinity, seconds = Infinity }: BudgetLimits): Promise<number | Finding> {
    const usage = await this.#count(run);
    const left = seconds - (Date.now() - usage.started) / 1000;
    if (left <= 0) return overBudget(new BudgetExceeded("seconds", seconds), "`budget.seconds`");
    return usage.calls > calls ? overBudget(new BudgetExceeded("calls", calls), "`budget.calls`") : left;
  }

  async #count(run: string): Promise<RunUsage> {
    const known = this.#byRun.get(run) ?? { calls: 0, started: Date.now() };
    this.#byRun.set(run, known);
    const calls = ++known.calls;
    const total = (await this.#shared?.countCall(run)) ?? { ...known, calls };
    // Kept, so that the count goes on from here if the other replicas get out of reach.
    known.calls = Math.max(known.calls, total.calls);
    known.started = Math.min(known.started, total.started);
    return { calls: total.calls, started: known.started };
  }
}
