import { renderJunit } from "./junit.ts";
import { pathsOf, rateText, type ShownReport } from "./test-view.ts";

export function renderTestJunit(report: ShownReport): string {
  return renderJunit(report, (item) =>
    [
      `Passed: ${rateText(item.summary.passed)}`,
      ...item.findings.map(({ rule, message }) => `${rule}: ${message}`),
      ...pathsOf(item).map(({ path, count, trial }) => `${count} × ${trial.verdict}: ${path}`),
    ].join("\n"),
  );
}
