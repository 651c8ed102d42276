import { diffWords } from "diff";
import { countOf, patternOf } from "../select/words.ts";
import type { Job } from "./job.ts";

const MARKUP = /<\/?[a-z!][^<>]*>|&#?\w+;|\*\*|`|\]\(|^#{1,6} |\{\{|\{%/gi;
/** Controls, broken characters, and the marks that make text show in another order than it has. */
const HIDDEN = /[\p{Cc}\p{Cs}\uFFFD\u200B\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu;
const FIGURE = /\d+(?:[.,:]\d+)*/g;
/** Room for "a" to become "an", or for a verb to agree. */
const SPARE_WORDS = 2;

type Rules = Pick<Job, "agree" | "wordings" | "isSubstitution">;

/** What is wrong with a model's new text, if anything, as the end of a sentence. `sources` are what it replaces. */
export function problemWith(text: string, sources: string[], instruction: string, rules: Rules): string | undefined {
  const given = [instruction, ...sources].join("\n");
  const brings = (pattern: RegExp): boolean => (text.match(pattern) ?? []).some((found) => !given.includes(found));
  const longest = Math.max(...sources.map(({ length }) => length));
  if (text === "") return "a line was empty";
  if (text.length > 2 * longest + instruction.length + 100) return "a line was far too long";
  if (brings(MARKUP)) return "a line had markup in it";
  if (brings(HIDDEN)) return "a line had hidden characters in it";
  if (rules.agree) return brings(FIGURE) ? "it had a figure that none of the versions has" : undefined;

  const [before = ""] = sources;
  for (const [phrase, wording] of rules.wordings) {
    const isReplaced = countOf(phrase, text) < countOf(phrase, before);
    if (wording !== null && isReplaced && countOf(wording, text) === 0) return "a line did not use the decided wording";
    if (!rules.isSubstitution || wording === null || countOf(phrase, before) === 0) continue;
    const expected = before.replace(patternOf(phrase), () => wording);
    if (wordsChanged(expected, text) > SPARE_WORDS) return "a line had other changes than the one requested";
    // Whether "news" is the plural of "new" is left to the model.
    if (patternOf(phrase, false).test(text) && countOf(phrase, wording) === 0)
      return "a line still had the old wording";
    if (figuresIn(text) !== figuresIn(expected)) return "a line had another figure changed";
  }
  return undefined;
}

/** What `phrase` became, when that is all that changed. */
export function wordingIn(before: string, after: string, phrase: string): string | undefined {
  const [opening = "", ending, ...more] = before.split(patternOf(phrase));
  if (ending === undefined || more.length > 0 || !after.startsWith(opening) || !after.endsWith(ending))
    return undefined;
  const wording = after.slice(opening.length, after.length - ending.length);
  return before === after || !/\S/.test(wording) ? undefined : wording;
}

function figuresIn(text: string): string {
  return text.match(FIGURE)?.join(" ") ?? "";
}

function wordsChanged(before: string, after: string): number {
  const runs = diffWords(before, after, { ignoreCase: true });
  const count = (side: "added" | "removed"): number => runs.reduce((sum, run) => sum + (run[side] ? run.count : 0), 0);
  return Math.max(count("added"), count("removed"));
}
