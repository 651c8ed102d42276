import { matchesOf, matchFrom } from "../../core/index.ts";
import { numberWords } from "./number-words.ts";
import { NUMERAL, rangeAt, readNumeral, scaleAt } from "./numerals.ts";
import type { Range } from "./range.ts";
import { isUnitAt, type Unit } from "./units.ts";

// A time stamp's clock is skipped: a few of them would hold every number up to 59.
const TOKEN = new RegExp(String.raw`\d\d:\d\d:\d\d(?:\.\d{1,9})?|(${NUMERAL})`, "g");
const MAY_SCALE = / ?(?:[A-Za-z~\u0400-\uffff]|-[^\d]|-\d{1,3}(?![\d-]))/y;
const HOURS_AND_MINUTES = /(\d(?<!\d\d)\d{0,2}) ?h(?:ours?|rs?)?,? ?(?:and )?(\d\d?) ?m/gi;
/** What a number of 100 or more cannot be worded without. */
const LARGE_WORDED = [/hundred|thousand|illion|dozen/i, /\d ?h/i];
const SEPARATORS = ".,'’ ";
const RUN = `0123456789:${SEPARATORS}`;
const SHARES: [RegExp, number][] = [
  [/\bhalf\b|\b1\/2\b|½/i, 0.5],
  [/\b(?:a|one)[ -]quarter\b|\b1\/4\b|¼/i, 0.25],
  [/\bthree[ -]quarters\b|\b3\/4\b|¾/i, 0.75],
  [/\b(?:a|one)[ -]third\b|\b1\/3\b/i, 1 / 3],
  [/\btwo[ -]thirds\b|\b2\/3\b/i, 2 / 3],
];
const ANY_SHARE = /half|quarter|third|\d\/\d|[½¼¾]/i;

/**
 * The values that the numerals of a text may be stating, without their signs. With `digits`, numerals that do not
 * hold those digits may be left out.
 */
export function numeralsIn(text: string, digits = ""): number[] {
  const values: number[] = [];
  const short = new Set<string>();
  for (const { 1: numeral, index } of digits ? tokensAround(text, digits) : matchesOf(text, TOKEN)) {
    if (!numeral) continue;
    const end = index + numeral.length;
    MAY_SCALE.lastIndex = end;
    const factor = MAY_SCALE.test(text) ? scaleAt(text, end + rangeAt(text, end))?.factor : undefined;
    // Short numerals repeat the most, and each copy would have to be sorted.
    if (!factor && numeral.length < 4 && text[index - 1] !== "." && short.size === short.add(numeral).size) continue;
    const first = values.length;
    addValues(numeral, text[index - 1], values);
    if (factor) values.push(...values.slice(first).map((value) => value * factor));
  }
  return values;
}

export function wordedNumbersIn(text: string): number[] {
  const values = Array.from(numberWords(text), ({ value }) => value);
  for (const [, hours, minutes] of matchesOf(text, HOURS_AND_MINUTES)) {
    values.push(Number(hours) * 60 + Number(minutes), Number(hours) + Number(minutes) / 60);
  }
  if (ANY_SHARE.test(text)) for (const [words, share] of SHARES) if (words.test(text)) values.push(share);
  return values;
}

/** False when it is quick to see that no worded number of the text is in the range. */
export function mayBeWorded(text: string, range: Range): boolean {
  const mayBeSmall = range.low < 100 && (range.low < 1 || range.includes(Math.ceil(range.low)));
  return mayBeSmall || LARGE_WORDED.some((words) => words.test(text));
}

/** The values that a text gives in one unit, both ends of a range included. */
export function quantitiesIn(text: string, unit: Unit): number[] {
  const values: number[] = [];
  const inUnit = (at: number): boolean => isUnitAt(unit, text, at + rangeAt(text, at)) || isUnitAt(unit, text, at);
  for (const { 1: numeral, index } of matchesOf(text, TOKEN)) {
    if (numeral && inUnit(index + numeral.length)) addValues(numeral, text[index - 1], values);
  }
  for (const { value, end } of numberWords(text)) if (inUnit(end)) values.push(value);
  for (const { index } of matchesOf(text, /\b(?:an?|per|each)(?= )/gi)) {
    if (inUnit(text.indexOf(" ", index))) values.push(1);
  }
  return values;
}

/** The tokens that hold `digits`, and those that run into them: only from the first is it clear where each begins. */
function* tokensAround(text: string, digits: string): Generator<RegExpExecArray> {
  const first = digits.charAt(0);
  let read = 0;
  for (let at = text.indexOf(first); at >= 0; at = text.indexOf(first, Math.max(at + 1, read))) {
    if (!hasDigitsAt(text, at, digits)) continue;
    let start = at;
    while (start > read && RUN.includes(text.charAt(start - 1))) start--;
    for (read = start; read <= at; ) {
      const token = matchFrom(text, TOKEN, read);
      if (!token) return;
      yield token;
      read = token.index + token[0].length;
    }
  }
}

function hasDigitsAt(text: string, start: number, digits: string): boolean {
  for (let at = start + 1, index = 1; index < digits.length; at++, index++) {
    if (SEPARATORS.includes(text.charAt(at))) at++;
    if (text[at] !== digits[index]) return false;
  }
  return true;
}

function addValues(numeral: string, previous: string | undefined, values: number[]): void {
  const plain = Number(numeral);
  if (!Number.isNaN(plain)) {
    values.push(plain);
    if (previous === "." && !numeral.includes(".")) values.push(Number(`.${numeral}`));
    if (numeral.at(-4) === "." && plain >= 1 && plain < 1000) values.push(Math.round(plain * 1000));
    return;
  }
  const readings = readNumeral(numeral);
  for (const { value } of readings) values.push(value);
  // In a row of cells or an array, what looks like one number may be several.
  if (readings.length > 0 && /[ $€£]/.test(previous ?? "") && /^\d{1,3}[,.'’]\d{3}/.test(numeral)) return;
  for (const cell of numeral.split(/[,'’ ]/)) {
    const value = Number(cell);
    if (Number.isNaN(value)) values.push(...cell.split(".").map(Number));
    else values.push(value);
  }
}
