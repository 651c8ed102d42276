import { termsOf } from "../../judge/index.ts";

/** Words that say what to do or where, and not which text is meant. */
const COMMAND_WORDS = termsOf(`
  change make update replace rename rewrite reword rephrase edit fix correct proofread check shorten simplify improve
  set move add remove delete drop put use swap mention say says said read reads sound match agree same identical
  consistent better clearer shorter friendlier nicer wrong old new typo spelling grammar mistake error
  text wording word sentence paragraph section line passage policy note name title heading page site website file document
  every everywhere everything each both these those them they their our there here where wherever which now also just
  only whole entire across between could would will should must need want like hello thanks two three four five six`);

/** A letter or digit of a script that puts spaces between words. */
const LETTER = String.raw`(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}]`;

/** A figure, a word or a sign. In a script without spaces, each character. */
export const WORD = new RegExp(String.raw`\d+(?:[.,:]\d+)+|(?:${LETTER}\p{M}*)+|\S`, "gu");

const PLURAL = String.raw`(?:(?<=\p{L}{3})(?:s|(?<=[sxz]|[cs]h)es))?`;

export function stemsOf(text: string): Set<string> {
  return new Set([...termsOf(text)].map(stemOf));
}

export function keyWordsOf(text: string): string[] {
  return [...new Set([...termsOf(text)].filter((term) => !COMMAND_WORDS.has(term)).map(stemOf))];
}

/** "cancel", "cancelled" and "cancelling" are one word, and so are "policy" and "policies". */
function stemOf(term: string): string {
  return term.replace(/(?<=\p{L}{3})(?:ing|ied|ed|ie|e|y)$/u, "").replace(/(?<=\p{L}{2})(\p{L})\1$/u, "$1");
}

/** Finds a phrase as whole words, by default in the plural too, whatever its case, spacing and quotation marks. */
export function patternOf(phrase: string, orPlural = true): RegExp {
  const body = phrase
    .trim()
    .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
    .replace(/\s+/g, String.raw`\s+`)
    .replace(/['‘’]/g, "['‘’]")
    .replace(/["“”]/g, '["“”]');
  const opening = new RegExp(`^${LETTER}`, "u").test(phrase.trim()) ? `(?<!${LETTER})` : "";
  const ending = new RegExp(`${LETTER}$`, "u").test(phrase.trim()) ? `(?=${orPlural ? PLURAL : ""}(?!${LETTER}))` : "";
  return new RegExp(opening + body + ending, "giu");
}

export function countOf(phrase: string, text: string): number {
  return text.match(patternOf(phrase))?.length ?? 0;
}
