import { plural, type Verdict } from "../../core/index.ts";
import { COLOURS, type Paint, printable, renderFinding } from "../../report/index.ts";
import type { DoctorReport, HopItem, ProbeResult } from "./types.ts";

const PROBE_WIDTH = 14;
const CELL_WIDTH = 14;

export function renderDoctor({ items, verdict, summary, culprit }: DoctorReport, paint: Paint): string {
  const sum = (count: (item: HopItem) => number): number => items.reduce((total, item) => total + count(item), 0);
  const [input, output] = [sum((item) => item.inputTokens), sum((item) => item.outputTokens)];
  const requests = sum((item) => item.requests);
  const counted =
    input + output > 0 ? `the hops counted ${input} tokens in and ${output} out` : "no tokens were counted";
  return [
    ...items.map(({ id, model, api }, index) => {
      return `hop ${index + 1}  ${printable(id)}  ${paint("dim", printable(api ? `${model}, ${api}` : model))}`;
    }),
    "",
    ...renderGrid(items, paint),
    "",
    ...items.flatMap((item, index) => renderNotes(item, index, paint)),
    paint("dim", `${plural(requests, "request")}; ${counted}.`),
    `${paint(["bold", COLOURS[verdict]], verdict.toUpperCase())}  ${printable(summary)}`,
    ...(culprit ? ["", `To see ${culprit.probe} fail again:`, `  ${culprit.curl}`] : []),
  ].join("\n");
}

function renderGrid(items: HopItem[], paint: Paint): string[] {
  const head = " ".repeat(PROBE_WIDTH) + items.map((_, index) => `hop ${index + 1}`.padEnd(CELL_WIDTH)).join("");
  const rows = (items[0]?.probes ?? []).map(({ probe }, row) => {
    const cells = items.map((item) => {
      const [word, colour] = cellOf(item, item.probes[row]);
      return paint(COLOURS[colour], word) + " ".repeat(CELL_WIDTH - word.length);
    });
    return probe.padEnd(PROBE_WIDTH) + cells.join("");
  });
  return [head, ...rows].map((line) => line.trimEnd());
}

function cellOf({ findings }: HopItem, result: ProbeResult | undefined): [string, Verdict] {
  const severity = findings.find(({ kind }) => kind === result?.probe)?.severity;
  if (result?.verdict === "fail") return severity === "error" ? ["FAIL", "fail"] : ["inherited", "inconclusive"];
  if (result?.verdict === "pass") return severity ? ["warning", "inconclusive"] : ["pass", "pass"];
  return result && !result.skipped ? ["inconclusive", "inconclusive"] : ["-", "inconclusive"];
}

/** The grid has said all that there is to say of an inherited failure. */
function renderNotes(item: HopItem, index: number, paint: Paint): string[] {
  const notes = item.probes.flatMap((result) => {
    const [word] = cellOf(item, result);
    if (word === "inconclusive")
      return [`  ${paint(COLOURS.inconclusive, word)} ${result.probe}  ${printable(result.message)}`];
    const finding = item.findings.find(({ kind }) => kind === result.probe);
    return finding && word !== "inherited" ? renderFinding(finding, paint) : [];
  });
  return notes.length > 0 ? [paint("bold", `hop ${index + 1}`), ...notes, ""] : [];
}
