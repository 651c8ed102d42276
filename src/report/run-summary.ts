import { type Finding, isError } from "../core/finding.ts";
import type { Report } from "../core/report.ts";
import { plural } from "../core/text.ts";
import type { CallItem } from "../guard/run/tally.ts";
import { COLOURS, type Paint, printable } from "./style.ts";
import { renderFinding } from "./terminal.ts";

const MOST_LINES = 6;

/** The few lines that end a `run`. Equal findings and reasons are told once. */
export function renderRunSummary({ verdict, items, reason }: Report<CallItem>, paint: Paint): string {
  const count = (outcome: CallItem["outcome"]): number => items.filter((item) => item.outcome === outcome).length;
  const retried = items.filter((item) => item.retriedBy).length;
  const labelled = items.reduce((sum, item) => sum + item.labelled, 0);
  const events: [number, string][] = [
    [labelled, `failed tool ${labelled === 1 ? "result" : "results"} labelled`],
    [count("corrected"), "corrected"],
    [count("fell-back"), "answered by a fallback"],
    [retried, "retried by the agent"],
    [count("failed") - retried, "failed"],
    [count("unjudged"), "unjudged"],
    [count("cancelled"), "cancelled"],
  ];
  const totals = [
    plural(items.length, "model call"),
    ...events.filter(([n]) => n > 0).map(([n, what]) => `${n} ${what}`),
  ];

  // An error in a call that passed was made good by a correction, a fallback or a retry.
  const isResolved = (item: CallItem, finding: Finding): boolean => item.verdict === "pass" && isError(finding);
  const findings = items
    .flatMap((item) => item.findings.filter((finding) => !isResolved(item, finding)))
    .sort((a, b) => Number(isError(b)) - Number(isError(a)));
  const oneOfEach = new Map(
    findings.map((finding) => [`${finding.severity} ${finding.rule} ${finding.tool}`, finding]),
  );
  const sentences = items.flatMap((item) => [
    ...item.passedOver,
    ...(item.reason && !item.findings.some(({ rule }) => item.reason?.startsWith(`${rule}:`)) ? [item.reason] : []),
    ...item.findings
      .filter((finding) => isResolved(item, finding))
      .map(({ rule, message }) => `stopped ${rule}: ${message.split(/(?<=\.) /)[0]}`),
  ]);
  const details = [
    ...[...new Set(sentences)].map((sentence) => `  ${printable(sentence)}`),
    ...[...oneOfEach.values()].flatMap((finding) => renderFinding({ ...finding, turn: undefined }, paint)),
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
