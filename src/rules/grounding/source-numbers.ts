import { numberWords } from "./number-words.ts";
import { NUMERAL, rangeAt, readNumeral, scaleAt } from "./numerals.ts";
import { isUnitAt, type Unit } from "./units.ts";

// A time stamp's clock is skipped: a few of them would hold every number up to 59.
const TOKEN = new RegExp(String.raw`\d\d:\d\d:\d\d(?:\.\d{1,9})?|(${NUMERAL})`, "g");
const MAY_SCALE = / ?(?:[A-Za-z~\u0400-\uffff]|-[^\d]|-\d{1,3}(?![\d-]))/y;
const HOURS_AND_MINUTES = /(?<!\d)(\d{1,3}) ?h(?:ours?|rs?)?,? ?(?:and )?(\d\d?) ?m/gi;
const SHARES: [RegExp, number][] = [
  [/\bhalf\b|\b1\/2\b|½/i, 0.5],
  [/\b(?:a|one)[ -]quarter\b|\b1\/4\b|¼/i, 0.25],
  [/\bthree[ -]quarters\b|\b3\/4\b|¾/i, 0.75],
  [/\b(?:a|one)[ -]third\b|\b1\/3\b/i, 1 / 3],
  [/\btwo[ -]thirds\b|\b2\/3\b/i, 2 / 3],
];

/** Every value that a text may be stating, without its sign, in ascending order. */
export function sortedNumbers(text: string): Float64Array {
  const values: number[] = [];
  const short = new Set<string>();
  for (const { 1: numeral, index } of text.matchAll(TOKEN)) {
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
  for (const { value } of numberWords(text)) values.push(value);
  for (const [, hours, minutes] of text.matchAll(HOURS_AND_MINUTES)) {
    values.push(Number(hours) * 60 + Number(minutes), Number(hours) + Number(minutes) / 60);
  }
  for (const [words, share] of SHARES) if (words.test(text)) values.push(share);
  return new Float64Array(values).sort();
}

/** The values that a text gives in one unit, both ends of a range included, in ascending order. */
export function sortedQuantities(text: string, unit: Unit): Float64Array {
  const values: number[] = [];
  const inUnit = (at: number): boolean => isUnitAt(unit, text, at + rangeAt(text, at)) || isUnitAt(unit, text, at);
  for (const { 1: numeral, index } of text.matchAll(TOKEN)) {
    if (numeral && inUnit(index + numeral.length)) addValues(numeral, text[index - 1], values);
  }
  for (const { value, end } of numberWords(text)) if (inUnit(end)) values.push(value);
  for (const { index } of text.matchAll(/\b(?:an?|per|each)(?= )/gi)) {
    if (inUnit(text.indexOf(" ", index))) values.push(1);
  }
  return new Float64Array(values).sort();
}

export function holdsBetween(sorted: Float64Array, low: number, high: number): boolean {
  let [first, last] = [0, sorted.length];
  while (first < last) {
    const middle = (first + last) >>> 1;
    if ((sorted[middle] ?? 0) < low) first = middle + 1;
    else last = middle;
  }
  return (sorted[first] ?? Number.POSITIVE_INFINITY) <= high;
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
