import { buildReport, type Finding, plural, withGap, withoutContent } from "../../core/index.ts";
import { RECORD_AGAIN } from "./models/recording.ts";
import type { LoadedSuite, Series } from "./plan.ts";
import { summarise } from "./summary.ts";
import { checkNameOf } from "./trial.ts";
import type { ScenarioItem, TestReport } from "./types.ts";

interface ReportOptions {
  trials?: number;
  /** Keeps what was delivered, and the findings' evidence. */
  text?: boolean;
}

export function reportOf(suites: LoadedSuite[], all: Series[], options: ReportOptions): Omit<TestReport, "modelCalls"> {
  const isShared = (id: string): boolean => all.filter(({ scenario }) => scenario.id === id).length > 1;
  const items = all.map((series) => {
    const { id } = series.scenario;
    return itemOf(isShared(id) ? `${series.suite.file}: ${id}` : id, series, options);
  });
  return suites.flatMap(missingControls).reduce(withGap, buildReport("test", items));
}

function missingControls({ file = "The suite", scenarios }: LoadedSuite): string[] {
  const lacks = (kind: string): boolean => !scenarios.some(({ control }) => control === kind);
  return [
    ...(lacks("positive")
      ? [`${file} has no positive control. Mark a plain scenario with \`control: positive\`.`]
      : []),
    ...(lacks("negative")
      ? [
          `${file} has no negative control, so it is not shown that it can fail. Add a broken scenario with \`control: negative\` and \`failsWith\`.`,
        ]
      : []),
  ];
}

function itemOf(id: string, series: Series, { trials: asked = 0, text }: ReportOptions): ScenarioItem {
  const { suite, scenario, kind, results } = series;
  const trials = results.map(({ trial }) => ({
    ...trial,
    text: text ? trial.text : undefined,
  }));
  const findings = distinct(results.flatMap((each) => each.findings));
  if (kind === "replayed" && series.trials > 0 && series.trials < asked) {
    const message = `The recording holds ${plural(series.trials, "run")}, and a repeat is no new sample. For more, add --record.`;
    findings.push({ rule: "recording", severity: "warning", message });
  }
  const notRun =
    series.trials === 0 ? `It is not in the recording. ${RECORD_AGAIN}` : "The test stopped before its first trial.";
  const verdicts = trials.map(({ verdict }) => verdict);
  const reason = trials.length === 0 ? notRun : trials.find((trial) => trial.reason)?.reason;
  const isUnseen =
    kind !== "scripted" && trials.length > 0 && trials.every(({ model_calls }) => model_calls === "unknown");
  return {
    id,
    verdict: verdicts.includes("fail") ? "fail" : reason ? "inconclusive" : "pass",
    findings: text ? findings : findings.map(withoutEvidence),
    reason,
    file: suite.file,
    control: scenario.control,
    modelKind: isUnseen ? "unknown" : kind,
    trials,
    summary: summarise(trials),
  };
}

function withoutEvidence(whole: Finding): Finding {
  const finding = withoutContent(whole);
  if (!whole.evidence || finding.kind !== "disposition") return finding;
  return { ...finding, message: `${finding.message} --text, or in TypeScript { text: true }, shows what it said.` };
}

/** The first of each kind, since counts and times make every message differ. */
function distinct(findings: Finding[]): Finding[] {
  const keyOf = (finding: Finding): string => [checkNameOf(finding), finding.severity, finding.tool].join();
  const firsts = new Map<string, Finding>();
  for (const finding of findings) if (!firsts.has(keyOf(finding))) firsts.set(keyOf(finding), finding);
  return [...firsts.values()];
}
