import { matchesOf } from "../../core/index.ts";
import { datesAround, dayNumber, NEIGHBOURING_DAY } from "./calendar.ts";
import type { Day, Written } from "./dates.ts";
import type { Figure } from "./figures.ts";
import { roundedFrom } from "./held-figure.ts";
import { sentenceAround } from "./plain-text.ts";
import { Range } from "./range.ts";
import type { Sources } from "./source.ts";

/** With more points in time than this, some two of them are any distance apart. */
const MOST_POINTS = 8;

export function isDateHeld({ readings, start, end }: Written<Day>, text: string, sources: Sources): boolean {
  const isStatedYear = (year: number): boolean => {
    const range = new Range(year, year);
    return sources.some((source) => source.holdsNumeral(range) || source.holdsWorded(range));
  };
  const holds = (date: Day, yearKnown: boolean): boolean => sources.some((source) => source.holdsDate(date, yearKnown));
  const held = (date: Day): boolean =>
    holds(date, false) || (date.year !== undefined && holds(date, true) && isStatedYear(date.year));
  if (readings.some(held)) return true;
  const offsets = offsetsIn(sentenceAround(text, start, end));
  const isHeldAt = (days: number): boolean => readings.some((date) => date.day && datesAround(date, days).some(held));
  return offsets.some(isHeldAt) || (isHeldAt(1) && sources.some((source) => source.pointsToNeighbours()));
}

/** How many days from a known date a sentence says that its own date is. */
function offsetsIn(sentence: string): number[] {
  const counted = [...matchesOf(sentence, /(\d{1,3})[ -](?:days?|nights?|(week)s?)\b/gi)].slice(0, 3);
  return [
    ...counted.map(([, count, week]) => Number(count) * (week ? 7 : 1)),
    ...(NEIGHBOURING_DAY.test(sentence) ? [1] : []),
    ...(/\b(?:next|this|last|coming|following) (?:week|[a-z]{3,6}day)/i.test(sentence) ? [1, 2, 3, 4, 5, 6, 7] : []),
  ];
}

export function isTimeHeld({ readings }: Written<number>, sources: Sources): boolean {
  return readings.some((time) => sources.some((source) => source.holdsTime(time)));
}

/** Whether a duration is the time between two dates or times of day that the answer gives near it. */
export function isElapsed(figure: Figure, dates: Written<Day>[], times: Written<number>[]): boolean {
  const {
    units: [unit],
    readings,
    start,
  } = figure;
  if (unit?.dimension !== "time") return false;
  const nearest = <T>(points: Written<T>[]): T[] =>
    points
      .toSorted((a, b) => Math.abs(a.start - start) - Math.abs(b.start - start))
      .slice(0, MOST_POINTS)
      .flatMap((point) => point.readings.slice(0, 1));
  const seconds = [
    ...gaps(nearest(dates).map(dayNumber)).flatMap((days) => [days * 86_400, (days + 1) * 86_400]),
    // The minutes may be those of "2 hours 35 minutes", and the span may cross midnight.
    ...gaps(nearest(times)).flatMap((minutes) => [minutes * 60, (1440 - minutes) * 60, (minutes % 60) * 60]),
  ];
  return readings.some((reading) => {
    const [low, high] = roundedFrom(reading, figure);
    return seconds.some((span) => span >= low * unit.size && span <= high * unit.size);
  });
}

/** Whether a number of days leads from one of `days` to a date that a source holds. */
export function isDaysAway({ units, readings }: Figure, days: Day[], sources: Sources): boolean {
  const count = readings[0]?.value ?? 0;
  if (units[0]?.dimension !== "time" || units[0].size !== 86_400 || !Number.isInteger(count)) return false;
  const reached = days
    .filter(({ day }) => day)
    .slice(0, MOST_POINTS)
    .flatMap((day) => datesAround(day, count));
  return reached.some((date) => sources.some((source) => source.holdsDate(date, true)));
}

function gaps(points: number[]): number[] {
  return points.flatMap((a, index) => points.slice(0, index).map((b) => Math.abs(a - b)));
}
