import { expect, test } from "vitest";
import { TRIALS, trialsOf } from "../../../test/support/trials.ts";
import { wilson } from "../../core/statistics.ts";
import { lostAt, summarise } from "./summary.ts";

test("each stage counts only the trials that were seen to reach it", () => {
  const counts = { good: 8, rescued: 2, generation: 1, filtering: 3, shaping: 4, delivery: 5, unjudged: 7 };
  const { passed, stages } = summarise(trialsOf(counts));
  expect(passed).toEqual({ count: 10, total: 23, interval: wilson(10, 23) });
  expect(stages).toMatchObject({
    generation: { count: 22, total: 23 },
    filtering: { count: 17, total: 22 },
    shaping: { count: 2, total: 6 },
    delivery: { count: 10, total: 15 },
  });
});

test("pass^k goes no further than the trials do", () => {
  expect(summarise(trialsOf({ good: 2, delivery: 1 })).passK).toEqual([2 / 3, 1 / 3, 0]);
  expect(summarise(trialsOf({ good: 30 })).passK).toEqual(Array(10).fill(1));
  expect(summarise(trialsOf({ unjudged: 3 }))).toMatchObject({ passed: { total: 0 }, passK: [] });
});

test.each(["generation", "filtering", "shaping", "delivery", "unknown"])("a trial is lost at %s", (stage) => {
  expect(lostAt(TRIALS[stage])).toBe(stage);
});
