import { Budget, BudgetExceeded, type BudgetLimits } from "../core/budget.ts";
import type { Finding } from "../core/finding.ts";
import { Recent } from "../core/recent.ts";

const MOST_RUNS = 10_000;

/** A budget for each run, whose clock starts at the run's first call. The least recently active are forgotten. */
export class RunBudgets {
  readonly #limits: BudgetLimits;
  readonly #byRun = new Recent<string, Budget>(MOST_RUNS);

  constructor(limits: BudgetLimits) {
    this.#limits = limits;
  }

  /** Counts a call. Returns the seconds that the run has left, or the finding when it is past a ceiling. */
  spend(run: string): number | Finding {
    const budget = this.#byRun.get(run) ?? new Budget(this.#limits);
    this.#byRun.set(run, budget);
    try {
      budget.spendCall();
      return budget.secondsLeft;
    } catch (error) {
      if (!(error instanceof BudgetExceeded)) throw error;
      const message = `${error.message} Find out why this run does not stop before you raise \`budget.${error.limit}\`.`;
      return { rule: "runaway-loop", severity: "error", message };
    }
  }
}
