import { isBlank, matchFrom, sentencesOf } from "../../core/index.ts";
import { plain } from "../lexicon.ts";

/** A sentence, a line, or the part of one before or after a "but". */
export interface Clause {
  text: string;
  start: number;
  end: number;
  plain: string;
  /** In a code block or a block quotation: shown to the reader, not said to them. */
  shown: boolean;
  /** For an item of a list, the clause that introduces the list. */
  lead?: Clause;
}

interface Span {
  start: number;
  end: number;
  opensLine: boolean;
}

const LONGEST = 600;
const CONTRAST = "but|however|pero|mais|aber|mas|ma|però|maar|но|однако|ale|ama|ancak|लेकिन|و?لكن";
/** The literal \n ends a line too, because agents print their answer inside JSON. */
const LINE_END = /(\n|\\n)/;
/** A clause ends after each match. */
const CONTRAST_BREAK = new RegExp(` (?=(?:${CONTRAST}) )|，(?=但|不过)|が、|지만 `, "g");
const LIST_ITEM = /^(?:[-*•+]\s|\d{1,2}[.)、]|\|)/;
const FENCE = /^(?:```|~~~)(?!json\b)/;

export function clausesOf(text: string): Clause[] {
  const clauses: Clause[] = [];
  let fenced = false;
  let line = { quoted: false, item: false };
  let lead: Clause | undefined;
  for (const { start, end, opensLine } of spans(text)) {
    const piece = text.slice(start, end);
    if (opensLine) line = { quoted: piece.startsWith(">"), item: LIST_ITEM.test(piece) };
    if (FENCE.test(piece)) fenced = !fenced;
    const clause: Clause = { text: piece, start, end, plain: plain(piece), shown: fenced || line.quoted };
    if (line.item) clause.lead = lead;
    else lead = clause;
    clauses.push(clause);
  }
  return clauses;
}

export function isQuestion(clause: Clause): boolean {
  return /[?？؟]["'”*)}\s]{0,4}$/.test(clause.text);
}

function spans(text: string): Span[] {
  const found: Span[] = [];
  let at = 0;
  for (const line of text.split(LINE_END)) {
    let opensLine = true;
    for (const part of partsOf(line)) {
      const start = at + part.length - part.trimStart().length;
      at += part.length;
      if (isBlank(part) || LINE_END.test(part)) continue;
      found.push({ start, end: start + part.trim().length, opensLine });
      opensLine = false;
    }
  }
  return found;
}

/** Together they are the whole line. */
function* partsOf(line: string): Generator<string> {
  for (const sentence of sentencesOf(line)) {
    for (let start = 0; start < sentence.length; ) {
      const end = matchFrom(sentence, CONTRAST_BREAK, start) ? CONTRAST_BREAK.lastIndex : sentence.length;
      for (let at = start; at < end; at += LONGEST) yield sentence.slice(at, Math.min(end, at + LONGEST));
      start = end;
    }
  }
}
