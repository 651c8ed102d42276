import type { Figure } from "./figures.ts";
import { type Range, roundedFrom } from "./held-figure.ts";
import type { Source } from "./source.ts";

/** How often one line of search may explain a number that was picked at random. */
const LUCK = 0.06;
/** Near misses that are forgiven however coarse the figure is, or "14" could never be 20 - 6. */
const FREE_MISSES = 2;
const MOST_RESULTS = 12_000;
const MOST_SHOWN = 16;
const RECENT_SOURCES = 24;
const MULTIPLES = [2, 3, 4, 5, 6];

/**
 * Whether simple arithmetic gives the figure. With enough operands every number is some sum, so each search goes from
 * the likeliest results to the least, and gives up once it has had so many near misses that a hit would be luck.
 * `shown` holds the answer's supported figures in their order.
 */
export function isDerived(figure: Figure, shown: readonly Figure[], sources: readonly Source[]): boolean {
  const distance = ({ start }: Figure): number =>
    start < figure.start ? figure.start - start : 2 * (start - figure.start);
  const near = shown.toSorted((a, b) => distance(a) - distance(b)).slice(0, MOST_SHOWN);
  const percent = figure.unit?.dimension === "percent";
  const alike = (other: Figure): boolean => other.unit?.dimension === figure.unit?.dimension;
  const terms = near.filter((other) => percent || (alike(other) && (other.asserted || !figure.unit))).map(amount);
  const factors = near.filter((other) => !alike(other) || !other.asserted);
  const columns = sources
    .slice(-RECENT_SOURCES)
    .toReversed()
    .flatMap((source) => source.columns());

  return figure.readings.some((reading) => {
    const known = operands(columns, reading.value, percent);
    const searches = [
      runs(
        shown
          .filter((other) => alike(other) && other.start < figure.start)
          .slice(-50)
          .map(amount)
          .reverse(),
      ),
      runs(
        shown
          .filter((other) => alike(other) && other.start > figure.start)
          .slice(0, 50)
          .map(amount),
      ),
      pairs(terms, percent),
      products(terms, factors),
      totals(columns),
      mixed(terms.slice(0, 4), known, percent),
      pairs(known, percent),
      known.length <= 12 ? quotients(known) : [],
      percent ? [] : twoSteps([...new Set([...terms.slice(0, 8), ...known])]),
    ];
    const range = roundedFrom(reading, figure);
    return searches.some((results) => reaches(results, range));
  });
}

function reaches(results: Iterable<number>, [low, high]: Range): boolean {
  const missed = new Set<number>();
  const width = high - low;
  const allowed = Math.max(FREE_MISSES, (LUCK * high) / width);
  let tried = 0;
  for (const result of results) {
    if (result >= low && result <= high) return true;
    if (Math.abs(result - high) < high / 2) missed.add(Math.round(result / width));
    if (missed.size > allowed || ++tried > MOST_RESULTS) break;
  }
  return false;
}

function amount({ readings }: Figure): number {
  return readings[0]?.value ?? 0;
}

/** The evidence's numbers that could have gone into `target`, the latest first. */
function operands(columns: number[][], target: number, percent: boolean): number[] {
  const found = new Set<number>();
  for (const column of columns) {
    for (const value of column) {
      if (value > 0 && (percent || value < target * 1000)) found.add(value);
      if (found.size === 150) return [...found];
    }
  }
  return [...found];
}

/** The total and the mean of the first two values, of the first three, and so on. */
function* runs(values: number[]): Generator<number> {
  let sum = 0;
  for (const [index, value] of values.entries()) {
    sum += value;
    if (index > 0) yield* [sum, sum / (index + 1)];
  }
}

function* totals(columns: number[][]): Generator<number> {
  for (const column of columns) {
    if (column.length < 2) continue;
    const sum = column.reduce((total, value) => total + value);
    yield* [sum, sum / column.length];
  }
  for (const column of columns) yield* runs(column.slice(0, 12));
}

function combine(a: number, b: number, percent: boolean): number[] {
  const gap = Math.abs(a - b);
  return percent
    ? [(100 * Math.min(a, b)) / Math.max(a, b), (100 * gap) / a, (100 * gap) / b, gap, a + b, 100 - a]
    : [gap, a + b];
}

function* pairs(values: number[], percent: boolean): Generator<number> {
  if (percent && values[0] !== undefined) yield 100 - values[0];
  for (const [index, a] of values.entries()) for (const b of values.slice(0, index)) yield* combine(a, b, percent);
}

function* mixed(terms: number[], known: number[], percent: boolean): Generator<number> {
  for (const b of known) for (const a of terms) yield* combine(a, b, percent);
}

/** Quantities, rates and percentages that the answer shows, then the few that it might leave unsaid. */
function* products(terms: number[], factors: Figure[]): Generator<number> {
  const others = factors.map(amount);
  for (const term of terms) {
    for (const factor of factors.slice(0, 6)) {
      const by = amount(factor);
      if (factor.unit?.dimension === "percent") yield* [by, 100 + by, 100 - by].map((share) => (term * share) / 100);
      else yield* [term * by, term / by];
    }
  }
  yield* quotients(others.slice(0, 3));
  yield* quotients(terms.slice(0, 4));
  for (const times of MULTIPLES) for (const term of terms) yield term * times;
}

function* quotients(values: number[]): Generator<number> {
  for (const [index, a] of values.entries()) for (const b of values.slice(0, index)) yield* [a * b, a / b, b / a];
}

/** Three terms, or a sum or a difference taken several times. */
function* twoSteps(values: number[]): Generator<number> {
  for (const [index, a] of values.entries()) {
    yield* [2 * a, 3 * a, 4 * a];
    for (const [inner, b] of values.slice(0, index).entries()) {
      for (const pair of combine(a, b, false)) yield* [2 * pair, 3 * pair];
      for (const c of values.slice(0, inner)) yield* [a + b + c, a + b - c, a - b + c, b + c - a].map(Math.abs);
    }
  }
}
