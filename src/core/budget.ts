import { z } from "zod";
import { untilAborted } from "./abort.ts";
import { shareAcrossCopies } from "./errors.ts";
import { custom } from "./schemas.ts";
import { validate } from "./validate.ts";

/** A limit that is left out does not apply. */
export interface BudgetLimits {
  /** Model calls. */
  calls?: number;
  /** Times that a loop runs the tools which a model asked for. */
  rounds?: number;
  seconds?: number;
}

// Unlike zod's numbers, these may be Infinity.
const isAmount = (value: unknown): value is number => typeof value === "number" && value >= 0;
const times = custom<number>("a whole number, 0 or more", (value) => isAmount(value) && Math.floor(value) === value);

export const budgetLimits = z
  .strictObject(
    { calls: times, rounds: times, seconds: custom<number>("a number, 0 or more", isAmount) },
    {
      error: ({ code }) =>
        code === "invalid_type" ? "It must be limits, such as { calls: 8, seconds: 40 }." : undefined,
    },
  )
  .partial();

/** A longer timer overflows, and fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export class BudgetExceeded extends Error {
  override name = "BudgetExceeded";
  readonly limit: keyof BudgetLimits;

  constructor(limit: keyof BudgetLimits, ceiling: number) {
    super(`The budget of ${ceiling} ${ceiling === 1 ? limit.slice(0, -1) : limit} is used up.`);
    this.limit = limit;
  }

  static {
    shareAcrossCopies(BudgetExceeded, "BudgetExceeded");
  }
}

/** A ceiling on work, which any number of callers may share. Its clock starts when it is made. */
export class Budget {
  readonly #limits: Required<BudgetLimits>;
  readonly #started = performance.now();
  readonly #spent = { calls: 0, rounds: 0 };
  #signal?: AbortSignal;

  constructor(limits: BudgetLimits) {
    const {
      calls = Infinity,
      rounds = Infinity,
      seconds = Infinity,
    } = validate(budgetLimits, limits, "Budget: limits");
    this.#limits = { calls, rounds, seconds };
  }

  get secondsLeft(): number {
    return this.#signal?.aborted ? 0 : Math.max(0, this.#limits.seconds - (performance.now() - this.#started) / 1000);
  }

  /** Aborts with `BudgetExceeded` when the time is up. The other limits let work that has begun finish. */
  get signal(): AbortSignal {
    this.#signal ??= this.#startTimer();
    return this.#signal;
  }

  /** Counts one model call, or throws `BudgetExceeded`. */
  spendCall(): void {
    this.#spend("calls");
  }

  /** Counts one round of tools, or throws `BudgetExceeded`. */
  spendRound(): void {
    this.#spend("rounds");
  }

  /** Counts one model call and makes it. When the time is up it rejects, even if `work` ignores its signal. */
  async call<T>(work: (signal: AbortSignal) => T | PromiseLike<T>): Promise<T> {
    this.spendCall();
    return untilAborted(this.signal, work);
  }

  #spend(limit: "calls" | "rounds"): void {
    if (this.secondsLeft <= 0) throw new BudgetExceeded("seconds", this.#limits.seconds);
    if (this.#spent[limit] >= this.#limits[limit]) throw new BudgetExceeded(limit, this.#limits[limit]);
    this.#spent[limit]++;
  }

  #startTimer(): AbortSignal {
    const controller = new AbortController();
    const expire = (): void => controller.abort(new BudgetExceeded("seconds", this.#limits.seconds));
    const left = this.secondsLeft * 1000;
    if (left <= 0) expire();
    // Time that is left over must not keep a finished program alive.
    else if (left <= LONGEST_TIMER_MS) setTimeout(expire, left).unref();
    return controller.signal;
  }
}
