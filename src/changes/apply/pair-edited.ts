import { WORD } from "../select/words.ts";
import type { Passage } from "../target.ts";

/** The passages of two versions of a document, between two that have stayed. */
export interface Gap {
  old: Passage[];
  now: Passage[];
}

interface Wording {
  passage: Passage;
  /** Those that no partner accounts for yet. */
  words: Set<string>;
  isPaired: boolean;
}

/** How many passages to each side are compared with one that was edited. */
const REACH = 20;
/** Added to a likeness of 0 to 1, for standing in the very place of the old passage. */
const IN_PLACE = 0.05;

/** Which old passage was edited into which new one, the most alike first. `all` are the passages of both versions. */
export function pairEdited(gaps: Gap[], all: Passage[]): [Passage, Passage][] {
  const counts = new Map<string, number>();
  for (const word of all.flatMap((passage) => [...wordsOf(passage)])) counts.set(word, (counts.get(word) ?? 0) + 1);
  const rarityOf = (word: string): number => 1 / Math.max(2, counts.get(word) ?? 0);
  // In a timetable, it is the rare words that tell one line from the next.
  const weightOf = (words: Iterable<string>): number => [...words].reduce((sum, word) => sum + rarityOf(word), 0);
  const likenessOf = (was: Wording, is: Wording): number =>
    (2 * weightOf(sharedBy(was, is))) / (weightOf(was.words) + weightOf(is.words) || 1);

  const worded = gaps.map(({ old, now }) => ({ old: old.map(wordingOf), now: now.map(wordingOf) }));
  const nearby = worded.flatMap(({ old, now }) =>
    couplesOf(old, now).map(({ was, is, isInPlace }) => ({
      was,
      is,
      score: likenessOf(was, is) + (isInPlace ? IN_PLACE : 0),
    })),
  );
  // One that was moved as well must have kept half its words, and a word that no other passage has.
  const [allOld, allNow] = [worded.flatMap(({ old }) => old), worded.flatMap(({ now }) => now)];
  const moved = couplesOf(allOld, allNow).flatMap(({ was, is }) => {
    const shared = sharedBy(was, is);
    const isSame = 2 * shared.length >= was.words.size && shared.some((word) => counts.get(word) === 2);
    return isSame ? { was, is, score: likenessOf(was, is) } : [];
  });

  const pairs: [Passage, Passage][] = [];
  for (const { was, is } of [...nearby, ...moved].filter(({ score }) => score > 0).sort((a, b) => b.score - a.score)) {
    if (was.isPaired && is.isPaired) continue;
    const shared = sharedBy(was, is);
    // A passage that was divided or joined has a second partner, for the words that the first lacks.
    if ((was.isPaired || is.isPaired) && 2 * shared.length <= (was.isPaired ? is : was).words.size) continue;
    for (const each of [was, is]) {
      each.isPaired = true;
      for (const word of shared) each.words.delete(word);
    }
    pairs.push([was.passage, is.passage]);
  }
  return pairs;
}

function couplesOf(old: Wording[], now: Wording[]): { was: Wording; is: Wording; isInPlace: boolean }[] {
  return old.flatMap((was, index) => {
    const middle = Math.floor((index * now.length) / old.length);
    const near = now.slice(Math.max(0, middle - REACH), middle + REACH);
    return near.map((is) => ({ was, is, isInPlace: old.length === now.length && is === now[index] }));
  });
}

function wordsOf({ text }: Passage): Set<string> {
  const words = text.toLowerCase().match(WORD) ?? [];
  return new Set(words.filter((word) => /[\p{L}\p{N}]/u.test(word)));
}

function wordingOf(passage: Passage): Wording {
  return { passage, words: wordsOf(passage), isPaired: false };
}

function sharedBy(was: Wording, is: Wording): string[] {
  return [...was.words].filter((word) => is.words.has(word));
}
