const FENCE = /^\s*(?:```|~~~)/;
/** A rule, the underline of a heading, or the line under a table's head. */
const RULE = /^(?=.*[-=*_].*)[\s|:=*_-]{3,}$/;
const ITEM = /^\s*(?:[-*+•]|\d{1,3}[.)])\s+/;
const HEADING_OR_QUOTE = /^ {0,3}(?:>+(?: |$))*(?:#{1,6} +)?/;
const ROW = /^\s*\|(.*)\|\s*$/;
const PUNCTUATED = /[.!?…:;,。！？]["'”’)]?$/;

const CODE_OR_URL = /(`[^`]+`|https?:\/\/[^\s)*]*[^\s)*_~])/;
const LINK = /!?\[([^[\]]*)\]\(([^\s()]+)\)/g;
const EMPHASIS = /(?<![\p{L}\p{N}\\*_])(\*{1,3}|_{1,3}|~~)(?![\s*_])(.{1,1000}?)(?<![\s\\])\1(?![\p{L}\p{N}])/gu;
const ESCAPE = /\\([\\`*_#[\]()>|~.!+-])/g;

/** Markdown as plain text. Every word and URL stays, and no full stop is added. A list becomes one line. */
export function plainText(markdown: string): string {
  const lines: string[] = [];
  let isFenced = false;
  let isInList = false;
  for (const line of markdown.split(/\r?\n/)) {
    if (FENCE.test(line)) isFenced = !isFenced;
    else if (isFenced) lines.push(line);
    else if (!RULE.test(line)) {
      const bare = line.replace(HEADING_OR_QUOTE, "");
      const isItem = ITEM.test(bare);
      const text = inline(cellsOf(bare.replace(ITEM, ""))).trim();
      const last = lines.findLastIndex((each) => each !== "");
      const previous = lines[last] ?? "";
      if (isItem && (isInList || previous.endsWith(":"))) {
        lines.splice(last, Infinity, `${previous}${PUNCTUATED.test(previous.slice(-2)) ? " " : "; "}${text}`);
      } else if (text !== "" || lines.at(-1) !== "") lines.push(text);
      if (text !== "") isInList = isItem;
      continue;
    }
    isInList = false;
  }
  return lines.join("\n").trim();
}

function cellsOf(line: string): string {
  const cells = ROW.exec(line)?.[1]?.split(/(?<!\\)\|/);
  return cells?.map((cell) => cell.trim()).join(", ") ?? line;
}

/** Code and URLs are set aside while the marks go, since their stars and underscores are no marks. */
function inline(line: string): string {
  const pieces = line.replaceAll("\0", "").split(CODE_OR_URL);
  const literals = pieces.filter((_, index) => index % 2 === 1);
  return pieces
    .map((piece, index) => (index % 2 === 1 ? "\0" : piece))
    .join("")
    .replace(LINK, "$1 ($2)")
    .replace(EMPHASIS, "$2")
    .replace(EMPHASIS, "$2")
    .replace(ESCAPE, "$1")
    .replaceAll("\0", () => literals.shift()?.replace(/^`|`$/g, "") ?? "");
}
