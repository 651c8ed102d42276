import { character, type Format, linesOf, literals, type Token, wholeLines } from "./token.ts";

const BULLET = /^\s*(?:[-*•>]|\d{1,3}[.)])\s+/;
const WORDLESS = /^[^\p{L}\p{N}]*$/u;

/** The lines of a paragraph are one passage. A bullet begins another, and tabs part columns. */
export const text: Format = {
  read(source) {
    const tokens: Token[][] = [];
    let previousEnd: number | undefined;
    for (const { start, end } of linesOf(source)) {
      const line = source.slice(start, end);
      if (WORDLESS.test(line)) {
        previousEnd = undefined;
        continue;
      }
      const bullet = BULLET.exec(line)?.[0].length;
      const first = start + (bullet ?? line.search(/\S/));
      if (previousEnd !== undefined && !bullet) tokens.push([character(previousEnd, first, " ", false)]);
      tokens.push(literals(source, { start: first, end }, false).filter((token) => source[token.start] !== "\t"));
      previousEnd = end;
    }
    return tokens.flat();
  },
  excerpts: (source) => (span) => ({ ...wholeLines(source, span), lead: "" }),
  escape: (character) => character,
};
