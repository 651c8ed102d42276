export interface BudgetLimits {
  /** Model calls. */
  calls?: number;
  seconds?: number;
}

export class BudgetExceeded extends Error {
  override name = "BudgetExceeded";
  readonly limit: keyof BudgetLimits;

  constructor(limit: keyof BudgetLimits, ceiling: number) {
    super(`The budget of ${ceiling} ${limit} is used up.`);
    this.limit = limit;
  }
}

/** A ceiling on work, which any number of callers may share. Its clock starts when it is made. */
export class Budget {
  readonly #limits: BudgetLimits;
  readonly #started = performance.now();
  #calls = 0;

  constructor(limits: BudgetLimits) {
    this.#limits = limits;
  }

  get secondsLeft(): number {
    return (this.#limits.seconds ?? Infinity) - (performance.now() - this.#started) / 1000;
  }

  /** Counts one model call, or throws `BudgetExceeded`. */
  spendCall(): void {
    const { calls = Infinity, seconds = Infinity } = this.#limits;
    if (this.secondsLeft <= 0) throw new BudgetExceeded("seconds", seconds);
    if (this.#calls >= calls) throw new BudgetExceeded("calls", calls);
    this.#calls++;
  }
}
