import { blankKeys, countVerdicts, type Finding, plural, type Rate, type Verdict } from "../../core/index.ts";
import { readableText } from "../../harness/index.ts";
import {
  type Block,
  type Case,
  dim,
  intervalText,
  itemSection,
  paragraph,
  percent,
  present,
  type Section,
  type Span,
  strong,
  toned,
  totalsText,
  type View,
} from "../../report/index.ts";
import type { Change, Comparison, ScenarioChange } from "./baseline.ts";
import type { Expectations } from "./format/scenario.ts";
import { checkNameOf } from "./trial.ts";
import { type ScenarioItem, STAGES, type TestReport, type Trial } from "./types.ts";

const SHOWN_K = 5;
/** Where room is short. */
const MAX_PATHS = 4;

const CHANGES: Record<Change, { text: string; tone: Verdict }> = {
  better: { text: "better", tone: "pass" },
  worse: { text: "worse", tone: "fail" },
  "not-enough-data": { text: "not enough data", tone: "inconclusive" },
};

/** `expectations` are those of the items, in order. A report does not hold them, since they may quote content. */
export function testView(report: TestReport & { baseline?: Comparison }, expectations: Expectations[] = []): View {
  const { items, baseline, reason } = report;
  const staged = items.filter(hasStageRates);
  const scenarios = (wanted: Verdict): Section[] =>
    items.flatMap((item, index) => (item.verdict === wanted ? scenarioSection(item, expectations[index]) : []));
  return {
    headline: { text: totalsText(countVerdicts(items), "scenario"), notes: [reason, ...notesOf(report)] },
    sections: [
      items.length > 0 && { title: "Scenarios", blocks: [scenarioTable(items)] },
      staged.length > 0 && { blocks: [stageTable(staged)] },
      ...scenarios("fail"),
      ...scenarios("inconclusive"),
      baseline && baselineSection(baseline, items),
      ...scenarios("pass"),
    ],
    cases: items.map(caseOf),
  };
}

function scenarioTable(items: ScenarioItem[]): Block {
  const rows = items.map((item) => {
    const { verdict, id, summary, control, modelKind } = item;
    const passed = rateOf(summary.passed, item);
    const k = Math.min(SHOWN_K, summary.passK.length);
    const passK = passed.interval ? `, pass^${k} ${percent(summary.passK[k - 1] ?? 0)}%` : "";
    const kind = present([control && `${control} control`, modelKind !== "unknown" && `${modelKind} model`]);
    return [toned(verdict, verdict), id, { ...passed, text: passed.text + passK }, dim(kind.join(", "))];
  });
  const hasIntervals = items.some((item) => rateOf(item.summary.passed, item).interval);
  return { kind: "table", head: ["", "scenario", hasIntervals ? "passed (95% interval)" : "passed", ""], rows };
}

/** With one trial, no model in sight, or a control that is meant to be stopped, rates by stage tell nothing. */
function hasStageRates({ control, modelKind, summary }: ScenarioItem): boolean {
  return control !== "negative" && modelKind !== "unknown" && summary.passed.total > 1;
}

function stageTable(items: ScenarioItem[]): Block {
  const rows = items.map((item) => [item.id, ...STAGES.map((stage) => rateOf(item.summary.stages[stage], item))]);
  return { kind: "table", head: ["got through", ...STAGES], rows };
}

/** One trial, or repeats of a script, are no sample of a model: an interval would mislead. */
function rateOf({ count, total, interval }: Rate, item: ScenarioItem | undefined): Span {
  if (total === 0) return { text: "–" };
  const text = `${count} of ${total}`;
  return total > 1 && item?.modelKind !== "scripted"
    ? { text: `${text} (${intervalText(interval)})`, interval }
    : { text };
}

