import { addBlock, blankPage, isRead, type Page } from "./page.ts";

const MAX_LENGTH = 120_000;
const IMAGE = /!\[[^[\]]{0,300}\]\([^()]{0,2000}\)/g;
const LINK = /\[([^[\]]{0,300})\]\([^()]{0,2000}\)/g;

/** Reads extracted text or Markdown. Without a title from the reader, the first line stands in for one. */
export function readText(text: string, title?: string): Page {
  const page = blankPage(title);
  const rows = text.slice(0, MAX_LENGTH).split("\n");
  for (const [index, row] of rows.entries()) {
    if (isRead(page)) break;
    if (row.length < 2 && !/[\p{L}\d]/u.test(row)) continue;
    const marked = row.includes("](") ? row.replace(IMAGE, "") : row;
    const plain = marked
      .replace(LINK, "$1")
      .replace(/^[\s#>*+=-]+|\*\*|\\(?=\W)/g, "")
      .trim();
    const underlined = /^={3,}\s*$/.test(rows[index + 1] ?? "");
    const level = underlined ? 1 : (/^\s{0,3}(#{1,6}) /.exec(row)?.[1]?.length ?? 0);
    const linked = row.includes("](") && marked.replace(LINK, "").replace(/[\s*|·•-]/g, "").length < plain.length * 0.4;
    addBlock(page, { text: plain, level, linked });
    if (!page.title && !linked && page.text.length <= plain.length + 1) page.title = page.text.slice(0, 200).trim();
  }
  return page;
}
