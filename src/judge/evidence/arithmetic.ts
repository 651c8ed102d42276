import { lazy } from "../../core/index.ts";
import { type Results, reaches } from "./coincidence.ts";
import { type Figure, isYear } from "./figures.ts";
import type { Sources } from "./source.ts";

const MOST_SHOWN = 60;
const MOST_KNOWN = 150;
/** Evidence with no more numbers than this is all in view, as if the answer showed it. */
const FEW = 10;
const RECENT_SOURCES = 24;
const MULTIPLES = [2, 3, 4, 5, 6];

/**
 * Whether simple arithmetic gives the figure. With enough operands every number is some sum, so each search goes from
 * the likeliest results to the least, and gives up once it has had so many near misses that a hit would be a coincidence.
 * `shown` holds the answer's supported figures in their order.
 */
export function isDerived(figure: Figure, shown: readonly Figure[], sources: Sources): boolean {
  const percent = figure.dimension === "percent";
  const { terms, factors, above, below } = neighbours(figure, shown);
  const columns = lazy(() => (isYear(figure) ? [] : sources.latest(RECENT_SOURCES).flatMap((each) => each.columns())));

  return figure.readings.some((reading) => {
    const inView = (results: Results): boolean => reaches(results, reading, figure, true);
    const further = (results: Results): boolean => reaches(results, reading, figure, false);
    // The answer's own figures come first, because they cost no reading of the sources.
    if (inView(runs(above.map(amount))) || inView(pairs(terms, percent))) return true;
    if (terms.length > 0 && inView(products(terms, factors))) return true;

    const known = operands(columns(), reading.value, percent);
    const few = known.length <= FEW ? known : [];
    if (terms.length === 0 && inView(products(few, factors))) return true;
    if ([pairs(few, percent), quotients(few), totals(columns().length <= 2 * FEW ? columns() : [])].some(inView))
      return true;
    if (isYear(figure)) return false;

    const labels = distinct(above.map(({ label }) => label)).slice(0, 4);
    return [
      runs(below.map(amount)),
      ...labels.map((label) => runs(above.filter((other) => other.label === label).map(amount))),
      totals(columns()),
      figure.dimension === "money" ? baskets(columns(), few) : [],
      mixed(terms.slice(0, 2), distinct([...terms.slice(2), ...known]), percent),
      pairs(known, percent),
      quotients(distinct([...terms.slice(0, 2), ...known]).slice(0, 14)),
      percent ? [] : twoSteps(distinct([...terms.slice(0, 8), ...known])),
    ].some(further);
  });
}

/** The answer's figures that could have gone into one of them. Each list starts with the nearest. */
interface Neighbours {
  /** To add or compare. */
  terms: number[];
  /** To multiply or divide by. */
  factors: Figure[];
  above: Figure[];
  below: Figure[];
}

function neighbours(figure: Figure, shown: readonly Figure[]): Neighbours {
  const distance = ({ start }: Figure): number =>
    start < figure.start ? figure.start - start : 2 * (start - figure.start);
  const alike = (other: Figure): boolean => other.dimension === figure.dimension;
  // One year does not follow from another and a count, and a long bare number beside a short one is an id.
  const usable = (other: Figure): boolean =>
    isYear(figure)
      ? other.asserted && alike(other) && !isYear(other)
      : other.dimension !== undefined || figure.dimension === "percent" || amount(other) < 1e4 * amount(figure);
  const near = shown
    .filter(usable)
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, MOST_SHOWN);
  const terms = near.filter((other) => figure.dimension === "percent" || alike(other) || isYear(other));
  return {
    terms: distinct(terms.map(amount)),
    factors: near.filter((other) => !alike(other) || !other.asserted),
    above: near.filter((other) => alike(other) && other.start < figure.start),
    below: near.filter((other) => alike(other) && other.start > figure.start),
  };
}

function distinct<T>(values: T[]): T[] {
  return [...new Set(values)];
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
      if (found.size === MOST_KNOWN) return [...found];
    }
  }
  return [...found];
}

/** The total and the mean of the first two values, of the first three, and so on. */
function* runs(values: number[]): Results {
  let sum = 0;
  for (const [index, value] of values.entries()) {
    sum += value;
    if (index > 0) yield [sum, sum / (index + 1)];
  }
}

function* totals(columns: number[][]): Results {
  for (const column of columns) {
    if (column.length < 2) continue;
    const sum = column.reduce((total, value) => total + value);
    yield [sum, sum / column.length];
  }
  // Neighbours in a column often belong together, as the legs of a journey do.
  for (const column of columns) yield column.slice(1, 12).map((value, index) => value + (column[index] ?? 0));
  for (const column of columns) yield* runs(column.slice(0, 12));
}

/** Each price times its quantity, added up, or several of one thing and one of another. */
function* baskets(columns: number[][], few: number[]): Results {
  const lists = columns.filter((column) => column.length > 1).slice(0, FEW);
  for (const quantities of lists.filter((column) => column.every(Number.isInteger))) {
    for (const prices of lists.filter((column) => column !== quantities && column.length === quantities.length)) {
      yield [prices.reduce((total, price, index) => total + price * (quantities[index] ?? 0), 0)];
    }
  }
  for (const quantity of few.filter(Number.isInteger)) {
    const prices = few.filter((value) => value !== quantity);
    for (const price of prices)
      yield prices.filter((other) => other !== price).map((other) => quantity * price + other);
  }
}

function combine(a: number, b: number, percent: boolean): number[] {
  const gap = Math.abs(a - b);
  return percent
    ? [(100 * Math.min(a, b)) / Math.max(a, b), (100 * gap) / a, (100 * gap) / b, gap, a + b, 100 - a]
    : [gap, a + b];
}

function* pairs(values: number[], percent: boolean): Results {
  if (percent && values[0] !== undefined) yield [100 - values[0]];
  for (const [index, a] of values.entries()) {
    const batch: number[] = [];
    for (const b of values.slice(0, index)) for (const result of combine(a, b, percent)) batch.push(result);
    yield batch;
  }
}

function* mixed(terms: number[], known: number[], percent: boolean): Results {
  for (const b of known) for (const a of terms) yield combine(a, b, percent);
}

/** Quantities, rates and percentages that the answer shows, then the few that it might leave unsaid. */
function* products(terms: number[], factors: Figure[]): Results {
  const others = factors.map(amount);
  for (const term of terms) {
    for (const factor of factors.slice(0, 6)) {
      const by = amount(factor);
      if (factor.dimension === "percent") yield [by, 100 + by, 100 - by].map((share) => (term * share) / 100);
      else yield [term * by, term / by];
    }
  }
  yield* quotients(others.slice(0, 3));
  yield* quotients(terms.slice(0, 4));
  for (const times of MULTIPLES) yield terms.map((term) => term * times);
}

function* quotients(values: number[]): Results {
  for (const [index, a] of values.entries()) for (const b of values.slice(0, index)) yield [a * b, a / b, b / a];
}

/** Three terms, or a sum or a difference taken several times. */
function* twoSteps(values: number[]): Results {
  for (const [index, a] of values.entries()) {
    const batch = [2 * a, 3 * a, 4 * a];
    for (const [inner, b] of values.slice(0, index).entries()) {
      for (const pair of combine(a, b, false)) batch.push(2 * pair, 3 * pair);
      for (const c of values.slice(0, inner)) {
        batch.push(a + b + c, Math.abs(a + b - c), Math.abs(a - b + c), Math.abs(b + c - a));
      }
    }
    yield batch;
  }
}