function scenarioSection(item: ScenarioItem, expect: Expectations = {}): Section {
  const findings = findingsOf(item).flatMap((finding): Block[] => {
    const key = (["contains", "excludes", "receipt"] as const).find((each) => each === finding.rule);
    const patterns = key ? [expect[key] ?? []].flat() : [];
    const shown = patterns.map((pattern) => blankKeys(typeof pattern === "string" ? `"${pattern}"` : String(pattern)));
    return present<Block>([
      { kind: "finding", finding, isLog: finding.rule === "disposition" },
      shown.length > 0 && { kind: "fields", fields: [["expected", `${key} ${shown.join(", ")}`]] },
    ]);
  });
  const hasPassed = item.verdict === "pass";
  const paths = pathsOf(item).map(
    ({ path, count, trial: { verdict, text } }, rank): Block => ({
      kind: "paragraph",
      text: [toned(verdict, `${count} × ${verdict}`), dim(`: ${path}`)],
      under: text ? quotesOf(text, verdict) : [],
      isExtra: hasPassed || rank >= MAX_PATHS,
    }),
  );
  return { ...itemSection(item, [...findings, ...paths]), isExtra: hasPassed && findings.length === 0 };
}

/** A page or JSON is quoted as it is read, and where there is room, also as it was sent. */
function quotesOf(sent: string, verdict: Verdict): Block[] {
  const texts = new Set(present([verdict !== "pass" && readableText(sent).trim(), sent.trim()]));
  return [...texts].map((text, index) => ({ kind: "quote", text, isExtra: verdict === "pass" || index > 0 }));
}

function caseOf(item: ScenarioItem): Case {
  const findings = findingsOf(item);
  const details = [
    `Passed: ${rateOf(item.summary.passed, item).text}`,
    ...findings.map(({ rule, message }) => `${rule}: ${message}`),
    ...pathsOf(item).map(({ path, count, trial }) => `${count} × ${trial.verdict}: ${path}`),
  ];
  return { ...item, findings, details: details.join("\n") };
}

/** Each under the name that `failsWith` has for it. A control that was caught is meant to be broken, and has none. */
function findingsOf({ findings, control, verdict }: ScenarioItem): Finding[] {
  if (control === "negative" && verdict === "pass") return [];
  return findings.map((finding) => ({ ...finding, rule: checkNameOf(finding) }));
}

/** The ways that trials took through the stages, each once. Those that did not pass come first. */
function pathsOf({ trials }: ScenarioItem): { path: string; count: number; trial: Trial }[] {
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

function baselineSection({ change, scenarios, added, removed }: Comparison, items: ScenarioItem[]): Section {
  const rows = scenarios.map((scenario) => {
    const { id, before, after } = scenario;
    const item = items.find((each) => each.id === id);
    const { text, tone } = CHANGES[scenario.change];
    return [id, rateOf(before, item), rateOf(after, item), toned(tone, `${text}, ${changeDetail(scenario)}`)];
  });
  return {
    heading: ["Against the baseline: ", strong(CHANGES[change].text, CHANGES[change].tone)],
    verdict: CHANGES[change].tone,
    blocks: [
      rows.length > 0
        ? { kind: "table", head: ["scenario", "before", "now", "change"], rows }
        : paragraph("The baseline has none of these scenarios."),
      added.length > 0 && paragraph(`Not in the baseline: ${added.join(", ")}.`),
      removed.length > 0 && paragraph(`Only in the baseline: ${removed.join(", ")}.`),
    ],
  };
}

function changeDetail({ stage, trialsNeeded }: ScenarioChange): string {
  if (stage) return stage === "unknown" ? "at a stage that cannot be seen from outside" : `at ${stage}`;
  return `about ${trialsNeeded} trials on each side would tell`;
}

/** What the reader must know to read the figures rightly. */
function notesOf({ items, modelCalls }: TestReport): string[] {
  const agents = items.filter(({ control }) => control !== "negative");
  const usedScript = ({ modelKind, trials }: ScenarioItem): boolean =>
    modelKind === "scripted" && trials.some(({ model_calls: calls }) => calls !== "unknown");
  return present([
    agents.length > 0 &&
      agents.every(usedScript) &&
      "The model was scripted, so this tests the code around it, and says nothing about any real model.",
    modelCalls > 0 && `${plural(modelCalls, "call")} went to a real model.`,
  ]);
}
