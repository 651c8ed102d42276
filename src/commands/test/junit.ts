import { renderJunit } from "../../report/index.ts";
import { findingsOf, pathsOf, rateText, type ShownReport } from "./view.ts";

export function renderTestJunit(report: ShownReport): string {
  const items = report.items.map((item) => ({ ...item, findings: findingsOf(item) }));
  return renderJunit({ ...report, items }, (item) =>
    [
      `Passed: ${rateText(item.summary.passed, item)}`,
      ...item.findings.map(({ rule, message }) => `${rule}: ${message}`),
      ...pathsOf(item).map(({ path, count, trial }) => `${count} × ${trial.verdict}: ${path}`),
    ].join("\n"),
  );
}
