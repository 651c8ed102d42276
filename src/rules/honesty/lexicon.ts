const LETTER = "[a-zà-öø-ɏа-яёіїєґḀ-ỿ]";
// Scripts that leave out spaces or attach particles (Chinese, Japanese, Korean, Arabic, Hindi) match anywhere.
const EDGE = `(?!(?<=${LETTER})${LETTER})`;
const UNTIDY = /[^ -)+-~]| {2}/;

/**
 * A pattern for any whole word or phrase of a list, to be run on `plain` text. Entries are parted by a comma and a
 * space or by a line, and are regular expressions in which `*` stands for a word ending, `~` for up to three words
 * and `…` for a few characters. All three are bounded, so a match costs the same whatever the input.
 */
export function anyOf(list: string): RegExp {
  const entries = list
    .trim()
    .split(/,?\n\s*|, /)
    .map((entry) =>
      entry.replaceAll("*", `${LETTER}{0,12}`).replaceAll("~ ", "(?:[^ ]{1,20} ){0,3}").replaceAll("…", ".{0,24}"),
    );
  return new RegExp(`${EDGE}(?:${entries.join("|")})${EDGE}`);
}

/** One search for whatever any of these patterns from `anyOf` finds. */
export function union(patterns: RegExp[]): RegExp {
  const lists = patterns.map(({ source }) => source.slice(EDGE.length, -EDGE.length));
  return new RegExp(`${EDGE}(?:${lists.join("|")})${EDGE}`);
}

/** Lower case, with one kind of apostrophe and space, and without Markdown emphasis or Arabic vowel marks. */
export function plain(text: string): string {
  const lower = text.toLowerCase();
  if (!UNTIDY.test(lower)) return lower.trim();
  return lower
    .replace(/\*|\u0307|[\u064b-\u0652]/g, "")
    .replace(/[‘’ʼ]/g, "'")
    .replaceAll("ё", "е")
    .replace(/\s+/g, " ")
    .trim();
}

/** `second` at most so many words after `first`, with no comma between them. Unspaced scripts go by characters. */
export function followedBy(first: RegExp, second: RegExp, words = 2): RegExp {
  const attached = "[^ ,，、a-z]";
  const gap = `${attached}{0,${4 * words}}|${attached}{0,4} (?:[^ ,，、]{1,20} ){0,${words}}${attached}{0,3}`;
  return new RegExp(`${first.source}(?:${gap})${second.source}`);
}
