import type { Failure } from "../failure.ts";
import { isAboveSuspicion, pageFailure } from "./judge.ts";
import { AMPLE_PROSE, addBlock, type Block, blankPage, isRead, isShort, isSparse, type Page, SPARSE } from "./page.ts";

const MAX_LENGTH = 120_000;
const IMAGE = /!\[[^[\]]{0,300}\]\([^()]{0,2000}\)/g;
const LINK = /\[([^[\]]{0,300})\]\([^()]{0,2000}\)/g;

/** Judges extracted text or Markdown. Most pages are good, and skimming them is enough to show it. */
export function textFailure(text: string, title?: string): Failure | undefined {
  const rows = text.slice(0, MAX_LENGTH).split("\n");
  const skimmed = readRows(rows, title, "skim");
  if (isSparse(skimmed)) return pageFailure(skimmed);
  return isAboveSuspicion(skimmed) ? undefined : pageFailure(readRows(rows, title, "whole"));
}

/** Skimming misses nothing of a sparse page. Of any other, it reads the opening and the main headings. */
function readRows(rows: string[], title: string | undefined, how: "skim" | "whole"): Page {
  const page = blankPage(title);
  const enoughProse = how === "skim" ? SPARSE + 1 : AMPLE_PROSE;
  for (let index = 0; index < rows.length && !isRead(page); index++) {
    const row = rows[index] ?? "";
    if (row.length < 2 && !/[\p{L}\d]/u.test(row)) continue;
    const level = levelOf(row, rows[index + 1]);
    if (how === "skim" && level !== 1 && !isSparse(page) && !isShort(page)) continue;
    const isFirst = page.text === "";
    const block = blockOf(row, level);
    addBlock(page, block, enoughProse);
    // Without a title from the reader, the first line stands in for one.
    if (isFirst && !page.title && !block.linked) page.title = page.text.slice(0, 200).trim();
  }
  return page;
}

function levelOf(row: string, next = ""): number {
  if (next.startsWith("===") && /^=+\s*$/.test(next)) return 1;
  return /^\s{0,3}(#{1,6}) /.exec(row)?.[1]?.length ?? 0;
}

function blockOf(row: string, level: number): Block {
  if (!row.includes("](")) return { text: withoutMarks(row), level, linked: false };
  const marked = row.replace(IMAGE, "");
  const text = withoutMarks(marked.replace(LINK, "$1"));
  return { text, level, linked: marked.replace(LINK, "").replace(/[\s*|·•-]/g, "").length < text.length * 0.4 };
}

function withoutMarks(row: string): string {
  const text = row.replace(/^[\s#>*+=-]+/, "");
  return (text.includes("**") || text.includes("\\") ? text.replace(/\*\*|\\(?=\W)/g, "") : text).trim();
}
