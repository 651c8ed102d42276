import { keyWordsOf } from "./words.ts";

/** What code can tell from a request in plain English. */
export interface Instruction {
  /** Quoted text to look for, each with the quoted text that is to replace it, if there is one. */
  phrases: [phrase: string, wording: string | null][];
  /** It asks to replace one phrase with another, and for nothing else. */
  isSubstitution: boolean;
  keyWords: string[];
  agree: boolean;
  /** It says that all text is meant. */
  isEverywhere: boolean;
  /** The 3 of "these three pages". */
  pageCount?: number;
}

export const QUOTED = /"([^"]*)"|“([^”]*)”|(?<![\p{L}\p{N}])['‘](.+?)['’](?![\p{L}\p{N}])/gu;
/** What stands before a quotation that is new text. */
const BRINGS_NEW =
  /(?:\b(?:to|with|into|by|as|be|says?|reads?|write|use|add|append|insert)|->|→|=>)[\s:]*$|\b(?:should|must|now) \w+ $/i;
const REPLACES = /^\s*(?:to|with|into|by|(?:to|should|must) (?:be|say|read)|->|→|=>)[\s:]*$/i;
const INSTEAD = /^\s*,?\s*(?:instead of|in place of|rather than|not)\s*$/i;
const DESCRIBES = /\b(?:that|which|it|currently)\s+(?:says?|reads?)\s*$/i;
const PLAIN_SUBSTITUTION =
  /^(?:\b(?:please|change|replace|rename|swap|to|with|into|by|everywhere|on|in|all|every|the|site|pages?)\b|[^\p{L}\p{N}])*$/iu;
const AGREE =
  /\b(?:(?:reads?|says?|be|are|is|worded|sounds?) (?:exactly )?(?:the same|alike)|the same (?:on|in|across|everywhere|wording|text)|identical(?:ly)?|consistent(?:ly)?|unify|harmoni[sz]e|standardi[sz]e|make\b.*\b(?:agree|match|the same|(?:read|say) +(?:on|in|across|everywhere)))\b/i;
/** The subject of a request comes before what it is to become. */
const CLAUSE_END =
  /[:;]|[,.!?]\s|\b(?:to|into|with|so|should|must|reads?|says?|same|identical|consistent|agree|is now|are now|using|more|less)\b/i;
const COUNTS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

export function readInstruction(instruction: string): Instruction {
  const phrases: Instruction["phrases"] = [];
  let position = 0;
  let previous: { text: string; isNew: boolean } | undefined;
  for (const quotation of instruction.matchAll(QUOTED)) {
    const text = quotation[0].slice(1, -1).trim();
    const lead = instruction.slice(position, quotation.index);
    position = quotation.index + quotation[0].length;
    const isNew = BRINGS_NEW.test(lead) && !DESCRIBES.test(lead);
    const last = phrases.at(-1);
    if (last && previous?.isNew === false && REPLACES.test(lead)) last[1] = text || null;
    else if (text && !isNew) phrases.push([text, previous?.isNew && INSTEAD.test(lead) ? previous.text : null]);
    previous = { text, isNew };
  }

  const words = instruction.replace(QUOTED, " ");
  const clauses = words.split(CLAUSE_END).map(keyWordsOf);
  const [, count = ""] = /\b(\w+) (?:pages|files|documents)\b/i.exec(words) ?? [];
  const pageCount = COUNTS.includes(count.toLowerCase()) ? COUNTS.indexOf(count.toLowerCase()) + 2 : Number(count);
  return {
    phrases,
    isSubstitution: phrases.length === 1 && phrases[0]?.[1] !== null && PLAIN_SUBSTITUTION.test(words),
    keyWords: clauses.find((clause) => clause.length > 0)?.filter((word) => word !== count) ?? [],
    agree: AGREE.test(words),
    isEverywhere:
      /\b(?:everywhere|everything|(?:all|every|each)(?: the)? (?:page|file|document)s?|(?:web)?site)\b/i.test(words),
    pageCount: pageCount || undefined,
  };
}
