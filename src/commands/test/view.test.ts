import { expect, test } from "vitest";
import { testReport } from "../../../test/support/trials.ts";
import { html } from "../../report/formats/html.ts";
import { junit } from "../../report/formats/junit.ts";
import { percent } from "../../report/rates.ts";
import { renderReport } from "../../report/render.ts";
import { compareWithBaseline } from "./baseline.ts";
import { testView } from "./view.ts";

const renderTest = (shown) => renderReport(shown, testView);
const renderTestHtml = (shown) => renderReport(shown, testView, html);
const renderTestJunit = (shown) => renderReport(shown, testView, junit);
const now = testReport({
  sales: { good: 8, rescued: 2, shaping: 10 },
  greeting: { control: "positive", good: 3 },
  outage: { unjudged: 1 },
});
const before = testReport({ sales: { good: 20 }, greeting: { good: 2, delivery: 1 } });
const report = { ...now, baseline: compareWithBaseline(now, before) };

test("the terminal gives every rate with its sample size, and the way that failed trials took", () => {
  const text = renderTest(report);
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

const withItem = (counts, more) => {
  const one = testReport({ only: counts });
  return { ...one, items: [{ ...one.items[0], ...more }], baseline: compareWithBaseline(one, one) };
};
const everyForm = (shown) => [renderTest(shown), renderTestHtml(shown).split("</style>")[1], renderTestJunit(shown)];

test.each([
  ["one trial", { delivery: 1 }, "real"],
  ["repeats of a script", { good: 9, delivery: 1 }, "scripted"],
])("%s get a count, and no interval or pass^k", (_, counts, modelKind) => {
  const forms = everyForm(withItem(counts, { modelKind }));
  expect(forms[0]).toMatch(/fail +only +\d+ of \d+ /);
  expect(forms.join()).not.toMatch(/%|pass\^/);
});

test("the terminal quotes a page as it is read", () => {
  const shown = withItem({ delivery: 1 });
  const text = "<!doctype html><html><body><p>We are <b>closed</b>.</p></body></html>";
  shown.items[0].trials = [{ ...shown.items[0].trials[0], text }];
  expect(renderTest(shown)).toContain("“We are closed.”");
});

test("a finding goes by the name that `failsWith` has for it", () => {
  const findings = [{ rule: "expect", kind: "contains", severity: "error", message: "It lacks one." }];
  const [text, page, xml] = everyForm(withItem({ delivery: 1 }, { findings }));
  expect(text).toMatch(/error +contains +It lacks one/);
  expect(page).toContain("error</span> <code>contains</code>");
  expect(xml).toContain('<failure type="contains"');
});

test("a scenario that passed shows its warnings, unless it was broken on purpose", () => {
  const findings = [{ rule: "write-refused", severity: "warning", message: "A POST was not sent." }];
  expect(renderTest(withItem({ good: 1 }, { findings }))).toMatch(/pass only\n +warning write-refused/);
  expect(renderTest(withItem({ good: 1 }, { findings, control: "negative" }))).not.toContain("warning");
});

test("a scenario's name and a model's text stay text", () => {
  const hostile = "<script>\u001B[2J";
  const [item] = testReport({ [hostile]: { delivery: 2 } }).items;
  const shown = { ...now, items: [{ ...item, trials: item.trials.map((trial) => ({ ...trial, text: hostile })) }] };
  expect(renderTestHtml(shown)).toContain("<blockquote>&#60;script&#62;");
  expect(renderTestHtml(shown) + renderTestJunit(shown)).not.toContain("<script");
  expect(renderTest(shown)).not.toContain("\u001B");
});

test("rounding never makes a share all or none", () => {
  expect([0, 0.001, 0.5, 0.999, 1].map(percent)).toEqual([0, 1, 50, 99, 100]);
});
