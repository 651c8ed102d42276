import { type Finding, plural, type Rate, type Verdict } from "../../core/index.ts";
import { intervalText, percent } from "../../report/index.ts";
import type { Change, Comparison, ScenarioChange } from "./baseline.ts";
import { checkNameOf } from "./trial.ts";
import type { ScenarioItem, TestReport, Trial } from "./types.ts";

// What the report of `failloud test` shows, in words, for the terminal, JUnit and the HTML page alike.

export type ShownReport = TestReport & { baseline?: Comparison };

const SHOWN_K = 5;

export const CHANGES: Record<Change, { text: string; tone: Verdict }> = {
  better: { text: "better", tone: "pass" },
  worse: { text: "worse", tone: "fail" },
  "not-enough-data": { text: "not enough data", tone: "inconclusive" },
};

/** One trial, or repeats of a script, are no sample of a model: an interval would mislead. */
export function hasInterval({ total }: Rate, item: Pick<ScenarioItem, "modelKind"> | undefined): boolean {
  return total > 1 && item?.modelKind !== "scripted";
}

export function rateText(rate: Rate, item: Pick<ScenarioItem, "modelKind"> | undefined): string {
  const { count, total, interval } = rate;
  if (total === 0) return "–";
  return `${count} of ${total}${hasInterval(rate, item) ? ` (${intervalText(interval)})` : ""}`;
}

export function showsIntervals(items: ScenarioItem[]): boolean {
  return items.some((item) => hasInterval(item.summary.passed, item));
}

export function passKText(item: ScenarioItem): string {
  const { passed, passK } = item.summary;
  const k = Math.min(SHOWN_K, passK.length);
  return hasInterval(passed, item) ? `pass^${k} ${percent(passK[k - 1] ?? 0)}%` : "";
}

/** Each under the name that `failsWith` has for it. A control that was caught is meant to be broken, and has none. */
export function findingsOf({ findings, control, verdict }: ScenarioItem): Finding[] {
  if (control === "negative" && verdict === "pass") return [];
  return findings.map((finding) => ({ ...finding, rule: checkNameOf(finding) }));
}

export function kindOf({ control, modelKind }: ScenarioItem): string {
  return [control && `${control} control`, modelKind !== "unknown" && `${modelKind} model`].filter(Boolean).join(", ");
}

/** With one trial, no model in sight, or a control that is meant to be stopped, rates by stage tell nothing. */
export function hasStageRates({ control, modelKind, summary }: ScenarioItem): boolean {
  return control !== "negative" && modelKind !== "unknown" && summary.passed.total > 1;
}

/** The ways that trials took through the stages, each once. Those that did not pass come first. */
export function pathsOf({ trials }: ScenarioItem): { path: string; count: number; trial: Trial }[] {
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

/** A row for each scenario that both reports have. */
export function baselineRows(
  { scenarios }: Comparison,
  items: ScenarioItem[],
): { id: string; before: string; after: string; change: string; tone: Verdict }[] {
  return scenarios.map((scenario) => {
    const { id, before, after } = scenario;
    const item = items.find((each) => each.id === id);
    const { text, tone } = CHANGES[scenario.change];
    const change = `${text}, ${changeDetail(scenario)}`;
    return { id, before: rateText(before, item), after: rateText(after, item), change, tone };
  });
}

function changeDetail({ stage, trialsNeeded }: ScenarioChange): string {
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
  const usedScript = ({ modelKind, trials }: ScenarioItem): boolean =>
    modelKind === "scripted" && trials.some(({ model_calls: calls }) => calls !== "unknown");
  return [
    ...(agents.length > 0 && agents.every(usedScript)
      ? ["The model was scripted, so this tests the code around it, and says nothing about any real model."]
      : []),
    ...(modelCalls > 0 ? [`${plural(modelCalls, "call")} went to a real model.`] : []),
  ];
}
