import type { Verdict } from "../core/report.ts";
import type { Rate } from "../core/statistics.ts";
import { plural } from "../core/text.ts";
import type { Change, Comparison, ScenarioChange } from "../verify/scenarios/baseline.ts";
import type { Summary } from "../verify/scenarios/summary.ts";
import type { ScenarioItem, TestReport, Trial } from "../verify/scenarios/types.ts";
import { intervalText, percent } from "./rates.ts";

// What the report of `failloud test` shows, in words, for the terminal, JUnit and the HTML page alike.

export type Scenario = ScenarioItem & { summary: Summary };
export type ShownReport = Omit<TestReport, "items"> & { items: Scenario[]; baseline?: Comparison };

const SHOWN_K = 5;

export const CHANGES: Record<Change, { text: string; tone: Verdict }> = {
  better: { text: "better", tone: "pass" },
  worse: { text: "worse", tone: "fail" },
  "not-enough-data": { text: "not enough data", tone: "inconclusive" },
};

export function rateText({ count, total, interval }: Rate): string {
  return total === 0 ? "–" : `${count} of ${total} (${intervalText(interval)})`;
}

export function passKText({ passK }: Summary): string {
  const k = Math.min(SHOWN_K, passK.length);
  return k < 2 ? "" : `pass^${k} ${percent(passK[k - 1] ?? 0)}%`;
}

export function kindOf({ control, model }: Scenario): string {
  return [control && `${control} control`, model !== "unknown" && `${model} model`].filter(Boolean).join(", ");
}

/** With one trial, or a control that is meant to be stopped, rates by stage tell nothing. */
export function hasStageRates({ control, summary }: Scenario): boolean {
  return control !== "negative" && summary.passed.total > 1;
}

/** The ways that trials took through the stages, each once. Those that did not pass come first. */
export function pathsOf({ trials }: Scenario): { path: string; count: number; trial: Trial }[] {
  const paths = new Map<string, { path: string; count: number; trial: Trial }>();
  for (const trial of trials) {
    const path = pathOf(trial);
    const key = `${trial.verdict} ${path}`;
    const known = paths.get(key) ?? { path, count: 0, trial };
    paths.set(key, { ...known, count: known.count + 1 });
  }
  const isPass = ({ trial }: { trial: Trial }): number => Number(trial.verdict === "pass");
  return [...paths.values()].sort((a, b) => isPass(a) - isPass(b) || b.count - a.count);
}

function pathOf(trial: Trial): string {
  const { tool_rounds: rounds, final_text_present: hasText, shaping_applied: shapers, failed } = trial;
  const classified = (verdict: string, label: string): string[] =>
    verdict === "skipped" || verdict === "unknown" ? [] : [`${label} ${verdict}`];
  const isShaped = shapers !== "unknown" && shapers.length > 0;
  const steps = [
    ...(rounds === "unknown" || rounds === 0 ? [] : [plural(rounds, "tool round")]),
    hasText === "unknown" ? "model unseen" : hasText ? "text" : "no text",
    ...classified(trial.initial_verdict, "classified"),
    ...(isShaped ? [`shaped by ${shapers.join(", ")}`] : []),
    ...(isShaped || trial.final_verdict !== trial.initial_verdict ? classified(trial.final_verdict, "finally") : []),
    trial.disposition === "shaped" ? "delivered" : trial.disposition,
  ];
  return steps.join(" → ") + (failed.length > 0 ? ` [${failed.join(", ")}]` : "");
}

export function changeDetail({ stage, trialsNeeded }: ScenarioChange): string {
  if (stage) return stage === "unknown" ? "at a stage that cannot be seen from outside" : `at ${stage}`;
  return `about ${trialsNeeded} trials on each side would tell`;
}

export function baselineNotes({ scenarios, added, removed }: Comparison): string[] {
  return [
    ...(scenarios.length === 0 ? ["The baseline has none of these scenarios."] : []),
    ...(added.length > 0 ? [`Not in the baseline: ${added.join(", ")}.`] : []),
    ...(removed.length > 0 ? [`Only in the baseline: ${removed.join(", ")}.`] : []),
  ];
}

/** What the reader must know to read the figures rightly. */
export function notesOf({ items, modelCalls }: ShownReport): string[] {
  const agents = items.filter(({ control }) => control !== "negative");
  return [
    ...(agents.length > 0 && agents.every(({ model }) => model === "scripted")
      ? ["The model was scripted, so this tests the code around it, and says nothing about any real model."]
      : []),
    ...(modelCalls > 0 ? [`${plural(modelCalls, "call")} went to a real model.`] : []),
  ];
}
