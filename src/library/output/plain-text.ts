import { InlineList, itemIn } from "./inline-list.ts";

/** With more backticks after it, the line is inline code. */
const FENCE = /^\s*(?:`{3,}[^`]*$|~~~)/;
/** A rule, the underline of a heading, or the line under a table's head. */
const RULE = /^(?=.*[-=*_].*)[\s|:=*_-]{3,}$/;
const HEADING_OR_QUOTE = /^ {0,3}(?:>+(?: |$))*(?:#{1,6} +)?/;
const ROW = /^\s*\|(.*)\|\s*$/;

/** Code, a URL, a name such as `__init__`, or a glob with stars at both ends. */
const LITERAL = /(`{1,3}[^`]+`{1,3}|https?:\/\/[^\s)*]*[^\s)*_~]|\b__[A-Za-z]\w*__\b|\*\*?\/[^\s*]+\/\*\*?)/;
const LINK = /!?\[([^[\]]*)\]\(([^\s()]+)\)/g;
/** Not the stars and underscores in a name, a path or a formula. */
const EMPHASIS =
  /(?<![\p{L}\p{N}\\*_)\]]|\w[./])(\*{1,3}|_{1,3})(?![\s*_])(.{1,1000}?)(?<![\s\\])\1(?![\p{L}\p{N}]|\.\w|\1)/gu;
const ESCAPE = /\\([\\`*_#[\]()>|~.!+-])/g;

/**
 * Markdown as plain text. Every word, number and URL stays, and no full stop is added. A list becomes one line.
 * Struck-out text keeps its tildes, because without them it would read as true.
 * A CommonMark parser would take the marks in names, globs and formulas for emphasis.
 */
export function plainText(markdown: string): string {
  const lines: string[] = [];
  let isFenced = false;
  let list: InlineList | undefined;
  for (const line of markdown.split(/\r?\n/)) {
    if (FENCE.test(line)) isFenced = !isFenced;
    else if (isFenced) lines.push(line);
    else if (!RULE.test(line)) {
      const bare = line.replace(HEADING_OR_QUOTE, (marks) => (marks.trim() ? "" : marks));
      const item = itemIn(bare, lines.at(-1) === "");
      const text = inline(cellsOf(item?.text ?? bare)).trim();
      if (item && text !== "") {
        const last = lines.findLastIndex((each) => each !== "");
        const leadIn = !list && lines[last]?.endsWith(":") ? `${lines[last]} ` : "";
        if (leadIn || list?.takes(item)) lines.length = last;
        if (!list?.takes(item)) list = new InlineList(item, leadIn);
        lines.push(list.add({ ...item, text }));
      } else if (text !== "" || lines.at(-1) !== "") lines.push(text);
      if (item || text === "") continue;
    }
    list = undefined;
  }
  return lines.join("\n").trim();
}

function cellsOf(line: string): string {
  const cells = ROW.exec(line)?.[1]?.split(/(?<!\\)\|/);
  return cells?.map((cell) => cell.trim()).join(", ") ?? line;
}

/** Literals are set aside while the marks go, since their stars and underscores are no marks. */
function inline(line: string): string {
  const pieces = line.replaceAll("\0", "").split(LITERAL);
  const literals = pieces.filter((_, index) => index % 2 === 1).values();
  return pieces
    .map((piece, index) => (index % 2 === 1 ? "\0" : piece))
    .join("")
    .replace(LINK, "$1 ($2)")
    .replace(EMPHASIS, "$2")
    .replace(EMPHASIS, "$2")
    .replace(ESCAPE, "$1")
    .replaceAll("\0", () => literals.next().value?.replace(/^`+|`+$/g, "") ?? "");
}
