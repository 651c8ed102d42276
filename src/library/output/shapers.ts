import { sentencesOf } from "../../core/index.ts";
import { runCallback, wrongReturn } from "./callback.ts";
import { find, type Pattern } from "./find.ts";
import { plainText } from "./plain-text.ts";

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

export async function shape(text: string, shaper: Shaper, name: string): Promise<string> {
  if (shaper === "plain-text") return plainText(text);
  if (typeof shaper !== "function") {
    return "maxLength" in shaper ? shorten(text, shaper.maxLength) : dropSentences(text, shaper.dropSentences);
  }
  const shaped = await runCallback(name, shaper, text);
  if (typeof shaped !== "string") throw wrongReturn(name, shaped, "a string");
  return shaped;
}

function dropSentences(text: string, pattern: Pattern): string {
  let kept = "";
  let hasDropped = false;
  for (const sentence of sentencesOf(text)) {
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
  for (const sentence of sentencesOf(text)) {
    if (seen.length + sentence.trimEnd().length > maxLength) break;
    seen += sentence;
    // A lead-in is nothing without what it leads to.
    if (!sentence.trimEnd().endsWith(":")) kept = seen;
  }
  return kept.trimEnd();
}
