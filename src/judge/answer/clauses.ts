import { matchFrom } from "../../core/index.ts";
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
// The literal \n ends a line too, because agents print their answer inside JSON.
// A clause ends after each match. No alternative starts by looking back, which would be far slower.
const BREAK = new RegExp(
  `\\n|\\\\n|[.!?][ \\t](?<=[^\\d\\s]..|\\d\\d..)(?<!\\b(?:e\\.g|i\\.e|vs|Mr|Ms|Dr)..)|[؟।][ \\t]| (?=(?:${CONTRAST}) )|[。！？]|，(?=但|不过)|が、|지만 `,
  "g",
);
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
  let opensLine = true;
  for (let from = 0; from < text.length; ) {
    const separator = matchFrom(text, BREAK, from)?.[0];
    const next = separator ? BREAK.lastIndex : text.length;
    const endsLine = separator === "\n" || separator === "\\n";
    const end = endsLine ? next - separator.length : next;
    for (let start = from; start < end; start += LONGEST) {
      const piece = text.slice(start, Math.min(end, start + LONGEST)).trimEnd();
      const length = piece.trimStart().length;
      if (length === 0) continue;
      found.push({ start: start + piece.length - length, end: start + piece.length, opensLine });
      opensLine = false;
    }
    from = next;
    opensLine ||= endsLine;
  }
  return found;
}
