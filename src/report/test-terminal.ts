import { clip } from "../core/text.ts";
import type { Comparison } from "../verify/scenarios/baseline.ts";
import { STAGES } from "../verify/scenarios/summary.ts";
import { COLOURS, type Paint, printable } from "./style.ts";
import { renderTable } from "./table.ts";
import { renderItem, renderVerdict } from "./terminal.ts";
import {
  baselineNotes,
  CHANGES,
  changeDetail,
  hasStageRates,
  kindOf,
  notesOf,
  passKText,
  pathsOf,
  rateText,
  type Scenario,
  type ShownReport,
} from "./test-view.ts";

const MOST_PATHS = 4;
const LONGEST_QUOTE = 280;

export function renderTest(report: ShownReport, paint: Paint): string {
  const { items, baseline, reason } = report;
  const sections = [
    items.length > 0 ? renderScenarios(items, paint) : [],
    renderStages(items.filter(hasStageRates), paint),
    ...items.filter(({ verdict }) => verdict !== "pass").map((item) => renderTrouble(item, paint)),
    baseline ? renderBaseline(baseline, paint) : [],
    notesOf(report).map((note) => paint("dim", note)),
    [renderVerdict(report, "scenario", paint), ...(reason ? [printable(reason)] : [])],
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
}

function renderScenarios(items: Scenario[], paint: Paint): string[] {
  const rows = items.map((item) => [
    { text: item.verdict, format: COLOURS[item.verdict] },
    item.id,
    [rateText(item.summary.passed), passKText(item.summary)].filter(Boolean).join(", "),
    { text: kindOf(item), format: "dim" as const },
  ]);
  return renderTable([["", "scenario", "passed (95% interval)", ""], ...rows], paint);
}

function renderStages(items: Scenario[], paint: Paint): string[] {
  const rows = items.map(({ id, summary }) => [id, ...STAGES.map((stage) => rateText(summary.stages[stage]))]);
  return rows.length > 0 ? renderTable([["got through", ...STAGES], ...rows], paint) : [];
}

function renderTrouble(item: Scenario, paint: Paint): string[] {
  const paths = pathsOf(item).slice(0, MOST_PATHS);
  return [
    ...renderItem(item, paint),
    ...paths.flatMap(({ path, count, trial: { verdict, text } }) => [
      paint("dim", `  ${count} × ${verdict}: ${printable(path)}`),
      ...(text && verdict !== "pass" ? [`    “${printable(clip(text, LONGEST_QUOTE))}”`] : []),
    ]),
  ];
}

function renderBaseline(comparison: Comparison, paint: Paint): string[] {
  const rows = comparison.scenarios.map((scenario) => {
    const { text, tone } = CHANGES[scenario.change];
    const change = { text: `${text}, ${changeDetail(scenario)}`, format: COLOURS[tone] };
    return [scenario.id, rateText(scenario.before), rateText(scenario.after), change];
  });
  const { text, tone } = CHANGES[comparison.change];
  return [
    `Against the baseline: ${paint(["bold", COLOURS[tone]], text)}`,
    ...(rows.length > 0 ? renderTable([["", "before", "now", ""], ...rows], paint) : []),
    ...baselineNotes(comparison).map(printable),
  ];
}
