import { diffArrays } from "diff";
import { type Atom, isInk, textOf } from "./atom.ts";

/** An atom that stays, or a new character. */
export type Piece = Atom | string;

/** Puts `insert` in place of the old text from `from` up to `to`. */
interface Hunk {
  from: number;
  to: number;
  insert: string;
}

/** Chinese and Japanese have no spaces between their words. */
const WORD = /(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}\p{M}])+|\S/gu;
const MOST_EDITS = 1000;

/** Makes `atoms` read as `text`. Words that stay keep their atoms, and marks stay around the words that they were on. */
export function reword(atoms: Atom[], text: string): Piece[] {
  const parts: Piece[][] = [];
  let [next, at] = [0, 0];
  /** The next atoms, up to `end` in the old text. */
  function take(end: number, withUnseen: boolean): Atom[] {
    const first = next;
    for (let atom = atoms[next]; atom; atom = atoms[++next]) {
      if (at >= end && (textOf(atom) !== "" || (!withUnseen && atom.kind !== "character"))) break;
      at += textOf(atom).length;
    }
    return atoms.slice(first, next);
  }
  for (const { from, to, insert } of hunksOf(atoms.map(textOf).join(""), text)) {
    parts.push(take(from, false), replaced(take(to, true), insert));
  }
  return withSpacesOutsideMarks(withoutEmptyDelimiters([...parts.flat(), ...atoms.slice(next)]));
}

/** Words are matched in any case. Spaces are left out, or they would be matched in preference to words. */
function hunksOf(before: string, after: string): Hunk[] {
  const [old, fresh] = [[...before.matchAll(WORD)], [...after.matchAll(WORD)]];
  const wordsOf = (matches: RegExpExecArray[]): string[] => matches.map(([word]) => word.toLowerCase());
  const changes = diffArrays(wordsOf(old), wordsOf(fresh), { maxEditLength: MOST_EDITS }) ?? [];
  const hunks: Hunk[] = [];
  let [oldIndex, freshIndex, from, insertFrom] = [0, 0, 0, 0];

  function compareUpTo(to: number, insertTo: number): void {
    let insert = after.slice(insertFrom, insertTo);
    if (insert === before.slice(from, to)) return;
    const keepsFirst = from < to && before[from] === " " && insert.startsWith(" ");
    if (keepsFirst) [from, insert] = [from + 1, insert.slice(1)];
    const keepsLast = from < to && before[to - 1] === " " && insert.endsWith(" ");
    hunks.push(keepsLast ? { from, to: to - 1, insert: insert.slice(0, -1) } : { from, to, insert });
  }

  for (const { added, removed, count } of changes) {
    for (let step = 0; step < count; step++) {
      const was = added ? undefined : old[oldIndex++];
      const is = removed ? undefined : fresh[freshIndex++];
      if (!was || !is) continue;
      compareUpTo(was.index, is.index);
      [from, insertFrom] = [was.index + was[0].length, is.index + is[0].length];
      if (was[0] !== is[0]) hunks.push({ from: was.index, to: from, insert: is[0] });
    }
  }
  compareUpTo(before.length, after.length);
  return hunks;
}

/** Only the marks are left. New words go where the fewest marks were around the old ones, so no link or stress grows. */
function replaced(atoms: Atom[], insert: string): Piece[] {
  const marks: Piece[] = [];
  const replacesWords = atoms.some(isInk);
  let depth = 0;
  let best = { depth: replacesWords ? Infinity : 0, index: 0 };
  for (const atom of atoms) {
    if (atom.kind !== "character") {
      marks.push(atom);
      depth += atom.kind === "open" ? 1 : -1;
    }
    if (depth < best.depth && (isInk(atom) || !replacesWords)) best = { depth, index: marks.length };
  }
  return [...marks.slice(0, best.index), ...insert, ...marks.slice(best.index)];
}

function withoutEmptyDelimiters(pieces: Piece[]): Piece[] {
  const kept: Piece[] = [];
  for (const piece of pieces) {
    const opener = isMark(piece, "close") ? kept.findLastIndex((each) => !isSpace(each)) : -1;
    const before = kept[opener];
    if (before && isMark(before, "open") && before.role === "delimiter") kept.splice(opener, 1);
    else kept.push(piece);
  }
  return kept;
}

/** A space that has come to lie just inside a mark would be underlined, or would turn `**` into text. */
function withSpacesOutsideMarks(pieces: Piece[]): Piece[] {
  const wereTogether = (a: Piece, b: Piece): boolean =>
    typeof a !== "string" && typeof b !== "string" && a.end === b.start;
  const isInside = (a: Piece, b: Piece): boolean =>
    ((isMark(a, "open") && isSpace(b)) || (isSpace(a) && isMark(b, "close"))) && !wereTogether(a, b);
  const sorted: Piece[] = [];
  for (const piece of pieces) {
    let index = sorted.length;
    for (let last = sorted.at(-1); last && isInside(last, piece); last = sorted[index - 1]) index--;
    sorted.splice(index, 0, piece);
  }
  return sorted;
}

function isMark(piece: Piece, kind: "open" | "close"): piece is Exclude<Atom, { kind: "character" }> {
  return typeof piece !== "string" && piece.kind === kind;
}

function isSpace(piece: Piece): boolean {
  return typeof piece === "string" ? piece === " " : piece.kind === "character" && !isInk(piece);
}
