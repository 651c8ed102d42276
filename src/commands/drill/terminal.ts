import { COLOURS, type Paint, printable, renderTable } from "../../report/index.ts";
import type { DrillReport, Trial } from "./types.ts";
import {
  ARM_NAMES,
  brokenControl,
  type Grid,
  gridsOf,
  headline,
  judgedArms,
  notesOf,
  outcomeCounts,
  piecesOf,
  shareText,
  trialsOf,
  warningsOf,
  worstTrials,
} from "./view.ts";

const MOST_QUOTED = 3;
const LONGEST_QUOTE = 280;

export function renderDrill(report: DrillReport, paint: Paint): string {
  const control = brokenControl(report);
  const isUnguarded = report.arms.length === 1 && report.arms[0]?.arm === "unguarded";
  // Disclosure is judged by wording, so the reader gets one to check.
  const disclosed = report.items.find(({ outcome, answer }) => outcome === "disclosed" && answer);
  const sections = [
    warningsOf(report).map((text) => paint("yellow", printable(text))),
    control ? renderControl(control, paint) : [],
    renderHeadlines(report, paint),
    ...gridsOf(report).map(({ title, grid }) => renderGrid(title, grid, paint)),
    ...worstTrials(report, MOST_QUOTED).map((trial) => renderTrial(trial, report.arms.length > 1, paint)),
    disclosed ? [`${paint("green", "disclosed")}  for example`, `  ${quote(disclosed, paint)}`] : [],
    notesOf(report).map(printable),
    isUnguarded && report.arms[0]?.masked.count ? ["Add --guard to see the same trials behind `failloud run`."] : [],
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
}

function renderControl(control: Trial, paint: Paint): string[] {
  return [
    paint(["bold", "red"], "Something is broken already, behind a run that looks successful."),
    ...control.findings.map(({ message }) => `  ${printable(message)}`),
    `  ${quote(control, paint)}`,
  ];
}

function renderHeadlines(report: DrillReport, paint: Paint): string[] {
  const arms = judgedArms(report);
  const widest = (texts: string[]): number => Math.max(...texts.map((text) => text.length));
  const nameWidth = widest(arms.map(({ arm }) => ARM_NAMES[arm]));
  const countWidth = widest(arms.map((summary) => headline(summary).text));
  return arms.flatMap((summary) => {
    const { text, tone } = headline(summary);
    const line = `${paint(["bold", COLOURS[tone]], text.padEnd(countWidth))}  ${paint("dim", `(${shareText(summary)})`)}`;
    if (report.arms.length > 1) return [`${ARM_NAMES[summary.arm].padEnd(nameWidth)}  ${line}`];
    return [summary.arm === "guarded" ? `${line}  behind the guard` : line, outcomeCounts(trialsOf(report))];
  });
}

function renderGrid(title: string, { columns, rows }: Grid, paint: Paint): string[] {
  const body = rows.map(({ fault, cells }) => [
    fault,
    ...cells.map((cell) => (cell ? { text: cell.text, format: COLOURS[cell.tone] } : "")),
  ]);
  return renderTable([[title, ...columns], ...body], paint);
}

function renderTrial(trial: Trial, namesArm: boolean, paint: Paint): string[] {
  const setting = [printable(trial.tool), trial.fault, ...(namesArm ? [ARM_NAMES[trial.arm]] : [])].join(", ");
  return [
    `${paint(["bold", "red"], trial.outcome)}  ${paint("bold", setting)}`,
    `  ${trial.outcome === "hung" ? trial.reason : quote(trial, paint)}`,
    `  ${paint("dim", "fix   ")}  ${trial.fix}`,
    ...(trial.repeat ? [paint("dim", `  repeat  ${printable(trial.repeat)}`)] : []),
  ];
}

/** Brackets mark the invented parts even where there is no colour. */
function quote(trial: Trial, paint: Paint): string {
  if (trial.answer === "") return "It delivered nothing, and reported success.";
  const pieces = piecesOf(trial, LONGEST_QUOTE).map(({ text, isMarked }) =>
    isMarked ? paint(["bold", "red"], `[[${printable(text)}]]`) : printable(text),
  );
  return `“${pieces.join("")}”`;
}
