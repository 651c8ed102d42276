import { redact } from "../core/index.ts";
import { type Paint, printable } from "./style.ts";
import type { Frame } from "./view.ts";

const MAX_LINES = 3;
const WIDTH = 110;
/** Of a long line, this much is shown before the finding. */
const LEAD = 30;
/** So that a key which starts or ends out of sight is still known for one. */
const MARGIN = 200;
const WIDE = /\p{Emoji_Presentation}|\uFE0F|[\p{sc=Han}\p{sc=Hangul}\u3000-\u30FF\uFF01-\uFF60]/u;

const graphemes = new Intl.Segmenter();

/** The first lines of a region, underlined. Source code is no part of a report, so its keys are blanked here. */
export function renderFrame({ region, severity, lines }: Frame, paint: Paint): string[] {
  const { line, column, endLine, endColumn } = region;
  if (line === endLine && column === endColumn) return [];
  const last = Math.min(endLine, line + MAX_LINES - 1);
  const gutter = (label: number | string): string =>
    paint({ tone: "dim" }, `${String(label).padStart(String(last).length)} │`);
  const [first = "", ...rest] = lines.slice(line - 1, last);
  const { text, indent, length } = excerpt(first, column - 1, line === endLine ? endColumn - 1 : first.length);
  return [
    `${gutter(line)} ${text}`,
    `${gutter("")} ${" ".repeat(indent)}${paint({ tone: severity }, "^".repeat(length))}`,
    ...rest.map((each, index) => `${gutter(line + index + 1)} ${excerpt(each, 0, 0).text}`),
    ...(last < endLine ? [`${gutter("")} …`] : []),
  ];
}

/** The part of `line` around `start`, and where in it the span up to `end` lies, in terminal cells. */
function excerpt(line: string, start: number, end: number): { text: string; indent: number; length: number } {
  const from = line.length <= WIDTH ? 0 : Math.max(0, start - LEAD);
  const to = from + WIDTH;
  const offset = Math.max(0, from - MARGIN);
  const safe = redact(line.slice(offset, to + MARGIN), []);
  const part = (a: number, b: number): string => visible(safe.slice(a - offset, Math.min(b, to) - offset));
  const before = (from > 0 ? "…" : "") + part(from, start);
  return {
    text: before + part(start, to) + (line.length > to ? "…" : ""),
    indent: widthOf(before),
    length: Math.max(1, widthOf(part(start, end))),
  };
}

function visible(text: string): string {
  return text
    .replaceAll("\t", "    ")
    .replace(/\p{Cs}/gu, "")
    .replace(/[^ ]+/g, printable);
}

function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  return [...graphemes.segment(text)].reduce((width, { segment }) => width + (WIDE.test(segment) ? 2 : 1), 0);
}
