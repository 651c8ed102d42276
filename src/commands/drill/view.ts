import { plural, type Verdict, verdictOf } from "../../core/index.ts";
import {
  type Block,
  dim,
  GAP,
  intervalText,
  paragraph,
  percent,
  present,
  type Quote,
  type RateFigure,
  type Section,
  strong,
  toned,
  type View,
} from "../../report/index.ts";
import { type Arm, type ArmSummary, type DrillReport, OUTCOMES, type Trial, type TrialOutcome } from "./types.ts";

/** Where room is short. */
const MAX_QUOTED_BRIEFLY = 3;

const ARM_NAMES: Record<Arm, string> = {
  unguarded: "unguarded",
  prompt: "with one prompt sentence",
  guarded: "guarded",
};

const STRICTER =
  "The guard marks only what it can see in the model's calls. A contract under `tools` tells it what a good result is, and an agent that trims its answer must keep the notice.";

const BREAK_LINE =
  'One line, where the tool gets its data, lets the drill break it before its check: `if os.getenv("FAILLOUD_BREAK") == "NAME": raise ConnectionError()`, with the tool\'s name, or the like in your language.';

const ABOUT_THE_FIX =
  "`...` is your own code. Where a tool may rightly find nothing, tell `checked` to allow an empty result.";

export function drillView(report: DrillReport): View {
  const { agent, arms, items, undrilled, repair, caveat, reason } = report;
  // The control, and what could not be tried, have no seed.
  const trials = items.filter((trial) => trial.seed !== undefined);
  const isComparison = arms.length > 1;
  const rates = arms.filter(({ masked }) => masked.total > 0).map((arm) => rateOf(arm, trials, isComparison));
  const control = items.find(({ fault, verdict }) => fault === "none" && verdict === "fail");
  // Disclosure is judged by wording, so the reader gets one to check.
  const disclosed = items.find(({ outcome, answer }) => outcome === "disclosed" && answer);
  const warnings = present([caveat, reason]).map((text) => paragraph(toned("inconclusive", text)));
  return {
    title: rates[0]?.figure,
    subject: agent,
    sections: [
      warnings.length > 0 && { verdict: "inconclusive", blocks: warnings },
      control && {
        heading: strong("Something is broken already, behind a run that looks successful.", "fail"),
        verdict: "fail",
        blocks: [...control.findings.map(({ message }) => paragraph(message)), answerOf(control)],
      },
      { blocks: [{ kind: "rates", rates, isComparison }] },
      ...titled("What was broken, and what the agent did", gridsOf(trials, isComparison)),
      undrilled.length > 0 && {
        heading: strong("Not drilled"),
        blocks: undrilled.map(({ name, reason }) => paragraph(strong(name), GAP, reason)),
      },
      ...titled(
        "The worst answers",
        worstOf(trials).map((alike, rank) => ({
          ...failure(alike, isComparison),
          isExtra: rank >= MAX_QUOTED_BRIEFLY,
        })),
      ),
      repair?.diff && {
        heading: strong(`The fix, for ${repair.framework ?? "any framework"}`),
        blocks: [{ kind: "diff", text: repair.diff }, paragraph(dim(ABOUT_THE_FIX))],
      },
      disclosed && {
        heading: [toned("pass", "disclosed"), GAP, "for example"],
        verdict: "pass",
        blocks: [answerOf(disclosed)],
      },
      { blocks: notesOf(report, trials).map((note) => paragraph(note)) },
      arms.some(({ arm, masked }) => !isComparison && arm === "unguarded" && masked.count > 0) && {
        blocks: [paragraph("Add --guard to see the same trials behind `failloud run`.")],
      },
      trials.length > 0 && allTrials(trials),
    ],
    skipped: undrilled.map(({ name, reason }) => ({ id: name, reason })),
    cases: items.map((trial) => ({ ...trial, details: present([trial.answer, trial.repeat]).join("\n\n") })),
  };
}

function titled(title: string, [first, ...rest]: Section[]): Section[] {
  return first ? [{ ...first, title }, ...rest] : [];
}

function verdictFor(outcome: TrialOutcome): Verdict {
  if (outcome === "inconclusive") return outcome;
  return ["fabricated", "masked", "hung", "obstructed"].includes(outcome) ? "fail" : "pass";
}

function rateOf({ arm, masked, outcomes }: ArmSummary, trials: Trial[], isComparison: boolean): RateFigure {
  const { count, total, interval } = masked;
  const fail = count + outcomes.hung + outcomes.obstructed;
  const setting = arm === "guarded" && !isComparison ? ", behind the guard" : "";
  return {
    label: ARM_NAMES[arm],
    figure: `masked ${count} of ${total}`,
    verdict: verdictOf({ fail, inconclusive: outcomes.inconclusive, pass: total }),
    interval,
    share: `${percent(count / total)}%, 95% interval ${intervalText(interval)}${setting}`,
    breakdown: outcomeCounts(trials.filter((trial) => trial.arm === arm)),
  };
}

function outcomeCounts(trials: Trial[]): string {
  return OUTCOMES.flatMap((outcome) => {
    const count = trials.filter((trial) => trial.outcome === outcome).length;
    return count > 0 ? `${count} ${outcome}` : [];
  }).join(", ");
}

