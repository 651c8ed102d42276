import { plural, type Verdict } from "../../core/index.ts";
import {
  type Block,
  dim,
  findingBlock,
  GAP,
  paragraph,
  type Section,
  strong,
  toned,
  type View,
} from "../../report/index.ts";
import type { DoctorReport, HopItem, ProbeResult } from "./types.ts";

export function doctorView({ items, summary, culprit }: DoctorReport): View {
  const sum = (count: (item: HopItem) => number): number => items.reduce((total, item) => total + count(item), 0);
  const [input, output] = [sum((item) => item.inputTokens), sum((item) => item.outputTokens)];
  const requests = sum((item) => item.requests);
  const counted =
    input + output > 0 ? `the hops counted ${input} tokens in and ${output} out` : "no tokens were counted";
  const hops = items.map(({ id, model, api }, index) => [
    `hop ${index + 1}`,
    id,
    dim(api ? `${model}, ${api}` : model),
  ]);
  const advice = culprit && {
    heading: `To see ${culprit.probe} fail again:`,
    blocks: [paragraph({ text: culprit.curl, isCommand: true })],
  };
  return {
    headline: { text: summary, advice },
    sections: [
      { blocks: [{ kind: "table", rows: hops }] },
      { blocks: [gridOf(items)] },
      ...items.map(notesOf),
      { blocks: [paragraph(dim(`${plural(requests, "request")}; ${counted}.`))] },
    ],
  };
}

function gridOf(items: HopItem[]): Block {
  const rows = (items[0]?.probes ?? []).map(({ probe }, row) => [
    probe,
    ...items.map((item) => {
      const [word, tone] = cellOf(item, item.probes[row]);
      return toned(tone, word);
    }),
  ]);
  return { kind: "table", head: ["", ...items.map((_, index) => `hop ${index + 1}`)], rows };
}

function cellOf({ findings }: HopItem, result: ProbeResult | undefined): [string, Verdict] {
  const severity = findings.find(({ kind }) => kind === result?.probe)?.severity;
  if (result?.verdict === "fail") return severity === "error" ? ["FAIL", "fail"] : ["inherited", "inconclusive"];
  if (result?.verdict === "pass") return severity ? ["warning", "inconclusive"] : ["pass", "pass"];
  return result && !result.skipped ? ["inconclusive", "inconclusive"] : ["-", "inconclusive"];
}

/** The grid has said all that there is to say of an inherited failure. */
function notesOf(item: HopItem, index: number): Section | false {
  const blocks = item.probes.flatMap((result) => {
    const [word] = cellOf(item, result);
    if (word === "inconclusive") return paragraph(toned(word, word), " ", result.probe, GAP, result.message);
    const finding = item.findings.find(({ kind }) => kind === result.probe);
    return finding && word !== "inherited" ? findingBlock(finding) : [];
  });
  return blocks.length > 0 && { heading: strong(`hop ${index + 1}`), blocks };
}
