import { expect, test } from "vitest";
import { testReport } from "../../test/support/trials.ts";
import { compareWithBaseline } from "../verify/scenarios/baseline.ts";
import { percent } from "./rates.ts";
import { renderTestHtml } from "./test-html.ts";
import { renderTestJunit } from "./test-junit.ts";
import { renderTest } from "./test-terminal.ts";

const plain = (_format, text) => text;
const now = testReport({
  sales: { good: 8, rescued: 2, shaping: 10 },
  greeting: { control: "positive", good: 3 },
  outage: { unjudged: 1 },
});
const before = testReport({ sales: { good: 20 }, greeting: { good: 2, delivery: 1 } });
const report = { ...now, baseline: compareWithBaseline(now, before) };

test("the terminal gives every rate with its sample size, and the way that failed trials took", () => {
  const text = renderTest(report, plain);
  expect(text).toMatch(/fail +sales +10 of 20 \(30–70%\), pass\^5 2% +real model/);
  expect(text).toMatch(/sales +20 of 20 \(84–100%\) +18 of 20 \(70–97%\) +2 of 12 \(5–45%\) +10 of 10 \(72–100%\)/);
  expect(text).toContain("10 × fail: 1 tool round → text → classified pass → shaped by plain-text → finally fail");
  expect(text).toMatch(/sales +20 of 20 \(84–100%\) +10 of 20 \(30–70%\) +worse, at shaping/);
  expect(text).toMatch(/greeting .* not enough data, about \d+ trials on each side would tell/);
  expect(text).toContain("Not in the baseline: outage.");
});

test("JUnit keeps failures and errors apart", () => {
  const xml = renderTestJunit(report);
  expect(xml).toContain('tests="3" failures="1" errors="1"');
  expect(xml).toMatch(/name="sales"><failure[^>]*>Passed: 10 of 20/);
  expect(xml).toMatch(/name="outage"><error/);
});

test("a scenario's name and a model's text stay text", () => {
  const hostile = "<script>\u001B[2J";
  const [item] = testReport({ [hostile]: { delivery: 2 } }).items;
  const shown = { ...now, items: [{ ...item, trials: item.trials.map((trial) => ({ ...trial, text: hostile })) }] };
  expect(renderTestHtml(shown)).toContain("<blockquote>&#60;script&#62;");
  expect(renderTestHtml(shown) + renderTestJunit(shown)).not.toContain("<script");
  expect(renderTest(shown, plain)).not.toContain("\u001B");
});

test("rounding never makes a share all or none", () => {
  expect([0, 0.001, 0.5, 0.999, 1].map(percent)).toEqual([0, 1, 50, 99, 100]);
});
