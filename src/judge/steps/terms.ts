const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{2}|[\p{L}\p{M}\p{N}]{1,40}/gu;
const FILLER = new Set(
  `the and for with from that this you your have has been are was what how please about into can not all any its
   http https www com org net html api true false null`.split(/\s+/),
);
/** What a text is about shows in its opening. */
const OPENING = 20_000;

/** The words that carry the subject of a text or a name, in a form that singular and plural share. */
export function termsOf(text: string): Set<string> {
  const spaced = text
    .slice(0, OPENING)
    .replace(
      /(?<=[a-z])(?=[A-Z][a-z])|(?<=[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])(?=\w)|(?<=\w)(?=[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])/gu,
      " ",
    );
  const words = spaced.toLowerCase().match(WORD) ?? [];
  return new Set(
    words
      .filter((word) => !FILLER.has(word) && !/^[a-z]{1,2}$/.test(word))
      .map((word) => word.replace(/(?<=...)s$/, "")),
  );
}

export function overlaps(some: Iterable<string>, others: ReadonlySet<string>): boolean {
  for (const term of some) if (others.has(term)) return true;
  return false;
}

/** "remind" and "reminder", or "fix" and "fixed". */
export function sharesStem(term: string, others: Iterable<string>): boolean {
  const grows = (stem: string, word: string): boolean => word.startsWith(stem) && word.length - stem.length <= 3;
  for (const other of others) if (grows(term, other) || grows(other, term)) return true;
  return false;
}
