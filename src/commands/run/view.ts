import { blocks, type Finding, isError, plural, type Report } from "../../core/index.ts";
import { COLOURS, type Paint, printable, renderFinding } from "../../report/index.ts";
import type { CallItem } from "./tally.ts";

const MOST_LINES = 6;

/** The few lines that end a `run`. Equal findings and reasons are told once. */
export function renderRunSummary({ verdict, items, reason }: Report<CallItem>, paint: Paint): string {
  const count = (outcome: CallItem["outcome"]): number => items.filter((item) => item.outcome === outcome).length;
  const retried = items.filter((item) => item.retriedBy).length;
  const labelled = items.reduce((sum, item) => sum + item.labelled, 0);
  const events: [number, string][] = [
    [labelled, `failed tool ${labelled === 1 ? "result" : "results"} labelled`],
    [items.filter((item) => item.notices > 0).length, "with a notice"],
    [count("corrected"), "corrected"],
    [count("fell-back"), "answered by a fallback"],
    [retried, "retried by the agent"],
    [items.filter((item) => item.outcome === "failed" && !item.retriedBy).length, "failed"],
    [count("unjudged"), "unjudged"],
    [count("cancelled"), "cancelled"],
  ];
  const totals = [
    plural(items.length, "model call"),
    ...events.filter(([n]) => n > 0).map(([n, what]) => `${n} ${what}`),
  ];

  // An error in a call that passed was made good by a correction, a fallback or a retry.
  const isResolved = (item: CallItem, finding: Finding): boolean => item.verdict === "pass" && blocks(finding);
  const stopped = oneOfEach(items.flatMap((item) => item.findings.filter((finding) => isResolved(item, finding))));
  const open = oneOfEach(items.flatMap((item) => item.findings.filter((finding) => !isResolved(item, finding))));
  const sentences = [
    ...items.flatMap(({ passedOver, reason, findings }) => [
      ...passedOver,
      ...(reason && !findings.some(({ rule }) => reason.startsWith(`${rule}:`)) ? [reason] : []),
    ]),
    ...stopped.map(({ rule, message }) => `stopped ${rule}: ${message.split(/(?<=\.) /)[0]}`),
  ];
  const render = (finding: Finding): string[] => renderFinding({ ...finding, turn: undefined }, paint);
  // What failed the run comes first, so that it is never among the lines left out.
  const details = [
    ...open.filter(isError).flatMap(render),
    ...[...new Set(sentences)].map((sentence) => `  ${printable(sentence)}`),
    ...open.filter((finding) => !isError(finding)).flatMap(render),
  ];
  return [
    `failloud: ${paint(["bold", COLOURS[verdict]], verdict)}: ${totals.join(", ")}`,
    ...details.slice(0, MOST_LINES),
    ...(details.length > MOST_LINES
      ? [`  … and ${details.length - MOST_LINES} more. --report FILE lists them all.`]
      : []),
    ...(reason ? [`  ${reason}`] : []),
  ].join("\n");
}

/** Findings that differ only in their turn or their counts are one. The latest stands for all. */
function oneOfEach(findings: Finding[]): Finding[] {
  const byKind = new Map(findings.map((finding) => [`${finding.severity} ${finding.rule} ${finding.tool}`, finding]));
  return [...byKind.values()];
}
