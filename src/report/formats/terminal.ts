import { clip, type Verdict } from "../../core/index.ts";
import type { Format } from "../format.ts";
import { renderFrame } from "../frame.ts";
import { quoteParts } from "../quote.ts";
import { type Paint, plain, printable } from "../style.ts";
import {
  type Block,
  dim,
  GAP,
  type Headline,
  present,
  type Quote,
  type Section,
  type Some,
  spansOf,
  strong,
  type Text,
} from "../view.ts";

type BlockOf<K> = Extract<Block, { kind: K }>;

const MAX_QUOTE_LENGTH = 280;
const MAX_EVIDENCE_LENGTH = 160;
const MAX_EVIDENCE = 4;
const LAST_LOG_LINES = 8;
/** Of a severity or a field's label, so that what follows them lines up. */
const LABEL_WIDTH = 7;
/** One long cell must not push the rest of every row out of sight. */
const MAX_COLUMN_WIDTH = 60;

export const terminal: Format = {
  render({ report, view: { sections, headline }, paint }) {
    const lead = headline?.lead;
    const groups = [
      lead ? [line(strong(lead.text), paint), ...lead.notes.map(printable)] : [],
      ...shown(sections).map((section) => sectionLines(section, paint)),
      ...(headline ? headlineGroups(report.verdict, headline, paint) : []),
    ];
    return groups.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
  },
};

function shown<T extends { isExtra?: boolean }>(list: Some<T> = []): T[] {
  return present(list).filter(({ isExtra }) => !isExtra);
}

function line(text: Text, paint: Paint): string {
  return shown(spansOf(text))
    .map((span) => paint(span, printable(span.text)))
    .join("");
}

function indented(lines: string[]): string[] {
  return lines.map((each) => `  ${each}`);
}

function headlineGroups(verdict: Verdict, { text, notes, rules = [], advice }: Headline, paint: Paint): string[][] {
  return [
    rules.map(({ rule, severity, count }) => {
      return `${String(count).padStart(6)} ${paint({ tone: severity }, severity.padEnd(LABEL_WIDTH))} ${printable(rule)}`;
    }),
    [line([strong(verdict.toUpperCase(), verdict), GAP, text], paint), ...present(notes).map(printable)],
    advice ? sectionLines(advice, paint) : [],
  ];
}

function sectionLines({ heading, blocks }: Section, paint: Paint): string[] {
  const lines = blockLines(blocks, paint);
  return heading ? [line(heading, paint), ...indented(lines)] : lines;
}

function blockLines(blocks: Some<Block> | undefined, paint: Paint): string[] {
  return shown(blocks).flatMap((block): string[] => {
    switch (block.kind) {
      case "paragraph":
        return [line(block.text, paint), ...indented(blockLines(block.under, paint))];
      case "fields":
        return present(block.fields).map(([label, value]) => {
          return `${paint({ tone: "dim" }, label.padEnd(LABEL_WIDTH))} ${line(value, paint)}`;
        });
      case "table":
        return tableLines(block, paint);
      case "finding":
        return findingLines(block, paint);
      case "quote":
        return [line(quoted(block), paint)];
      case "frame":
        return renderFrame(block, paint);
      case "diff":
        return block.text.split("\n").map((each) => diffLine(each, paint));
      case "rates":
        return rateLines(block, paint);
      default:
        return block satisfies never;
    }
  });
}

/** Its indentation is kept, since it may be Python. */
function diffLine(text: string, paint: Paint): string {
  const tone = text.startsWith("+") ? "pass" : text.startsWith("-") ? "fail" : "dim";
  return paint({ tone }, text.split(" ").map(printable).join(" "));
}

function tableLines({ head, rows }: Pick<BlockOf<"table">, "head" | "rows">, paint: Paint): string[] {
  const body = rows.map((row) => row.map((cell) => (typeof cell === "object" && "kind" in cell ? quoted(cell) : cell)));
  const table = head ? [head.map((cell) => spansOf(cell).map((span) => ({ ...span, isStrong: true }))), ...body] : body;
  const lengths = table.map((row) => row.map((cell) => line(cell, plain).length));
  const widths = lengths[0]?.map((_, column) => Math.max(...lengths.map((row) => row[column] ?? 0))) ?? [];
  return table.map((row, index) => {
    const padding = (column: number): number =>
      Math.max(0, Math.min(MAX_COLUMN_WIDTH, widths[column] ?? 0) - (lengths[index]?.[column] ?? 0));
    const cells = row.map((cell, column) => line(cell, paint) + " ".repeat(padding(column)));
    return cells.join(head ? "   " : "  ").trimEnd();
  });
}

function findingLines({ finding, note, isLog }: BlockOf<"finding">, paint: Paint): string[] {
  const { rule, severity, message, turn, response, evidence = [] } = finding;
  const where = present([turn !== undefined && `turn ${turn + 1}`, response]).join(", ");
  const text = [strong(rule), where && dim(` (${where})`), GAP, message, note && [GAP, note]];
  const quotes = evidence.slice(0, MAX_EVIDENCE).map((each) => `“${clip(each.text, MAX_EVIDENCE_LENGTH)}”`);
  const log = evidence.flatMap((each) => each.text.split("\n").slice(-LAST_LOG_LINES));
  const under = isLog ? log.map((each) => `│ ${clip(each, MAX_QUOTE_LENGTH)}`) : present([quotes.join(", ")]);
  return [
    `${paint({ tone: severity }, severity.padEnd(LABEL_WIDTH))} ${line(text, paint)}`,
    ...under.map((each) => `${" ".repeat(LABEL_WIDTH)} ${line(dim(each), paint)}`),
  ];
}

/** Brackets show the marks even where there is no colour. */
function quoted({ text, marks = [] }: Quote): Text {
  const parts = quoteParts(text, marks, MAX_QUOTE_LENGTH);
  return ["“", parts.map((part) => (part.isMarked ? strong(`[[${part.text}]]`, "fail") : part.text)), "”"];
}

function rateLines({ rates, isComparison }: BlockOf<"rates">, paint: Paint): string[] {
  const rows = rates.map(({ label, figure, verdict, share }) => {
    return present<Text>([isComparison && label, strong(figure, verdict), dim(`(${share})`)]);
  });
  return [...tableLines({ rows }, paint), ...(isComparison ? [] : rates.map(({ breakdown }) => printable(breakdown)))];
}
