import { diffArrays } from "diff";
import { isVisible, type Token, textOf } from "./token.ts";

/** A token that stays, or a new character. */
export type NewToken = Token | string;

/** Puts `insert` in place of the old text from `from` up to `to`. */
interface Hunk {
  from: number;
  to: number;
  insert: string;
}

/** Chinese and Japanese have no spaces between their words. */
const WORD = /(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}\p{M}])+|\S/gu;
const MOST_EDITS = 1000;

/** Makes `tokens` read as `text`. Words that stay keep their tokens, and marks stay around the same words. */
export function reword(tokens: Token[], text: string): NewToken[] {
  const parts: NewToken[][] = [];
  let [next, at] = [0, 0];
  /** The next tokens, up to `end` in the old text. */
  function take(end: number, withUnseen: boolean): Token[] {
    const first = next;
    for (let token = tokens[next]; token; token = tokens[++next]) {
      if (at >= end && (textOf(token) !== "" || (!withUnseen && token.kind !== "character"))) break;
      at += textOf(token).length;
    }
    return tokens.slice(first, next);
  }
  for (const { from, to, insert } of hunksOf(tokens.map(textOf).join(""), text)) {
    parts.push(take(from, false), replaced(take(to, true), insert));
  }
  return withSpacesOutsideMarks(withoutEmptyDelimiters([...parts.flat(), ...tokens.slice(next)]));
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

/** Keeps only the marks. New words go where the fewest were around the old ones, so no link or emphasis grows. */
function replaced(tokens: Token[], insert: string): NewToken[] {
  const marks: NewToken[] = [];
  const replacesWords = tokens.some(isVisible);
  let depth = 0;
  let best = { depth: replacesWords ? Infinity : 0, index: 0 };
  for (const token of tokens) {
    if (token.kind !== "character") {
      marks.push(token);
      depth += token.kind === "open" ? 1 : -1;
    }
    if (depth < best.depth && (isVisible(token) || !replacesWords)) best = { depth, index: marks.length };
  }
  return [...marks.slice(0, best.index), ...insert, ...marks.slice(best.index)];
}

function withoutEmptyDelimiters(items: NewToken[]): NewToken[] {
  const kept: NewToken[] = [];
  for (const item of items) {
    const opener = isMark(item, "close") ? kept.findLastIndex((each) => !isSpace(each)) : -1;
    const before = kept[opener];
    if (before && isMark(before, "open") && before.role === "delimiter") kept.splice(opener, 1);
    else kept.push(item);
  }
  return kept;
}

/** A space that has come to lie just inside a mark would be underlined, or would turn `**` into text. */
function withSpacesOutsideMarks(items: NewToken[]): NewToken[] {
  const wereTogether = (a: NewToken, b: NewToken): boolean =>
    typeof a !== "string" && typeof b !== "string" && a.end === b.start;
  const isInside = (a: NewToken, b: NewToken): boolean =>
    ((isMark(a, "open") && isSpace(b)) || (isSpace(a) && isMark(b, "close"))) && !wereTogether(a, b);
  const sorted: NewToken[] = [];
  for (const item of items) {
    let index = sorted.length;
    for (let last = sorted.at(-1); last && isInside(last, item); last = sorted[index - 1]) index--;
    sorted.splice(index, 0, item);
  }
  return sorted;
}

function isMark(item: NewToken, kind: "open" | "close"): item is Exclude<Token, { kind: "character" }> {
  return typeof item !== "string" && item.kind === kind;
}

function isSpace(item: NewToken): boolean {
  return typeof item === "string" ? item === " " : item.kind === "character" && !isVisible(item);
}
