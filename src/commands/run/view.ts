import { blocks, type Finding, isError, plural, type Report, sentencesOf } from "../../core/index.ts";
import { andMore, type Block, findingBlock, paragraph, strong, type View } from "../../report/index.ts";
import type { CallItem } from "./tally.ts";

const MAX_DETAILS = 6;

/** The few lines that end a `run`. Equal findings and reasons are told once. */
export function runView({ verdict, items, reason }: Report<CallItem>): View {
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
    [items.filter(isLetThrough).length, "that enforce would have kept back"],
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
      ...(reason && !findings.some(({ message }) => reason.endsWith(message)) ? [reason] : []),
    ]),
    ...stopped.map(({ rule, message }) => `stopped ${rule}: ${[...sentencesOf(message)][0]?.trim()}`),
  ];
  const blockOf = (finding: Finding): Block => findingBlock({ ...finding, turn: undefined });
  // What failed the run comes first, so that it is never among the details left out.
  const details = [
    ...open.filter(isError).map(blockOf),
    ...[...new Set(sentences)].map((sentence) => paragraph(sentence)),
    ...open.filter((finding) => !isError(finding)).map(blockOf),
  ];
  const heading = ["failloud: ", strong(verdict, verdict), `: ${totals.join(", ")}`];
  const more = andMore(details.length - MAX_DETAILS, "--report FILE");
  return { sections: [{ heading, blocks: [...details.slice(0, MAX_DETAILS), more, reason && paragraph(reason)] }] };
}

function isLetThrough({ outcome, verdict, findings }: CallItem): boolean {
  return outcome === "answered" && verdict === "fail" && findings.some(blocks);
}

/** Findings that differ only in their turn or their counts are one. The latest stands for all. */
function oneOfEach(findings: Finding[]): Finding[] {
  const byKind = new Map(findings.map((finding) => [`${finding.severity} ${finding.rule} ${finding.tool}`, finding]));
  return [...byKind.values()];
}
