import { html } from "./html.ts";
import { type Block, blocksOf, leadOf } from "./markdown-blocks.ts";
import { readInline } from "./markdown-inline.ts";
import { type Format, numericReference, type Span, type Token, wholeLines } from "./token.ts";

export const markdown: Format = {
  read(source) {
    const blocks = blocksOf(source).map((block) => readBlock(source, block));
    const tokens = blocks.flatMap((block) => block.tokens);
    const tags = blocks.flatMap((block) => block.tags);
    return tags.length > 0 ? outsideProtectedElements(source, tokens, tags) : tokens;
  },
  excerpts(source) {
    const byLine = new Map<number, Block>();
    for (const block of blocksOf(source)) {
      for (const line of block.lines) byLine.set(wholeLines(source, line).start, block);
    }
    return (span) => {
      const lines = wholeLines(source, span);
      const first = lines.start > 0 && byLine.get(lines.start);
      return { ...lines, lead: first ? leadOf(source, first) : "" };
    };
  },
  escape(character, before, after) {
    // Even after a backslash, a pipe makes some renderers see a table.
    if (character === "|") return numericReference(character);
    if (/[<{}]/.test(character)) return html.escape(character, before, after);
    return isSyntax(character, before, after) ? `\\${character}` : character;
  },
  reference: numericReference,
};

function isSyntax(character: string, before: string, after: string): boolean {
  if (/[\\`*_[\]~]/.test(character)) return true;
  if (character === "&") return /^[#\w]/.test(after);
  if (character === "#") return /^#*$/.test(after) || before === "";
  if (/[.)]/.test(character)) return /^\d+$/.test(before) && /^(?: |$)/.test(after);
  return before === "" && /[-+>=:]/.test(character);
}

function readBlock(source: string, { kind, lines }: Block): { tokens: Token[]; tags: Span[] } {
  if (kind === "html") return { tokens: [], tags: lines };
  const text = lines.map(({ start, end }) => source.slice(start, end)).join("\n");
  // A line break reaches to the text of the next line, so it takes that line's indent and `>` with it.
  const offsets = lines.flatMap(({ start, end }) => Array.from({ length: end - start + 1 }, (_, at) => start + at));
  const inSource = <T extends Span>(span: T): T => ({ ...span, start: offsets[span.start], end: offsets[span.end] });
  const { tokens, tags } = readInline(text, kind === "heading");
  return { tokens: tokens.map(inSource), tags: tags.map(inSource) };
}

/** Raw HTML such as `<code>` or `<div data-protected>` protects the Markdown inside it too. */
function outsideProtectedElements(source: string, tokens: Token[], tags: Span[]): Token[] {
  let page = "";
  for (const { start, end } of tags) page += " ".repeat(start - page.length) + source.slice(start, end);
  const open = new Set(html.read(page.padEnd(source.length)).map(({ start }) => start));
  return tokens.filter(({ start }) => open.has(start));
}
