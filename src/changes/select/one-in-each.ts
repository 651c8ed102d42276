import { clip, endsSentence } from "../../core/index.ts";
import type { Passage } from "../target.ts";
import type { DocumentPassages } from "./selection.ts";

/** A link, a menu item or a heading is this short, and names a subject without saying anything about it. */
const LABEL_WORDS = 4;

/**
 * Of the passages that match, the one in each document that is to agree with the others, or else a question. All of
 * them are overwritten with one text, so a heading, a footer or a passing mention must not be among them.
 */
export function oneInEach(
  matching: DocumentPassages[],
  read: DocumentPassages[],
  hits: (text: string) => number,
  areNamed: boolean,
): DocumentPassages[] | string {
  // A footer stands under whatever heading comes last, so it shows by standing under other headings too.
  const all = read.flatMap(({ passages }) => passages);
  const offTopic = new Set(all.filter(({ heading = "" }) => hits(heading) === 0).map(({ text }) => text));
  const isBoilerplate = ({ text }: Passage): boolean => offTopic.has(text) && hits(text) === 0;
  // Having the whole subject counts most, then having it in the heading, then in the text.
  const rank = ({ text, heading = "" }: Passage): number =>
    1e6 * hits(`${heading} ${text}`) + 1e3 * hits(heading) + hits(text);

  const candidates = matching.flatMap((found) => {
    const passages = found.passages.filter((each) => !isLabel(each) && !isBoilerplate(each));
    const best = passages.reduce((most, each) => Math.max(most, rank(each)), 0);
    return passages.length > 0 ? [{ ...found, passages: passages.filter((each) => rank(each) === best) }] : [];
  });
  const coverage = ({ passages: [first] }: DocumentPassages): number => hits(`${first?.heading ?? ""} ${first?.text}`);
  const fullest = candidates.reduce((most, each) => Math.max(most, coverage(each)), 0);
  const chosen = areNamed ? candidates : candidates.filter((each) => coverage(each) === fullest);
  if (chosen.length < 2) return "Fewer than two documents have such a text. Which texts are to read the same?";

  for (const { document, passages } of chosen) {
    const texts = [...new Set(passages.map(({ text }) => `“${clip(text, 60)}”`))];
    if (texts.length > 1) {
      return `Several passages in ${document} could be meant: ${texts.slice(0, 3).join(", ")}. Which one? Quote a few words of it on each page.`;
    }
    const neighbours = read.find((each) => each.document === document)?.passages ?? [];
    if (passages.some((passage) => isFragment(passage, neighbours))) {
      return `In ${document}, ${texts[0]} is only part of a sentence, which markup or protected text divides. Which words should change there? Quote them.`;
    }
  }
  return chosen;
}

function isLabel({ text }: Passage): boolean {
  return !endsSentence(text) && !/\d/.test(text) && text.split(/\s+/).length <= LABEL_WORDS;
}

function isFragment(passage: Passage, all: Passage[]): boolean {
  const next = all[all.indexOf(passage) + 1]?.text ?? "";
  return /^[\p{Ll},.;]/u.test(passage.text) || (!endsSentence(passage.text) && /^[\p{Ll}\p{N},.;]/u.test(next));
}
