import { countVerdicts, type Item, isError, type Report } from "../core/index.ts";
import { type Markup, markup } from "./markup.ts";

/** A failed item is a `failure` and an inconclusive one an `error`, so that neither shows as green. */
export function renderJunit<I extends Item>(report: Report<I>, details: (item: I) => string): string {
  const name = `failloud ${report.command}`;
  const testCase = (id: string, problem?: Markup): Markup =>
    markup`    <testcase classname="${name}" name="${id}">${problem}</testcase>\n`;
  const cases = report.items.map((item) => {
    const finding = item.findings.find(isError);
    const message = finding?.message ?? item.reason;
    if (item.verdict === "pass") return testCase(item.id);
    return item.verdict === "fail"
      ? testCase(item.id, markup`<failure type="${finding?.rule}" message="${message}">${details(item)}</failure>`)
      : testCase(item.id, markup`<error type="inconclusive" message="${message}"/>`);
  });
  if (report.reason) cases.push(testCase("whole run", markup`<error type="inconclusive" message="${report.reason}"/>`));

  const { fail, inconclusive } = countVerdicts(report.items);
  const totals = markup`name="${name}" tests="${cases.length}" failures="${fail}" errors="${inconclusive + (report.reason ? 1 : 0)}"`;
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites ${totals}>
  <testsuite ${totals}>
${cases}  </testsuite>
</testsuites>
`.source;
}
