// The words of a passage that a change answers for, so that a later edit to its other words leaves the change live.

import { align } from "./align.ts";
import { countOf, patternOf, WORD } from "./select/words.ts";

/** A part of a passage's text, in UTF-16 units, and what stood there before. It is empty where words were removed. */
export interface Span {
  start: number;
  end: number;
  was: string;
}

interface Word {
  start: number;
  end: number;
  text: string;
}

function wordsIn(text: string): Word[] {
  return Array.from(text.matchAll(WORD), ({ 0: word, index }) => ({
    start: index,
    end: index + word.length,
    text: word,
  }));
}

function commonWords(old: Word[], now: Word[]): [Word, Word][] {
  const textsOf = (words: Word[]): string[] => words.map(({ text }) => text);
  return align(textsOf(old), textsOf(now)).map(([left, right]) => [old[left] as Word, now[right] as Word]);
}

/** Where `after` differs from `before`. Each of `wordings` counts whole: "30 days", though only the figure is new. */
export function spansOf(before: string, after: string, wordings: string[]): Span[] {
  function between(common: [Word, Word][]): Span[] {
    const spans: Span[] = [];
    let [from, start] = [0, 0];
    for (const [old, now] of [...common, []]) {
      let [was, end] = [before.slice(from, old?.start), now?.start ?? after.length];
      if (was !== after.slice(start, end)) {
        if (start < end && was.startsWith(" ") && after[start] === " ") [was, start] = [was.slice(1), start + 1];
        if (start < end && was.endsWith(" ") && after[end - 1] === " ") [was, end] = [was.slice(0, -1), end - 1];
        spans.push({ start, end, was });
      }
      [from, start] = [old?.end ?? 0, now?.end ?? 0];
    }
    return spans;
  }

  const common = commonWords(wordsIn(before), wordsIn(after));
  const changed = between(common);
  const quoted = wordings
    .flatMap((wording) => [...after.matchAll(patternOf(wording))])
    .map(({ 0: found, index }) => ({ start: index, end: index + found.length }))
    .filter(({ start, end }) => changed.some((span) => span.start <= end && start <= span.end));
  return between(common.filter(([, word]) => !quoted.some(({ start, end }) => word.start < end && start < word.end)));
}

/** The text with its spans put back as they were, and the spans that would do the reverse. */
export function reversed(text: string, spans: Span[]): { text: string; spans: Span[] } {
  const result = { text: "", spans: [] as Span[] };
  let position = 0;
  for (const { start, end, was } of spans.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (start < position) continue;
    result.text += text.slice(position, start) + was;
    result.spans.push({ start: result.text.length - was.length, end: result.text.length, was: text.slice(start, end) });
    position = end;
  }
  result.text += text.slice(position);
  return result;
}

/** Each span of `text` where it is in `now`, a later version of that text, or `undefined` if it is there no longer. */
export function follow(spans: Span[], text: string, now: string): (Span | undefined)[] {
  if (now === text) return spans;
  const [words, wordsNow] = [wordsIn(text), wordsIn(now)];
  const common = commonWords(words, wordsNow);
  const shifts = new Map(common.map(([old, later]) => [old, later.start - old.start]));
  const stayed = new Set(common.map(([, later]) => later));
  const byStart = new Map(wordsNow.map((word) => [word.start, word.text]));

  /** How far the span has moved, if it still reads the same together with these words. */
  function shiftOf({ start, end }: Span, held: Word[]): number | undefined {
    const [from, to] = [Math.min(start, held[0]?.start ?? start), Math.max(end, held.at(-1)?.end ?? end)];
    const wanted = text.slice(from, to);
    const candidates = held.flatMap((word) => shifts.get(word) ?? []);
    // A sentence may have been turned round, and what it has only once is still the same words.
    if (spans.length === 1 && [text, now].every((each) => each.split(wanted).length === 2)) {
      candidates.push(now.indexOf(wanted) - from);
    }
    return candidates.find(
      (shift) =>
        now.slice(from + shift, to + shift) === wanted &&
        held.every((word) => byStart.get(word.start + shift) === word.text),
    );
  }

  /** Whether the old wording, or another figure, has pushed it from its place: "30" is not live in "25 (was 30)". */
  function isDisplaced({ start, end, was }: Span, shift: number): boolean {
    const left = words.findLast((word) => word.end <= start);
    const place = left ? left.end + (shifts.get(left) ?? Infinity) : 0;
    const next = wordsNow.find((word) => word.start >= place);
    if (!next || stayed.has(next) || next.start >= start + shift) return false;
    const isFigure = (some: string): boolean => /^[\s\p{Sc}]*\d/u.test(some);
    const rest = now.slice(next.start);
    const isOld = was.trim() !== "" && rest.search(patternOf(was, false)) === 0;
    return isOld || (isFigure(rest) && isFigure(text.slice(start, end)));
  }

  return spans.map((span) => {
    const { start, end, was } = span;
    const [own, old] = [text.slice(start, end).trim(), was.trim()];
    // What is left after a removal is there as well once the removed words are back.
    if (old !== own && old.includes(own) && countOf(old, now) > countOf(old, text)) return undefined;
    const neighbours = [words.findLast((word) => word.end <= start), words.find((word) => word.start >= end)].flatMap(
      (word) => word ?? [],
    );
    const inside = words.filter((word) => word.start >= start && word.end <= end);
    const anchors = own ? [inside] : old ? neighbours.map((word) => [word]) : [neighbours];
    const shift = anchors.map((held) => shiftOf(span, held)).find((each) => each !== undefined);
    return shift === undefined || isDisplaced(span, shift)
      ? undefined
      : { start: start + shift, end: end + shift, was };
  });
}
