import { expect, test } from "vitest";
import { seededRandom } from "../../test/support/seeded.ts";
import { fisher, holm, passK, trialsToTell, wilson } from "./statistics.ts";

// The expected values were computed with SciPy 1.17.1 and statsmodels 0.15.0.

test.each([
  [0, 1, 0, 0.793450685623],
  [1, 1, 0.206549314377, 1],
  [0, 3, 0, 0.561497031755],
  [2, 3, 0.207659600802, 0.93850805528],
  [3, 3, 0.438502968245, 1],
  [1, 10, 0.017876213095, 0.404150026795],
  [5, 10, 0.236593090513, 0.763406909487],
  [14, 18, 0.547854156838, 0.909990718914],
  [0, 30, 0, 0.113513393174],
  [29, 30, 0.833296090086, 0.994091409618],
  [72, 102, 0.61128350929, 0.785536418062],
  [1, 1000, 0.000176546371, 0.005642558598],
  [999, 1000, 0.994357441402, 0.999823453629],
  [31415, 100000, 0.311280242892, 0.317034035262],
])("the Wilson interval for %i of %i is that of proportion_confint", (count, total, low, high) => {
  expect(wilson(count, total)).toEqual({ low: expect.closeTo(low, 10), high: expect.closeTo(high, 10) });
});

test("no trials rule nothing out", () => {
  expect(wilson(0, 0)).toEqual({ low: 0, high: 1 });
});

test.each([
  [0, 3, 3, 3, 0.1],
  [0, 4, 4, 4, 0.028571428571],
  [5, 10, 5, 10, 1],
  [9, 10, 4, 10, 0.057275541796],
  [20, 20, 15, 20, 0.047124047124],
  [1, 7, 30, 40, 0.004129143114],
  [0, 5, 0, 9, 1],
  [72, 102, 53, 102, 0.009472241046],
  [950, 1000, 920, 1000, 0.008308448378],
  [5000, 10000, 5150, 10000, 0.035078976889],
])("%i of %i against %i of %i has the p-value of fisher_exact", (count, total, otherCount, otherTotal, p) => {
  const [a, b] = [
    { count, total },
    { count: otherCount, total: otherTotal },
  ];
  expect(fisher(a, b)).toBeCloseTo(p, 9);
  expect(fisher(b, a)).toBeCloseTo(p, 9);
});

test("Holm's adjustment is that of multipletests", () => {
  const expected = [0.12, 0.006, 0.12, 1, 0.06, 1].map((p) => expect.closeTo(p, 12));
  expect(holm([0.04, 0.001, 0.03, 0.5, 0.012, 1])).toEqual(expected);
});

test("pass^k is the share of all sets of k trials in which each one passed", () => {
  expect(passK({ count: 8, total: 10 }, 1)).toBe(0.8);
  expect(passK({ count: 8, total: 10 }, 3)).toBeCloseTo(56 / 120, 12);
  expect(passK({ count: 2, total: 10 }, 5)).toBe(0);
  expect(passK({ count: 5, total: 5 }, 5)).toBe(1);
});

test.each([
  [0.9, 0.8, 0.05],
  [1, 0.9, 0.05],
  [0.67, 0.33, 0.05],
  [0.9, 0.6, 0.005],
])("the trials advised for %d against %d at level %d tell them apart most of the time", (a, b, level) => {
  const random = seededRandom("power");
  const total = trialsToTell(a, b, level);
  const draw = (share) => ({ total, count: Array.from({ length: total }).filter(() => random() < share).length });
  const told = Array.from({ length: 400 }).filter(() => fisher(draw(a), draw(b)) <= level).length;
  expect(told / 400).toBeGreaterThan(0.75);
  expect(told / 400).toBeLessThan(0.99);
});