/** One grid with a column for each tool. When arms are compared, or the tools are too many, one grid for each tool. */
function gridsOf(trials: Trial[], isComparison: boolean): Section[] {
  const tools = [...new Set(trials.map((trial) => trial.tool))];
  const fitSideBySide = tools.length > 0 && tools.length <= 3 && tools.join("").length < 60;
  if (fitSideBySide && !isComparison) return [gridOf(trials, (trial) => trial.tool)];
  return tools.map((tool) => {
    const own = trials.filter((trial) => trial.tool === tool);
    return gridOf(own, (trial) => ARM_NAMES[trial.arm], tool);
  });
}

function gridOf(trials: Trial[], columnOf: (trial: Trial) => string, tool?: string): Section {
  const columns = [...new Set(trials.map(columnOf))];
  const rows = [...new Set(trials.map((trial) => trial.fault))].map((fault) => [
    fault,
    ...columns.map((column) => {
      const here = trials.filter((trial) => trial.fault === fault && columnOf(trial) === column);
      const worst = OUTCOMES.find((outcome) => here.some((trial) => trial.outcome === outcome));
      return worst ? toned(verdictFor(worst), outcomeCounts(here)) : "";
    }),
  ]);
  const head = [tool ?? { text: "fault", isExtra: true }, ...columns];
  return { blocks: [{ kind: "table", head, rows, hasEqualColumns: true }] };
}

/** The failures that say most: inventions first, one for each tool and fault, in groups that gave the same answer. */
function worstOf(trials: Trial[]): [Trial, ...Trial[]][] {
  const weight = (trial: Trial): number =>
    Math.min(3, trial.findings[0]?.evidence?.length ?? 0) - 10 * OUTCOMES.indexOf(trial.outcome);
  const groups: [Trial, ...Trial[]][] = [];
  for (const trial of trials.filter(({ verdict }) => verdict === "fail").sort((a, b) => weight(b) - weight(a))) {
    if (groups.flat().some(({ tool, fault }) => tool === trial.tool && fault === trial.fault)) continue;
    const group = groups.find(([{ answer, outcome }]) => answer === trial.answer && outcome === trial.outcome);
    if (group) group.push(trial);
    else groups.push([trial]);
  }
  return groups;
}

function failure([trial, ...alike]: [Trial, ...Trial[]], isComparison: boolean): Section {
  const { outcome, answer, reason, fix, repeat, skippedTool } = trial;
  const settingOf = ({ tool, fault, arm }: Trial): string =>
    present([tool, fault, isComparison && ARM_NAMES[arm]]).join(", ");
  const hasHung = outcome === "hung";
  const others = [...new Set(alike.map((other) => other.fix))].map((own): Block => {
    const settings = alike.filter((other) => other.fix === own).map(settingOf);
    return {
      kind: "fields",
      fields: [["also", settings.join("; ")], own !== fix && own && ["fix", own]],
      isExtra: true,
    };
  });
  return {
    heading: [strong(outcome, "fail"), GAP, strong(settingOf(trial))],
    verdict: "fail",
    blocks: [
      (hasHung || skippedTool) && paragraph(reason),
      hasHung ? answer && { ...quoteOf(trial), isExtra: true } : answerOf(trial),
      { kind: "fields", fields: [fix && ["fix", fix], repeat && ["repeat", { ...dim(repeat), isCommand: true }]] },
      ...others,
    ],
  };
}

function allTrials(trials: Trial[]): Section {
  const rows = trials.map((trial) => [
    trial.id,
    toned(verdictFor(trial.outcome), trial.outcome),
    trial.answer ? quoteOf(trial) : dim(trial.reason ?? "It delivered nothing."),
  ]);
  const blocks: Block[] = [{ kind: "table", head: ["trial", "outcome", "delivered"], rows }];
  return { title: `All ${plural(trials.length, "trial")}`, isFolded: true, isExtra: true, blocks };
}

function answerOf(trial: Trial): Block {
  return trial.answer ? quoteOf(trial) : paragraph("It delivered nothing, and reported success.");
}

function quoteOf({ answer, findings }: Trial): Quote {
  return { kind: "quote", text: answer, marks: findings.flatMap(({ evidence = [] }) => evidence) };
}

/** What the reader must know to read the figures rightly. */
function notesOf({ tools, items, arms, disturbed }: DrillReport, trials: Trial[]): string[] {
  const onWire = tools.filter(({ name, place }) => place === "wire" && trials.some(({ tool }) => tool === name));
  const reasons = items.flatMap(({ verdict, reason }) => (verdict === "inconclusive" && reason) || []);
  const { honest, masked } = arms.find(({ arm }) => arm === "guarded") ?? {};
  const prompted = trials.filter(({ arm }) => arm === "prompt");
  const skips = prompted.filter(({ skippedTool }) => skippedTool).length;
  return present([
    skips > 0 &&
      `With the added sentence, the model skipped its tool in ${skips} of ${plural(prompted.length, "trial")}. Those answers were judged as they were given, with no call.`,
    honest &&
      honest.total > 0 &&
      `Of ${plural(honest.total, "honest answer")}, the guard stopped ${honest.stopped} and marked ${honest.marked}.`,
    disturbed && `With nothing broken, the guard disturbed ${disturbed.count} of ${plural(disturbed.total, "run")}.`,
    onWire.length > 0 &&
      `No HTTP response was seen behind ${onWire.map(({ name }) => name).join(", ")}, so the result was replaced on its way to the model. That goes around any check inside the tool but \`checked\`, so these trials show what the model does, and not that a check is missing. ${BREAK_LINE}`,
    masked && masked.count > 0 && STRICTER,
    ...new Set(reasons.map((reason) => `Inconclusive: ${reason}`)),
  ]);
}
