import { plainText } from "./plain-text.ts";
import { sentencesOf, visible } from "./sentences.ts";

/** A string matches in any case. */
export type Pattern = RegExp | string;

export type Shaper =
  | "plain-text"
  | { dropSentences: Pattern }
  /** In UTF-16 units. Only whole sentences are kept. */
  | { maxLength: number }
  | ((text: string) => string | Promise<string>);

export function nameOfShaper(shaper: Shaper): string {
  if (typeof shaper === "function") return shaper.name || "custom";
  if (typeof shaper === "string") return shaper;
  return "maxLength" in shaper ? "max-length" : "drop-sentences";
}

export async function shape(text: string, shaper: Shaper): Promise<string> {
  if (shaper === "plain-text") return plainText(text);
  if (typeof shaper !== "function") {
    return "maxLength" in shaper ? shorten(text, shaper.maxLength) : dropSentences(text, shaper.dropSentences);
  }
  const shaped = await shaper(text);
  if (typeof shaped !== "string") throw new TypeError("a shaper must return a string");
  return shaped;
}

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

function dropSentences(text: string, pattern: Pattern): string {
  let kept = "";
  let hasDropped = false;
  for (const { text: sentence } of sentencesOf(text)) {
    const isDropped = find(sentence.trim(), pattern) !== undefined;
    const gap = sentence.slice(sentence.trimEnd().length);
    // A line that loses its last sentence must still end.
    if (isDropped && gap.includes("\n") && !kept.endsWith("\n")) kept = kept.trimEnd() + gap;
    if (isDropped) hasDropped = true;
    else kept += sentence;
  }
  return hasDropped ? kept.trim() : text;
}

function shorten(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  let kept = "";
  let seen = "";
  for (const { text: sentence } of sentencesOf(text)) {
    if (seen.length + sentence.trimEnd().length > maxLength) break;
    seen += sentence;
    // A lead-in is nothing without what it leads to.
    if (!sentence.trimEnd().endsWith(":")) kept = seen;
  }
  return kept.trimEnd();
}
