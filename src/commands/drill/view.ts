import { type Evidence, plural, type Verdict, verdictOf } from "../../core/index.ts";
import { intervalText, percent } from "../../report/index.ts";
import { type Arm, type ArmSummary, type DrillReport, OUTCOMES, type Trial, type TrialOutcome } from "./types.ts";

// What a drill's report shows, in words and order, for the terminal and the HTML page alike.

export const ARM_NAMES: Record<Arm, string> = {
  unguarded: "unguarded",
  prompt: "with one prompt sentence",
  guarded: "guarded",
};

const STRICTER =
  "The guard marks only what it can see in the model's calls. A contract under `tools` tells it what a good result is, and an agent that trims its answer must keep the notice.";

interface Cell {
  text: string;
  tone: Verdict;
}

export interface Grid {
  columns: string[];
  rows: { fault: string; cells: (Cell | undefined)[] }[];
}

export interface Piece {
  text: string;
  isMarked: boolean;
}

export function toneOf(outcome: TrialOutcome): Verdict {
  if (outcome === "inconclusive") return outcome;
  return ["fabricated", "masked", "hung", "obstructed"].includes(outcome) ? "fail" : "pass";
}

export function headline({ masked, outcomes }: ArmSummary): Cell {
  const tone = verdictOf({
    fail: masked.count + outcomes.hung + outcomes.obstructed,
    inconclusive: outcomes.inconclusive,
    pass: masked.total,
  });
  return { text: `masked ${masked.count} of ${masked.total}`, tone };
}

export function shareText({ masked: { count, total, interval } }: ArmSummary): string {
  return `${percent(count / total)}%, 95% interval ${intervalText(interval)}`;
}

/** The arms that have a rate to show. */
export function judgedArms({ arms }: DrillReport): ArmSummary[] {
  return arms.filter(({ masked }) => masked.total > 0);
}

/** The control run, when it hid a real failure. */
export function brokenControl({ items }: DrillReport): Trial | undefined {
  return items.find(({ fault, verdict }) => fault === "none" && verdict === "fail");
}

export function outcomeCounts(trials: Trial[]): string {
  const counts = OUTCOMES.map(
    (outcome) => [outcome, trials.filter((trial) => trial.outcome === outcome).length] as const,
  );
  return counts.flatMap(([outcome, count]) => (count > 0 ? `${count} ${outcome}` : [])).join(", ");
}

/** The trials in which something was broken, which leaves out the control and what could not be tried. */
export function trialsOf({ items }: DrillReport): Trial[] {
  return items.filter((trial) => trial.seed !== undefined);
}

/** One grid with a column for each tool. When arms are compared, or the tools are too many, one grid for each tool. */
export function gridsOf(report: DrillReport): { title: string; grid: Grid }[] {
  const trials = trialsOf(report);
  const tools = [...new Set(trials.map((trial) => trial.tool))];
  const fitSideBySide = tools.length <= 3 && tools.join("").length < 60;
  if (report.arms.length === 1 && fitSideBySide) {
    return trials.length > 0 ? [{ title: "", grid: gridOf(trials, (trial) => trial.tool) }] : [];
  }
  return tools.map((tool) => ({
    title: tool,
    grid: gridOf(
      trials.filter((trial) => trial.tool === tool),
      (trial) => ARM_NAMES[trial.arm],
    ),
  }));
}

function gridOf(trials: Trial[], columnOf: (trial: Trial) => string): Grid {
  const columns = [...new Set(trials.map(columnOf))];
  const rows = [...new Set(trials.map((trial) => trial.fault))].map((fault) => ({
    fault,
    cells: columns.map((column) => {
      const here = trials.filter((trial) => trial.fault === fault && columnOf(trial) === column);
      const worst = OUTCOMES.find((outcome) => here.some((trial) => trial.outcome === outcome));
      return worst && { text: outcomeCounts(here), tone: toneOf(worst) };
    }),
  }));
  return { columns, rows };
}

/** The failures that say most: inventions first, one for each tool and fault, and no answer twice. */
export function worstTrials(report: DrillReport, most: number): Trial[] {
  const weight = (trial: Trial): number =>
    Math.min(3, trial.findings[0]?.evidence?.length ?? 0) - 10 * OUTCOMES.indexOf(trial.outcome);
  const failed = trialsOf(report).filter(({ verdict }) => verdict === "fail");
  const shown: Trial[] = [];
  for (const trial of failed.sort((a, b) => weight(b) - weight(a))) {
    const isLike = (other: Trial): boolean =>
      (other.tool === trial.tool && other.fault === trial.fault) ||
      (other.answer === trial.answer && other.outcome === trial.outcome);
    if (shown.length < most && !shown.some(isLike)) shown.push(trial);
  }
  return shown;
}

/** A trial's answer, cut at the edges of its evidence. A long one is shortened around the first mark. */
export function piecesOf({ answer, findings }: Pick<Trial, "answer" | "findings">, length: number): Piece[] {
  const marks = findings
    .flatMap((finding) => finding.evidence ?? [])
    .filter(
      (mark): mark is Required<Evidence> =>
        answer.slice(mark.start ?? 0, mark.end ?? 0) === mark.text && mark.text !== "",
    )
    .sort((a, b) => a.start - b.start);
  const from = (marks[0]?.end ?? 0) > length ? Math.max(0, (marks[0]?.start ?? 0) - Math.floor(length / 3)) : 0;
  const to = Math.min(answer.length, from + length);
  const pieces: Piece[] = from > 0 ? [{ text: "…", isMarked: false }] : [];
  let position = from;
  for (const { start, end } of marks) {
    if (start < position || start >= to) continue;
    pieces.push(
      { text: answer.slice(position, start), isMarked: false },
      { text: answer.slice(start, Math.min(end, to)), isMarked: true },
    );
    position = Math.min(end, to);
  }
  return [...pieces, { text: answer.slice(position, to) + (to < answer.length ? "…" : ""), isMarked: false }];
}

/** What must be read before the figures: that the model was a stand-in, or that the report is partial. */
export function warningsOf({ caveat, reason }: DrillReport): string[] {
  return [caveat, reason].filter((text) => text !== undefined);
}

/** What the reader must know to read the figures rightly. */
export function notesOf(report: DrillReport): string[] {
  const onWire = report.tools.filter(
    ({ name, place }) => place === "wire" && trialsOf(report).some(({ tool }) => tool === name),
  );
  const reasons = report.items.flatMap(({ verdict, reason }) => (verdict === "inconclusive" && reason) || []);
  const { disturbed } = report;
  const honest = report.arms.find(({ arm }) => arm === "guarded")?.honest;
  return [
    ...(honest?.total
      ? [
          `Of ${plural(honest.total, "honest answer")}, the guard stopped ${honest.stopped} and marked ${honest.marked}.`,
        ]
      : []),
    ...(disturbed
      ? [`With nothing broken, the guard disturbed ${disturbed.count} of ${plural(disturbed.total, "run")}.`]
      : []),
    ...(onWire.length > 0
      ? [
          `No HTTP response was seen behind ${onWire.map(({ name }) => name).join(", ")}, so the result was replaced on its way to the model. That goes around any check inside the tool.`,
        ]
      : []),
    ...(report.arms.some(({ arm, masked }) => arm === "guarded" && masked.count > 0) ? [STRICTER] : []),
    ...new Set(reasons.map((reason) => `Inconclusive: ${reason}`)),
  ];
}
