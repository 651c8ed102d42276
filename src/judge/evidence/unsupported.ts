import { matchesOf } from "../../core/index.ts";
import { isDerived } from "./arithmetic.ts";
import { type Day, datesIn, timesIn, type Written } from "./dates.ts";
import { type Figure, figuresIn } from "./figures.ts";
import { isDateHeld, isDaysAway, isElapsed, isTimeHeld } from "./held-date.ts";
import { isCount, isStated } from "./held-figure.ts";
import { addressesIn, identifiersIn, linksIn, quotationsIn } from "./literals.ts";
import { assertedText, blank } from "./plain-text.ts";
import { Sources } from "./source.ts";

export interface Specific {
  kind: "figure" | "date" | "url" | "identifier" | "quotation";
  text: string;
  start: number;
  end: number;
}

type Span = Pick<Specific, "start" | "end">;

// These two bound the work on an answer of any size. What lies beyond them is not judged.
const MOST_CANDIDATES = 4000;
const MOST_MISSES = 40;

/** The figures, dates, links, identifiers and quotations in `answer` that no source holds, in their order. */
export function unsupportedSpecifics(answer: string, sources: readonly { text: string }[], today?: Day): Specific[] {
  const evidence = new Sources(sources);
  const text = assertedText(judgedPart(answer));

  // Each reader blanks what it finds, so that the digits of a link or a date are not read again as figures.
  let unread = text;
  const read = <T extends Span>(reader: (text: string) => Iterable<T>): T[] => {
    const found = [...reader(unread)].sort(byPosition);
    unread = blankSpans(unread, found);
    return found;
  };
  const links = [...read(linksIn), ...read(addressesIn)];
  const dates = read(standalone(datesIn));
  const times = read(standalone(timesIn));
  const literals = [...links, ...read(identifiersIn), ...quotationsIn(text)];
  const days = [...(today ? [today] : []), ...dates.flatMap(({ readings }) => readings.slice(0, 1))];
  const figures = [...figuresIn(unread)].sort(byPosition);

  const specific = (kind: Specific["kind"], { start, end }: Span): Specific => ({
    kind,
    text: answer.slice(start, end),
    start,
    end,
  });
  return [
    ...misses(literals, (literal) => literal.isHeld(evidence)).map((literal) => specific(literal.kind, literal)),
    ...misses(dates, (date) => isDateHeld(date, text, evidence)).map((date) => specific("date", date)),
    ...misses(times, (time) => isTimeHeld(time, evidence)).map((time) => specific("date", time)),
    ...unsupportedFigures(figures, dates, times, evidence)
      .filter((figure) => !isDaysAway(figure, days, evidence))
      .map((figure) => specific("figure", figure)),
  ]
    .sort(byPosition)
    .filter(({ start }, index, all) => start >= (all[index - 1]?.end ?? 0));
}

function unsupportedFigures(
  figures: Figure[],
  dates: Written<Day>[],
  times: Written<number>[],
  sources: Sources,
): Figure[] {
  const judged = misses(figures, (each) => !each.asserted || isStated(each, sources) || isCount(each, sources));
  const open = new Set(judged);
  const limit = judged[MOST_MISSES - 1]?.start ?? Number.POSITIVE_INFINITY;
  const repeats = (a: Figure, b: Figure): boolean => b.asserted && a.readings[0]?.value === b.readings[0]?.value;
  // A total may come before the subtotals that explain it, so go round again while that explains more.
  for (let round = 0, before = 0; round < 3 && open.size !== before; round++) {
    before = open.size;
    for (const figure of judged.filter((each) => open.has(each))) {
      const shown = figures.filter((each) => each.start < limit && !open.has(each));
      const explained = shown.some((other) => repeats(figure, other)) || isElapsed(figure, dates, times);
      if (explained || isDerived(figure, shown, sources)) open.delete(figure);
    }
  }
  return judged.filter((figure) => open.has(figure));
}

function misses<T>(items: T[], isHeld: (item: T) => boolean): T[] {
  const missed: T[] = [];
  for (const item of items) if (!isHeld(item) && missed.push(item) === MOST_MISSES) break;
  return missed;
}

/** Leaves out what is only part of a longer code, such as the date in "INV-2024-01-15-A". */
function standalone<T extends Span>(reader: (text: string) => Iterable<T>): (text: string) => T[] {
  return (text) =>
    [...reader(text)].filter(({ start, end }) => {
      const inCode = /(?:[A-Za-z][-_]?|#)$/.test(text.slice(Math.max(0, start - 2), start)) && text[start - 1] !== "T";
      return !(/^\d/.test(text.charAt(start)) && inCode) && !/^\d{8}$/.test(text.slice(start, end));
    });
}

function blankSpans(text: string, spans: Span[]): string {
  let blanked = "";
  for (const { start, end } of spans) {
    blanked += text.slice(blanked.length, start) + blank(text.slice(Math.max(start, blanked.length), end));
  }
  return blanked + text.slice(blanked.length);
}

/** The answer up to the last whole word that keeps it within `MOST_CANDIDATES` numerals, links and quotations. */
function judgedPart(answer: string): string {
  if (answer.length <= MOST_CANDIDATES) return answer;
  let candidates = 0;
  for (const { index } of matchesOf(answer, /\d+|:\/\/|www\.|["“„«「@]/g)) {
    if (++candidates > MOST_CANDIDATES) return answer.slice(0, Math.max(answer.lastIndexOf(" ", index), index - 2000));
  }
  return answer;
}

function byPosition(a: Span, b: Span): number {
  return a.start - b.start;
}
