// CommonMark's block structure, with GitHub's tables, as far as is needed to know which lines are prose.
// A full parser is many times slower, and each passage that is edited is read again.

import { linesOf, type Span, wholeLines } from "./token.ts";

export interface Block {
  kind: "paragraph" | "heading" | "cell" | "html";
  /** Without indents, and without the markers of quotes and lists. */
  lines: Span[];
  /** The quotes and list items that it is in. Absent for HTML, which has no passages. */
  containers?: Container[];
  /** Of a cell: its table's first row, and the row of dashes. */
  head?: Span;
}

/** A quote, or the indent of a list item's content. */
type Container = ">" | number;

const QUOTE = /^ {0,3}> ?/;
const ITEM = /^ {0,3}(?:[-+*]|\d{1,9}[.)])(?: {1,4}(?=[^ ])| |$)/;
const INTERRUPTING_ITEM = /^ {0,3}(?:[-+*]|0*1[.)]) +[^ ]/;
const RULE = /^ {0,3}([-*_])(?: *\1){2,} *$/;
const UNDERLINE = /^ {0,3}(?:=+|-+) *$/;
const HEADING = /^ {0,3}#{1,6}(?:[ \t]|$)/;
const FENCE = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,}|\$\$(?= *$))/;
const DELIMITER_ROW = /^(?=.*[|:])(?=.*-)[-|: \t]+$/;
const BLANK = /^[ \t]*$/;
/** How a block of HTML begins and ends. Any line that begins with a tag that is not inline counts as one. */
const HTML_BLOCKS: [RegExp, RegExp][] = [
  [/^ {0,3}<(?:script|pre|style|textarea)(?:[ \t>]|$)/i, /<\/(?:script|pre|style|textarea)>/i],
  [/^ {0,3}<!--/, /-->/],
  [/^ {0,3}<\?/, /\?>/],
  [/^ {0,3}<!\[CDATA\[/, /]]>/],
  [/^ {0,3}<![a-z]/i, />/],
  [/^ {0,3}<\/?(?!(?:a|b|br|code|em|i|img|kbd|span|strong)\b)[a-z][a-z\d-]*(?:[ \t/>]|$)/i, BLANK],
];
const LONE_TAG = /^ {0,3}<\/?[a-z][^<]*>[ \t]*$/i;
const DEEPEST = 100;

export function blocksOf(source: string): Block[] {
  const blocks: Block[] = [];
  let containers: Container[] = [];
  let paragraph: Block | undefined;
  /** The code or HTML that is being passed over. */
  let raw: { until: RegExp; isHtml: boolean } | undefined;
  let isEmptyItem = false;

  for (const span of linesOf(source)) {
    const line = withoutTabs(source.slice(span.start, span.end));
    if (isEmptyItem && BLANK.test(line.replaceAll(">", ""))) containers.pop();
    const continued = continueContainers(line, containers);
    const isInside = continued.count === containers.length;
    if (raw && isInside) {
      if (raw.isHtml) blocks.push({ kind: "html", lines: [span] });
      if (raw.until.test(continued.rest)) raw = undefined;
      continue;
    }
    raw = undefined;

    const { opened, rest } = openContainers(continued.rest, paragraph !== undefined && isInside);
    isEmptyItem = typeof opened.at(-1) === "number" && BLANK.test(rest);
    if (opened.length > 0) paragraph = undefined;
    const content = { start: span.start + offsetOf(source.slice(span.start, span.end), line, rest), end: span.end };
    const around = [...containers.slice(0, continued.count), ...opened];
    const fence = FENCE.exec(rest)?.[1];
    const htmlEnd =
      HTML_BLOCKS.find(([begin]) => begin.test(rest))?.[1] ?? (!paragraph && LONE_TAG.test(rest) && BLANK);

    if (paragraph && isInside && UNDERLINE.test(rest)) paragraph.kind = "heading";
    else if (fence) raw = { until: new RegExp(`^ {0,3}[${fence[0]}]{${fence.length},}[ \t]*$`), isHtml: false };
    else if (htmlEnd) {
      blocks.push({ kind: "html", lines: [span] });
      if (!htmlEnd.test(rest)) raw = { until: htmlEnd, isHtml: true };
    } else if (HEADING.test(rest)) {
      blocks.push({ kind: "heading", lines: [headingText(source, content)], containers: around });
    } else if (!BLANK.test(rest) && !RULE.test(rest)) {
      if (paragraph) {
        paragraph.lines.push(content);
        continue;
      }
      containers = around;
      if (rest.startsWith("    ")) continue;
      paragraph = { kind: "paragraph", lines: [content], containers };
      blocks.push(paragraph);
      continue;
    }
    paragraph = undefined;
    containers = around;
  }
  return blocks.flatMap((block) => withTable(source, block));
}

