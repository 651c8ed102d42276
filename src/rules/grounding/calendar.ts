import { type Day, datesIn, loneMonths, timesIn, type Written } from "./dates.ts";

const DAY_MS = 86_400_000;
/** A source with more dates, or more times, is taken to hold all of them. */
const MOST_MENTIONS = 20_000;
// Stand-ins for the year in the key of a date.
const [ANY, UNSTATED] = [0, 1];
const EPOCH = /(?<![\d.])(1\d{9})(?:\d{3})?(?!\d)/g;
const ZONED = /\d(?:Z\b|[+-]\d\d:?[03]0\b)|\b(?:UTC|GMT)\b/;
const SHORT_DATE = /(?<![\d./])(\d\d?)[/.](\d\d?)(?![\d/])/g;

/** Words that point from one day to its neighbour. */
export const NEIGHBOURING_DAY =
  /\b(?:tomorrow|yesterday|overnight|last night|(?:next|following|previous|one) day|day (?:after|before|later|earlier)|morgen|gestern|demain|hier|mañana|ayer|amanhã|ontem)|:\d\d ?\+1\b|завтра|вчера|明[天日]|昨[天日]/i;

/** The dates and times of day that one source holds. */
export class Calendar {
  readonly #dates = new Set<number>();
  /** In minutes since midnight. */
  readonly #times = new Set<number>();
  /** The source states instants, which an answer may give in any time zone. */
  readonly #zoned: boolean;
  readonly #everyDate: boolean;
  readonly #everyTime: boolean;
  /** A date one day from a known one may follow from this source. */
  readonly pointsToNeighbours: boolean;

  constructor(text: string) {
    this.#everyDate = !addAll(datesIn(text), (date) => this.#add(date));
    this.#everyTime = !addAll(timesIn(text), (time) => this.#times.add(time));
    for (const month of loneMonths(text)) this.#add({ month });
    for (const { 0: found, 1: first, 2: second, index } of text.matchAll(SHORT_DATE)) {
      // "20.5" is a number, and "20.5." a date.
      if (found.includes(".") && text[index + found.length] !== ".") continue;
      this.#add({ month: Number(first), day: Number(second) });
      this.#add({ month: Number(second), day: Number(first) });
    }
    if (/\b(?:noon|midday)\b/i.test(text)) this.#times.add(720);
    if (/\bmidnight\b/i.test(text)) this.#times.add(0);
    this.#zoned = this.#addEpochs(text) || ZONED.test(text);
    this.pointsToNeighbours = NEIGHBOURING_DAY.test(text);
  }

  /** `yearKnown` says that the date's year is stated somewhere, so that it can complete a date that has none. */
  holdsDate({ year, month, day }: Day, yearKnown: boolean): boolean {
    if (this.#everyDate) return true;
    if (year === undefined) return this.#dates.has(key(ANY, month, day));
    return this.#dates.has(key(year, month, day)) || (yearKnown && this.#dates.has(key(UNSTATED, month, day)));
  }

  holdsTime(time: number): boolean {
    if (this.#everyTime) return true;
    if (!this.#zoned) return this.#times.has(time);
    for (let shifted = time % 30; shifted < 1440; shifted += 30) if (this.#times.has(shifted)) return true;
    return false;
  }

  #add({ year = UNSTATED, month, day }: Day): void {
    this.#dates
      .add(key(year, month, day))
      .add(key(year, month))
      .add(key(ANY, month, day))
      .add(key(ANY, month));
  }

  #addEpochs(text: string): boolean {
    const halfDays = new Set<number>();
    for (const { 1: digits } of text.matchAll(EPOCH)) {
      this.#times.add(Math.floor(Number(digits) / 60) % 1440);
      halfDays.add(Math.round(Number(digits) / 43_200));
    }
    for (const half of halfDays) for (const side of [-1, 0, 1]) this.#add(dayAt(((half + side) * DAY_MS) / 2));
    return halfDays.size > 0;
  }
}

/** False when there were too many to read. */
function addAll<T>(mentions: Iterable<Written<T>>, add: (reading: T) => void): boolean {
  let count = 0;
  for (const { readings } of mentions) {
    if (++count > MOST_MENTIONS) return false;
    readings.forEach(add);
  }
  return true;
}

function key(year: number, month: number, day = 0): number {
  return year * 10_000 + month * 100 + day;
}

/** Days since 1970. A date with no year counts from a leap year. */
export function dayNumber({ year = 2000, month, day = 1 }: Day): number {
  return Date.UTC(year, month - 1, day) / DAY_MS;
}

/** The dates that many days before and after. One with no year may or may not be in a leap year. */
export function datesAround(date: Day, days: number): Day[] {
  return (date.year ? [date.year] : [2000, 2001]).flatMap((year) =>
    [days, -days].map((shift) => {
      const shifted = dayAt((dayNumber({ ...date, year }) + shift) * DAY_MS);
      return { ...shifted, year: date.year && shifted.year };
    }),
  );
}

export function dayAt(time: number): Day {
  const date = new Date(time);
  return { year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() };
}
