import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Budget, BudgetExceeded } from "./budget.ts";

function fakeClock() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
}

describe("Budget", () => {
  it("lets exactly its calls through, however many ask at once", async () => {
    const budget = new Budget({ calls: 40 });
    const work = vi.fn(async () => "done");
    const results = await Promise.allSettled(Array.from({ length: 300 }, () => budget.call(work)));
    expect(work).toHaveBeenCalledTimes(40);
    expect(results.filter(({ status }) => status === "fulfilled")).toHaveLength(40);
    expect(results.at(-1).reason).toMatchObject({ limit: "calls", message: "The budget of 40 calls is used up." });
    expect(budget.signal.aborted).toBe(false);
  });

  it("counts rounds apart from calls", () => {
    const budget = new Budget({ calls: 1, rounds: 1 });
    budget.spendCall();
    budget.spendRound();
    expect(() => budget.spendRound()).toThrow("The budget of 1 round is used up.");
  });

  it("cuts off work in flight when the time is up, even work that ignores its signal", async () => {
    fakeClock();
    const budget = new Budget({ seconds: 40 });
    let given: AbortSignal;
    const call = budget
      .call((signal) => {
        given = signal;
        return new Promise(() => {});
      })
      .catch((error) => error);
    await vi.advanceTimersByTimeAsync(39_000);
    expect(given.aborted).toBe(false);
    await vi.advanceTimersByTimeAsync(1000);
    expect(await call).toBeInstanceOf(BudgetExceeded);
    expect(given.reason.limit).toBe("seconds");
    expect(budget.secondsLeft).toBe(0);
    expect(() => budget.spendCall()).toThrow("40 seconds");
    expect(vi.getTimerCount()).toBe(0);
  });

  it.each([{}, { seconds: Infinity }, { seconds: 1e9 }])("does not run out of time with %o", async (limits) => {
    fakeClock();
    const { signal } = new Budget(limits);
    await vi.advanceTimersByTimeAsync(1000);
    expect(signal.aborted).toBe(false);
  });

  it.each([
    [{ call: 5 }, "limits.call: There is no such setting."],
    [{ calls: Number.NaN }, "whole number"],
    [{ calls: 1.5 }, "whole number"],
    [{ seconds: "40" }, "seconds: It must be a number"],
    [{ rounds: -1 }, "0 or more"],
    [undefined, "It must be limits, such as"],
  ])("refuses %o", (limits, message) => {
    expect(() => new Budget(limits)).toThrow(message);
  });
});
