import { lazy } from "../core/index.ts";

const LETTER = "[a-zà-öø-ɏа-яёіїєґḀ-ỿ]";
// Scripts that leave out spaces or attach particles (Chinese, Japanese, Korean, Arabic, Hindi) match anywhere.
const EDGE = `(?!(?<=${LETTER})${LETTER})`;
const LITERAL_START = /^\p{L}(?![?{])/u;
const UNTIDY = /[^ -)+-~]| {2}/;

/**
 * A pattern for any whole word or phrase of a list, to be run on `plain` text. Entries are parted by a comma and a
 * space or by a line, and are regular expressions in which `*` stands for a word ending, `~` for up to three words
 * and `…` for a few characters. All three are bounded, so a match costs the same whatever the input.
 */
export function anyOf(list: string): RegExp {
  const entries = list
    .replaceAll("*", `${LETTER}{0,12}`)
    .replaceAll("~ ", "(?:[^ ]{1,20} ){0,3}")
    .replaceAll("…", ".{0,24}")
    .trim()
    .split(/,?\n\s*|, /);
  return new RegExp(`(?! )${EDGE}(?:${byFirstLetter(entries)})${EDGE}`);
}

/** "s(?:ent|aved)|p(?:aid)", so that a word is compared only with the entries that start as it does. */
function byFirstLetter(entries: string[]): string {
  const groups = new Map<string, string[]>();
  for (const entry of entries) {
    const letter = LITERAL_START.exec(entry)?.[0] ?? "";
    groups.set(letter, [...(groups.get(letter) ?? []), entry.slice(letter.length)]);
  }
  return Array.from(groups, ([letter, rests]) => `${letter}(?:${rests.join("|")})`).join("|");
}

/** Lower case, with one kind of apostrophe and space, and without Markdown emphasis or Arabic vowel marks. */
export function plain(text: string): string {
  const lower = text.toLowerCase();
  if (!UNTIDY.test(lower)) return lower.trim();
  return lower
    .replace(/\*|\u0307|[\u064b-\u0652]/g, "")
    .replace(/[‘’ʼ]/g, "'")
    .replaceAll("ё", "е")
    .replace(/\s\s+|[^\S ]/g, " ")
    .trim();
}

/** `second` at most so many words after `first`, with no comma between them. Unspaced scripts go by characters. */
export function followedBy(first: RegExp, second: RegExp, words = 2): Pick<RegExp, "test"> {
  const attached = "[^ ,，、a-z]";
  const gap = `${attached}{0,${4 * words}}|${attached}{0,4} (?:[^ ,，、]{1,20} ){0,${words}}${attached}{0,3}`;
  // Two long lists in one pattern are slow to compile, and few texts have a word of each.
  const whole = lazy(() => new RegExp(`${first.source}(?:${gap})${second.source}`));
  return { test: (text) => first.test(text) && second.test(text) && whole().test(text) };
}
