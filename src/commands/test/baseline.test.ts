import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { seededRandom } from "../../../test/support/seeded.ts";
import { testReport } from "../../../test/support/trials.ts";
import { compareWithBaseline, readBaseline } from "./baseline.ts";

const compare = (before, after) => compareWithBaseline(testReport(after), testReport(before));

test.each(["generation", "filtering", "shaping", "delivery", "unknown"])("a change at %s is placed there", (stage) => {
  const healthy = { good: 27, generation: 1, filtering: 1, delivery: 1 };
  const broken = { ...healthy, good: 10, [stage]: 18 };
  expect(compare({ a: healthy }, { a: broken })).toMatchObject({ change: "worse", scenarios: [{ stage }] });
  expect(compare({ a: broken }, { a: healthy })).toMatchObject({ change: "better", scenarios: [{ stage }] });
});

test("a gain in one scenario does not pay for a loss in another", () => {
  const [good, bad] = [{ good: 20 }, { delivery: 20 }];
  const { change, scenarios } = compare({ a: bad, b: bad, c: good }, { a: good, b: good, c: bad });
  expect([change, ...scenarios.map((each) => each.change)]).toEqual(["worse", "better", "better", "worse"]);
});

test("three runs make no trend, even against a large baseline", () => {
  const { change, scenarios } = compare({ a: { good: 500 } }, { a: { delivery: 3 } });
  expect(change).toBe("not-enough-data");
  expect(scenarios[0]).toMatchObject({ p: undefined, trialsNeeded: 8 });
  expect(compare({ a: { good: 8 } }, { a: { delivery: 8 } }).change).toBe("worse");
});

test("a smaller difference needs more trials, and none at all is sized as 10 points", () => {
  const needed = (good) => compare({ a: { good: 10 } }, { a: { good, delivery: 10 - good } }).scenarios[0].trialsNeeded;
  expect(needed(7)).toBeLessThan(needed(9));
  expect(needed(10)).toBe(needed(9));
});

test("negative controls are left out, and scenarios without a partner are named", () => {
  const control = { control: "negative", good: 1 };
  const comparison = compare({ old: { good: 5 }, control }, { fresh: { good: 5 }, control });
  expect(comparison).toEqual({ change: "not-enough-data", scenarios: [], added: ["fresh"], removed: ["old"] });
});

test("a scenario with no judged trial is not compared", () => {
  const { scenarios } = compare({ a: { good: 50 } }, { a: { unjudged: 50 } });
  expect(scenarios).toMatchObject([{ change: "not-enough-data", after: { total: 0 } }]);
});

function calledDifferent(shares, otherShares, trials, seed) {
  const random = seededRandom(seed);
  const run = (some) => {
    const goods = some.map((share) => Array.from({ length: trials }).filter(() => random() < share).length);
    return Object.fromEntries(goods.map((good, index) => [`s${index}`, { good, delivery: trials - good }]));
  };
  const suites = Array.from({ length: 500 }, () => compare(run(shares), run(otherShares)));
  return suites.filter(({ change }) => change !== "not-enough-data").length / suites.length;
}

test.each([
  [3, [0.5]],
  [10, [0.5]],
  [30, [0.9]],
  [100, [0.5]],
  [10, [0.5, 0.5, 0.5, 0.5, 0.5, 0.5]],
  [40, [0.3, 0.4, 0.5, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1]],
])("with %i trials of %j, two identical agents are called different at most 1 time in 20", (trials, shares) => {
  expect(calledDifferent(shares, shares, trials, "identical")).toBeLessThanOrEqual(0.05);
});

test("an agent that really is worse in one scenario of three is nearly always found", () => {
  expect(calledDifferent([0.9, 0.9, 0.9], [0.9, 0.5, 0.9], 40, "different")).toBeGreaterThan(0.85);
});

function saved(content) {
  const path = join(mkdtempSync(join(tmpdir(), "failloud-baseline-")), "baseline.json");
  writeFileSync(path, content);
  return path;
}

test.each(["utf8", "utf16le"])("a report is read back as a shell saves it in %s", (encoding) => {
  const path = saved(Buffer.from(`\uFEFF${JSON.stringify(testReport({ a: { good: 9 } }))}\r\n`, encoding));
  expect(compareWithBaseline(testReport({ a: { shaping: 9 } }), readBaseline(path)).change).toBe("worse");
});

test.each(["[]", '{"version":1,"command":"scan","items":[]}', '{"version":2,"command":"test","items":[]}'])(
  "%j is refused as a baseline, with the way to save one",
  (content) => {
    expect(() => readBaseline(saved(content))).toThrow(/is not a report of `failloud test`.*--json > /);
  },
);

test("a missing or emptied baseline is refused", () => {
  expect(() => readBaseline(saved(""))).toThrow(/is empty. A shell empties/);
  expect(() => readBaseline("nowhere.json")).toThrow(/Cannot read the baseline nowhere.json/);
});
