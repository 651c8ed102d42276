import { sentencesOf } from "../../core/index.ts";

const TAIL_LETTERS = 24;

/** As a reader sees it: look-alike forms are unified, and invisible characters are gone. */
export function visible(text: string): string {
  return text.normalize("NFKC").replace(/\p{Default_Ignorable_Code_Point}/gu, "");
}

/** Only the letters and digits, in lower case: what is left whatever the formatting. */
export function lettersOf(text: string): string {
  return visible(text)
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, "");
}

/**
 * Whether `shaped` ends a sentence where `original` went on. "Take two" is not a shorter "Take two only if a doctor
 * says so". Where words were rewritten, there is only the number of sentences to go by.
 */
export function gainsBoundary(original: string, shaped: string): boolean {
  const worded = (text: string): string[] => Array.from(sentencesOf(text), lettersOf).filter(Boolean);
  const [before, after] = [worded(original), worded(shaped)];
  const unbroken = before.join("");
  const ends = new Set<number>();
  let offset = 0;
  for (const { length } of before) {
    offset += length;
    ends.add(offset);
  }

  const endsMidSentence = (sentence: string): boolean => {
    const tail = sentence.slice(-TAIL_LETTERS);
    let at = unbroken.indexOf(tail);
    const isRewritten = at < 0;
    while (at >= 0 && !ends.has(at + tail.length)) at = unbroken.indexOf(tail, at + 1);
    return !isRewritten && at < 0;
  };
  const kept = new Set(before);
  return after.length > before.length || after.some((sentence) => !kept.has(sentence) && endsMidSentence(sentence));
}
