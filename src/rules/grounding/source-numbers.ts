import { numberWords } from "./number-words.ts";
import { NUMERAL, readNumeral, scaleAt } from "./numerals.ts";

// A time stamp's clock is skipped: a few of them would hold every number up to 59.
const TOKEN = new RegExp(String.raw`\d\d:\d\d:\d\d(?:\.\d{1,9})?|(${NUMERAL})`, "g");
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
  for (const { 1: numeral, index } of text.matchAll(TOKEN)) {
    if (!numeral) continue;
    const first = values.length;
    addValues(numeral, text[index - 1], values);
    const factor = scaleAt(text, index + numeral.length)?.factor;
    if (factor) values.push(...values.slice(first).map((value) => value * factor));
  }
  for (const { value } of numberWords(text)) values.push(value);
  for (const [words, share] of SHARES) if (words.test(text)) values.push(share);
  return Float64Array.from(values).sort();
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
  if (readings.length > 0 && /[ $€£]/.test(previous ?? "") && !numeral.includes(" ")) return;
  for (const cell of numeral.split(/[,'’ ]/)) {
    const value = Number(cell);
    if (Number.isNaN(value)) values.push(...cell.split(".").map(Number));
    else values.push(value);
  }
}
