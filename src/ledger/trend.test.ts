import { expect, it } from "vitest";
import { seededRandom } from "../../test/support/seeded.ts";
import { DAY, MINUTE } from "./tables.ts";
import { type Trend, withOutcome } from "./trend.ts";

/** The place at which it broke, after outcomes that are `gap` apart: x for a failure. */
function sinceAfter(outcomes: string, gap: number) {
  const trend = [...outcomes].reduce<Trend>(
    (before, each, at) => withOutcome(before, at * gap, each === "x"),
    undefined,
  );
  return trend.since === undefined ? undefined : trend.since / gap;
}

it.each([
  ["one failure", "x", 1, undefined],
  ["a blip and its retry", "xx", 1000, undefined],
  ["three failures", "xxx", 1, 0],
  ["three failures among many good", `${".".repeat(20)}xxx`, 1, undefined],
  ["an outage after a long good run", `${".".repeat(100)}xxxxx`, 1, 100],
  ["an outage after a stray failure", ".x.....xxxxx", 1, 7],
  ["every other call", ".x.x.x", 1, 1],
  ["a good call in an outage", "xxxx.xxxx.", 1, 0],
  ["four good calls after an outage", `${"x".repeat(100)}....`, 1, 0],
  ["five good calls after an outage", `${"x".repeat(100)}.....`, 1, undefined],
  ["one failure after a recovery", "xxxxxxxx.....x", 1, undefined],
  ["a daily job that fails once", "....x", DAY, undefined],
  ["a daily job that fails twice", "....xx", DAY, 4],
  ["a daily job that works once", "xxxx.", DAY, 0],
  ["a daily job that works twice", "xxxx..", DAY, undefined],
  ["a job every quarter of an hour", "....xxx", 15 * MINUTE, 4],
])("%s", (_name, outcomes, gap, since) => expect(sinceAfter(outcomes, gap)).toBe(since));

it.each([
  [0.05, 0],
  [0.8, 1],
])("holds still at a failure rate of %d", (rate, changes) => {
  const random = seededRandom("trend");
  let [trend, count]: [Trend, number] = [undefined, 0];
  for (let time = 0; time < 500; time++) {
    const next = withOutcome(trend, time, random() < rate);
    if ((next.since === undefined) !== (trend?.since === undefined)) count++;
    trend = next;
  }
  expect(count).toBe(changes);
});
