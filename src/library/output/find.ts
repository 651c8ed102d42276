import { visible } from "./boundaries.ts";

/** Fewer words in a row are often a common phrase. */
const LEAK_WORDS = 8;
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}\p{N}])+/gu;

/** A string matches in any case. */
export type Pattern = RegExp | string;

/** Returns the first match, in the text as written or as a reader sees it. */
export function find(text: string, pattern: Pattern): string | undefined {
  if (typeof pattern === "string") {
    const plain = (words: string): string => visible(words).toLowerCase().replace(/\s+/g, " ");
    return plain(text).includes(plain(pattern)) ? pattern : undefined;
  }
  // With the g or y flag, a pattern would go on from wherever it last matched.
  const stateless = new RegExp(pattern, pattern.flags.replace(/[gy]/g, ""));
  return (stateless.exec(text) ?? stateless.exec(visible(text)))?.[0];
}

/** A run of words that both texts have, whatever their case, punctuation and formatting. */
export function leakOf(internal: string, text: string): string | undefined {
  const wordsOf = (words: string): string[] => visible(words).toLowerCase().match(WORD) ?? [];
  const secret = wordsOf(internal);
  const length = Math.min(LEAK_WORDS, secret.length);
  if (length === 0) return find(text, internal);
  const runsOf = (words: string[]): string[] =>
    words.slice(length - 1).map((_, start) => words.slice(start, start + length).join(" "));
  const runs = new Set(runsOf(secret));
  return runsOf(wordsOf(text)).find((run) => runs.has(run));
}
