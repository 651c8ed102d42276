import { matchesOf, matchFrom } from "../../core/index.ts";

/** A date as far as it was written: "May 2024" has no day, "May 20" no year. */
export interface Day {
  year?: number;
  month: number;
  day?: number;
}

export interface Written<T> {
  start: number;
  end: number;
  /** More than one when the form is ambiguous, as 03/04/2025 is. */
  readings: T[];
}

const MONTH_NAMES = [
  "january jan januar janvier janv enero janeiro gennaio januari января январь",
  "february feb februar février févr febrero fevereiro febbraio februari февраля февраль",
  "march mar märz mars marzo março maart марта март",
  "april apr avril abril aprile апреля апрель",
  "may mai mayo maio maggio mei мая май",
  "june jun juni juin junio junho giugno июня июнь",
  "july jul juli juillet julio julho luglio июля июль",
  "august aug août agosto augustus августа август",
  "september sept sep septembre septiembre setembro settembre сентября сентябрь",
  "october oct oktober okt octobre octubre outubro ottobre октября октябрь",
  "november nov novembre noviembre novembro ноября ноябрь",
  "december dec dezember dez décembre déc diciembre dezembro dicembre декабря декабрь",
];
const MONTHS = new Map(MONTH_NAMES.flatMap((names, index) => names.split(" ").map((name) => [name, index + 1])));

/** A pattern for a month's name in the major European languages. It needs the flag `i`. */
export const MONTH = `(?<![a-zà-ÿа-я])(?:${[...MONTHS.keys()].join("|")})(?![a-zà-ÿа-я])`;
const DAY = String.raw`(\d{1,2})(?:st|nd|rd|th|er|º)?(?![\d%]|[:.,]\d\d?\b)`;
const YEAR = String.raw`((?:1[5-9]|2[01])\d\d)(?!\d)`;
const THROUGH = " ?(?:[-–—&]|to|and|through|bis|au|al) ?";

const NAMED_MONTH = new RegExp(MONTH, "gi");
const DAYS_BEFORE = new RegExp(String.raw`(?<![\d.,:$-])(?:${DAY}\.?${THROUGH})?${DAY}(?:\.? ?|-| of | de )$`, "i");
const DAYS_AFTER = new RegExp(String.raw`\.? (?:the )?${DAY}(?:${THROUGH}${DAY}(?! ?[ap]\.?m))?`, "iy");
const YEAR_AFTER = new RegExp(String.raw`(?:\.?,? |-| de | of )${YEAR}`, "iy");
const YEAR_FIRST = /(?<!\d)([12]\d{3})(?:[-/.](\d\d?)[-/.](\d\d?)|-(\d\d)(?![-\d])|(\d\d)(\d\d))(?!\d)/g;
const YEAR_LAST = /(?<![\d./-])(\d\d?)(?:[-/.](\d\d?)[-/.]([12]\d{3})|\/(\d\d?)\/(\d\d))(?![\d/])/g;
const EAST_ASIAN = /(?<!\d)(?:(\d{4}) ?[年년] ?)?(\d\d?) ?[月월](?: ?(\d\d?) ?[日号일])?/g;
const CLOCK =
  /(?<![\d$])(?<!\d\.|\d:(?=\d\d))([012]?\d)(?:[:h]([0-5]\d|(?<=:)0(?=-\d\d?:\d|(?<=-\d\d?:0)))(?::[0-5]\d(?:\.\d{1,9})?)?(?!\d)|(?:\.([0-5]\d))?(?= ?(?:[ap]\.?m\b|uhr|o'clock)))(?: ?([ap])\.?m\b)?/gi;

export function* datesIn(text: string): Generator<Written<Day>> {
  if (!/\d/.test(text)) return;
  for (const match of matchesOf(text, YEAR_FIRST)) {
    yield* written(match, [day(match[1], match[2] ?? match[4] ?? match[5], match[3] ?? match[6])]);
  }
  for (const match of matchesOf(text, YEAR_LAST)) {
    const [year, first, second] = [match[3] ?? `20${match[5]}`, match[1], match[2] ?? match[4]];
    yield* written(match, [day(year, first, second), day(year, second, first)]);
  }
  for (const match of matchesOf(text, EAST_ASIAN)) yield* written(match, [day(match[1], match[2], match[3])]);
  for (const { 0: name, index } of matchesOf(text, NAMED_MONTH)) yield* aroundMonth(text, name, index);
}

/** The months that are named with no day or year next to them, as in the heading of a table. */
export function loneMonths(text: string): Set<number> {
  const months = new Set<number>();
  for (const { 0: name, index } of matchesOf(text, NAMED_MONTH)) {
    const month = MONTHS.get(name.toLowerCase());
    if (
      month &&
      name !== "may" &&
      !months.has(month) &&
      !/^ \d/.test(text.slice(index + name.length, index + name.length + 2))
    )
      months.add(month);
  }
  return months;
}

/** Times of day, in minutes since midnight. */
export function* timesIn(text: string): Generator<Written<number>> {
  for (const { 0: found, 1: hours, 2: minutes, 3: dotted, 4: half, index } of matchesOf(text, CLOCK)) {
    const hour = Number(hours);
    if (hour > 24) continue;
    const morning = (hour % 12) * 60 + Number(minutes ?? dotted ?? 0);
    const afternoon = half ? /p/i.test(half) : hour > 12 && hour < 24;
    const certain = half || hour > 12 || hours?.startsWith("0");
    const readings = certain ? [afternoon ? morning + 720 : morning] : [morning, morning + 720];
    yield { start: index, end: index + found.length, readings };
  }
}

/** A month's name alone is no date. A range, such as "18-19 April", gives both of its ends. */
function aroundMonth(text: string, name: string, at: number): Written<Day>[] {
  const after = name === "may" ? null : matchFrom(text, DAYS_AFTER, at + name.length);
  const lead = text.slice(Math.max(0, at - 24), at);
  const before = after || !/\d/.test(lead) ? null : DAYS_BEFORE.exec(lead);
  const daysEnd = at + name.length + (after?.[0].length ?? 0);
  const year = matchFrom(text, YEAR_AFTER, daysEnd);
  // In lower case, and with no year, these are more often words than months.
  if (!year && /^(?:may|mar|march|dez|mei)$/.test(name) && !before?.[0].includes("th")) return [];
  const days = (after ?? before)?.slice(1).filter(Boolean) ?? (year ? [undefined] : []);
  const span = { start: at - (before?.[0].length ?? 0), end: daysEnd + (year?.[0].length ?? 0) };
  const dates = days.map((each) => day(year?.[1], MONTHS.get(name.toLowerCase()), each));
  return dates.filter(isReal).map((date) => ({ ...span, readings: [date] }));
}

function day(year: string | undefined, month: string | number | undefined, ofMonth: string | undefined): Day {
  return { year: year ? Number(year) : undefined, month: Number(month), day: ofMonth ? Number(ofMonth) : undefined };
}

function isReal({ year = 2000, month, day = 1 }: Day): boolean {
  return year >= 1500 && year < 2200 && month >= 1 && month <= 12 && day >= 1 && day <= 31;
}

function written(match: RegExpExecArray, candidates: Day[]): Written<Day>[] {
  const readings = candidates.filter(isReal);
  return readings.length > 0 ? [{ start: match.index, end: match.index + match[0].length, readings }] : [];
}