/** Lines after which those of a block read as they do in their document. */
export function leadOf(source: string, { containers = [], head }: Block): string {
  const markers = containers.map((each) => (each === ">" ? "> " : each > 2 ? `${"1".repeat(each - 2)}. ` : "- "));
  const rows = head && wholeLines(source, head);
  // An empty heading, as no later line can continue it.
  return `${markers.join("")}#\n${rows ? `${source.slice(rows.start, rows.end)}\n` : ""}`;
}

/** Tabs among the markers, as spaces up to the next multiple of four. */
function withoutTabs(line: string): string {
  return line.replace(/^[-+*_=>\d.) \t]+/, (markers) =>
    markers.split("\t").reduce((done, next) => done + " ".repeat(4 - (done.length % 4)) + next),
  );
}

/** Where `rest`, the end of the line without its tabs, has its first character in the `original`. */
function offsetOf(original: string, line: string, rest: string): number {
  let markers = line.slice(0, line.length - rest.length).replaceAll(" ", "").length;
  let at = 0;
  while (at < original.length && (BLANK.test(original.charAt(at)) || markers-- > 0)) at++;
  return at;
}

function continueContainers(line: string, containers: Container[]): { count: number; rest: string } {
  let rest = line;
  for (const [count, container] of containers.entries()) {
    const width = container === ">" ? QUOTE.exec(rest)?.[0].length : container;
    if (width === undefined || (container !== ">" && !BLANK.test(rest.slice(0, width)))) return { count, rest };
    rest = rest.slice(width);
  }
  return { count: containers.length, rest };
}

function openContainers(line: string, inParagraph: boolean): { opened: Container[]; rest: string } {
  const opened: Container[] = [];
  let rest = line;
  while (opened.length < DEEPEST) {
    const mayBeItem = !RULE.test(rest) && (!inParagraph || opened.length > 0 || INTERRUPTING_ITEM.test(rest));
    const quote = QUOTE.exec(rest)?.[0];
    const marker = quote ?? (mayBeItem ? ITEM.exec(rest)?.[0] : undefined);
    if (!marker) return { opened, rest };
    opened.push(quote ? ">" : Math.max(marker.length, marker.trimEnd().length + 1));
    rest = rest.slice(marker.length);
  }
  return { opened, rest: "" };
}

function headingText(source: string, { start, end }: Span): Span {
  const line = source.slice(start, end).trimEnd();
  return { start: start + line.search(/[^#]|$/), end: start + line.search(/[ \t]#+$|$/) };
}

/** A table begins one line above its row of dashes. */
function withTable(source: string, block: Block): Block[] {
  const isDashes = ({ start, end }: Span): boolean => DELIMITER_ROW.test(source.slice(start, end));
  const header = block.lines.slice(1).findIndex(isDashes);
  if (header < 0) return [block];
  const { containers } = block;
  const head = { start: (block.lines[header] as Span).start, end: (block.lines[header + 1] as Span).end };
  const cells = block.lines
    .slice(header)
    .filter((row) => !isDashes(row) && source.slice(row.start, row.end).includes("|"))
    .flatMap(({ start, end }) =>
      Array.from(source.slice(start, end).matchAll(/(?:\\\||[^|])+/g), ({ 0: cell, index }): Block => {
        return { kind: "cell", lines: [{ start: start + index, end: start + index + cell.length }], containers, head };
      }),
    );
  return [{ kind: "paragraph", lines: block.lines.slice(0, header), containers }, ...cells];
}
