import { clip, type Finding } from "../../core/index.ts";
import {
  COLOURS,
  type Paint,
  printable,
  renderFinding,
  renderItem,
  renderTable,
  renderVerdict,
} from "../../report/index.ts";
import type { Comparison } from "./baseline.ts";
import { readable } from "./readable.ts";
import { type ScenarioItem, STAGES } from "./types.ts";
import {
  baselineNotes,
  baselineRows,
  CHANGES,
  findingsOf,
  hasStageRates,
  kindOf,
  notesOf,
  passKText,
  pathsOf,
  rateText,
  type ShownReport,
  showsIntervals,
} from "./view.ts";

const MOST_PATHS = 4;
const LAST_LINES = 8;
const LONGEST_QUOTE = 280;

export function renderTest(report: ShownReport, paint: Paint): string {
  const { items, baseline, reason } = report;
  const sections = [
    items.length > 0 ? renderScenarios(items, paint) : [],
    renderStages(items.filter(hasStageRates), paint),
    ...items.map((item) => renderTrouble(item, paint)),
    baseline ? renderBaseline(baseline, items, paint) : [],
    notesOf(report).map((note) => paint("dim", note)),
    [renderVerdict(report, "scenario", paint), ...(reason ? [printable(reason)] : [])],
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
}

function renderScenarios(items: ScenarioItem[], paint: Paint): string[] {
  const rows = items.map((item) => [
    { text: item.verdict, format: COLOURS[item.verdict] },
    item.id,
    [rateText(item.summary.passed, item), passKText(item)].filter(Boolean).join(", "),
    { text: kindOf(item), format: "dim" as const },
  ]);
  const passed = showsIntervals(items) ? "passed (95% interval)" : "passed";
  return renderTable([["", "scenario", passed, ""], ...rows], paint);
}

function renderStages(items: ScenarioItem[], paint: Paint): string[] {
  const rows = items.map((item) => [item.id, ...STAGES.map((stage) => rateText(item.summary.stages[stage], item))]);
  return rows.length > 0 ? renderTable([["got through", ...STAGES], ...rows], paint) : [];
}

function renderTrouble(item: ScenarioItem, paint: Paint): string[] {
  const findings = findingsOf(item);
  if (item.verdict === "pass" && findings.length === 0) return [];
  const paths = item.verdict === "pass" ? [] : pathsOf(item).slice(0, MOST_PATHS);
  return [
    ...renderItem({ ...item, findings: [] }, paint),
    ...findings.flatMap((finding) => (finding.rule === "disposition" ? renderEnding : renderFinding)(finding, paint)),
    ...paths.flatMap(({ path, count, trial: { verdict, text } }) => [
      paint("dim", `  ${count} × ${verdict}: ${printable(path)}`),
      ...(text && verdict !== "pass" ? [`    “${printable(clip(readable(text).trim(), LONGEST_QUOTE))}”`] : []),
    ]),
  ];
}

/** What a failed target said is a log, whose last lines matter most. */
function renderEnding({ evidence = [], ...finding }: Finding, paint: Paint): string[] {
  const lines = evidence.flatMap(({ text }) => text.split("\n").slice(-LAST_LINES));
  const quoted = lines.map((line) => paint("dim", `          │ ${printable(clip(line, LONGEST_QUOTE))}`));
  return [...renderFinding(finding, paint), ...quoted];
}

function renderBaseline(comparison: Comparison, items: ScenarioItem[], paint: Paint): string[] {
  const rows = baselineRows(comparison, items).map(({ id, before, after, change, tone }) => [
    id,
    before,
    after,
    { text: change, format: COLOURS[tone] },
  ]);
  const { text, tone } = CHANGES[comparison.change];
  return [
    `Against the baseline: ${paint(["bold", COLOURS[tone]], text)}`,
    ...(rows.length > 0 ? renderTable([["", "before", "now", ""], ...rows], paint) : []),
    ...baselineNotes(comparison).map(printable),
  ];
}
