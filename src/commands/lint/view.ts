import { isError, plural } from "../../core/index.ts";
import { COLOURS, type Paint, printable, RuleCounts, renderVerdict } from "../../report/index.ts";
import type { Source } from "./check.ts";
import { renderFrame } from "./frame.ts";
import type { LintItem, LintReport } from "./lint.ts";

/** The report holds no source code, so the frames come from `sources`. */
export function renderLint(report: LintReport, sources: Source[], paint: Paint): string {
  const texts = new Map(sources.map(({ path, text }) => [path, text]));
  const details = report.items.flatMap((item) => renderFile(item, texts.get(item.id) ?? "", report, paint));
  return [...details, renderLintSummary(report, paint)].join("\n");
}

export function renderLintSummary(report: LintReport, paint: Paint): string {
  const findings = report.items.flatMap((item) => item.findings);
  const errors = findings.filter(isError).length;
  const counts = [
    plural(errors, "error"),
    plural(findings.length - errors, "warning"),
    ...(report.suppressed > 0 ? [`${report.suppressed} suppressed`] : []),
    ...(report.baselined > 0 ? [`${report.baselined} in the baseline`] : []),
  ];
  return [
    ...new RuleCounts().add(report.items).render(paint),
    `${renderVerdict(report, "file", paint)} ${paint("dim", `(${counts.join(", ")})`)}`,
    ...(report.reason ? [printable(report.reason)] : []),
  ].join("\n");
}

function renderFile({ id, findings, reason }: LintItem, text: string, { rules }: LintReport, paint: Paint): string[] {
  const path = printable(id);
  const lines = findings.length > 0 ? text.split("\n") : [];
  const unchecked = reason
    ? [`${paint("bold", path)} ${paint(COLOURS.inconclusive, "inconclusive")}`, `  ${printable(reason)}`, ""]
    : [];
  return unchecked.concat(
    findings.flatMap((finding) => {
      const { rule, severity, message, line, column } = finding;
      const { why, fix } = rules[rule] ?? {};
      return [
        `${paint("bold", `${path}:${line}:${column}`)} ${paint(COLOURS[severity], severity)} ${paint("bold", rule)}`,
        `  ${printable(message)}`,
        ...renderFrame(finding, lines, paint),
        ...(why ? [`  ${paint("cyan", "Why:")} ${why}`, `  ${paint("cyan", "Fix:")} ${fix}`] : []),
        "",
      ];
    }),
  );
}
