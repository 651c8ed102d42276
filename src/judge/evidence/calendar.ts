import { lazy, matchesOf } from "../../core/index.ts";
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

/** The dates that one source holds. */
export class Dates {
  readonly #keys = new Set<number>();
  readonly #tooMany: boolean;
  readonly #loneMonths: () => Set<number>;

  constructor(text: string) {
    this.#tooMany = !addAll(datesIn(text), (date) => this.#add(date));
    this.#loneMonths = lazy(() => loneMonths(text));
    for (const { 0: found, 1: first, 2: second, index } of matchesOf(text, SHORT_DATE)) {
      // "20.5" is a number, and "20.5." a date.
      if (found.includes(".") && text[index + found.length] !== ".") continue;
      this.#add({ month: Number(first), day: Number(second) });
      this.#add({ month: Number(second), day: Number(first) });
    }
    const halfDays = new Set(epochsIn(text).map((seconds) => Math.round(seconds / 43_200)));
    for (const half of halfDays) for (const side of [-1, 0, 1]) this.#add(dayAt(((half + side) * DAY_MS) / 2));
  }

  holds({ year, month, day }: Day, yearKnown: boolean): boolean {
    if (this.#tooMany || this.#keys.has(key(year ?? ANY, month, day))) return true;
    if (year !== undefined && !yearKnown) return false;
    return this.#keys.has(key(UNSTATED, month, day)) || (!day && this.#loneMonths().has(month));
  }

  #add({ year = UNSTATED, month, day }: Day): void {
    this.#keys
      .add(key(year, month, day))
      .add(key(year, month))
      .add(key(ANY, month, day))
      .add(key(ANY, month));
  }
}

/** The times of day that one source holds, in minutes since midnight. */
export class Times {
  readonly #times = new Set<number>();
  readonly #tooMany: boolean;
  /** The source states instants, which an answer may give in any time zone. */
  readonly #zoned: boolean;

  constructor(text: string) {
    this.#tooMany = !addAll(timesIn(text), (time) => this.#times.add(time));
    if (/\b(?:noon|midday)\b/i.test(text)) this.#times.add(720);
    if (/\bmidnight\b/i.test(text)) this.#times.add(0);
    const epochs = epochsIn(text);
    for (const seconds of epochs) this.#times.add(Math.floor(seconds / 60) % 1440);
    this.#zoned = epochs.length > 0 || ZONED.test(text);
  }

  holds(time: number): boolean {
    if (this.#tooMany) return true;
    if (!this.#zoned) return this.#times.has(time);
    for (let shifted = time % 30; shifted < 1440; shifted += 30) if (this.#times.has(shifted)) return true;
    return false;
  }
}

function epochsIn(text: string): number[] {
  return Array.from(matchesOf(text, EPOCH), ([, seconds]) => Number(seconds));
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
