import { type Figure, isYear } from "./figures.ts";
import type { Reading } from "./numerals.ts";
import { Range } from "./range.ts";
import type { Sources } from "./source.ts";
import { convert, type Unit, unitsLike } from "./units.ts";

type Ends = readonly [low: number, high: number];

/** Up to here a number may count the things in a list that pass some test. Above, it has to be the whole list. */
const LARGEST_PARTIAL_COUNT = 25;

/** Whether a source states the figure, rounded or not, in any unit or scale. */
export function isStated(figure: Figure, sources: Sources): boolean {
  return figure.readings.some((reading) => {
    const ends = roundedFrom(reading, figure);
    const ranges = [ends, ...rescaled(ends, reading, figure)].map(([low, high]) => new Range(low, high));
    return (
      sources.some((source) => ranges.some(figure.isAmount ? source.holdsAmount : source.holdsNumeral)) ||
      sources.some((source) => ranges.some(source.holdsWorded)) ||
      figure.units.some((unit) => isConverted(loosened(ends, reading), unit, sources))
    );
  });
}

export function isCount({ dimension, readings, scale }: Figure, sources: Sources): boolean {
  const { value = 0, step } = readings[0] ?? {};
  if (dimension || step !== 1 || scale !== 1) return false;
  const most = value <= LARGEST_PARTIAL_COUNT ? Number.POSITIVE_INFINITY : value;
  return sources.some((source) => source.holdsListOf(value, most));
}

/** The true values of which a figure is a fair rounding. */
export function roundedFrom({ value, step }: Reading, figure: Figure): Ends {
  const { hedge } = figure;
  const half = step * 0.500001;
  if (value === 0 || (isYear(figure) && !hedge)) return [value - half, value + half];
  let round = step;
  while (Math.round(value / step) % Math.round((round * 10) / step) === 0) round *= 10;
  if (hedge && round === step && Math.round(value / step) % 5 === 0) round *= 5;
  // Zeros at the end are a sign of rounding, but "2,000" does not stand for 1,600 unless the answer says so.
  const slack = Math.max(half, Math.min(round / 2, value * (hedge ? 0.1 : value >= 1000 ? 0.03 : 0)));
  const reach = Math.max(step, Math.min(round, value / 4));
  if (hedge === "above") return [value - half, value + reach];
  if (hedge === "below") return [value - reach, value + half];
  // Models cut decimals off as well as round them.
  return [value - slack, value + Math.max(slack, step === 1 && !hedge ? 0 : step * 0.99)];
}

/** Shares for percentages, cents for money, and tables that count in thousands or millions. */
function rescaled([low, high]: Ends, { value, step }: Reading, { dimension, scale }: Figure): Ends[] {
  const over = (divisor: number): Ends => [low / divisor, high / divisor];
  const precise = value / step >= 100;
  const ranges = [1e3, 1e6, 1e9].filter((divisor) => precise && divisor <= scale).map(over);
  if (scale > 1 && step < scale) ranges.push([value / scale - 1e-9, value / scale + 1e-9]);
  if (dimension === "percent" && Math.round(value) % 100 !== 0) ranges.push(over(100));
  if (dimension === "money" && scale === 1) ranges.push([value * 100 - 1e-6, value * 100 + 1e-6]);
  return ranges;
}

/** A converted value is often rounded to fives: an oven at 350°F is at 175°C. */
function loosened([low, high]: Ends, { value, step }: Reading): Ends {
  const slack = Math.round(value / step) % 5 === 0 ? value * 0.02 : 0;
  return [Math.min(low, value - slack), Math.max(high, value + slack)];
}

function isConverted([low, high]: Ends, unit: Unit, sources: Sources): boolean {
  // Signs are not kept, and a temperature converts differently below zero.
  const signs = unit.dimension === "temperature" ? [1, -1] : [1];
  return unitsLike(unit).some((other) =>
    signs.some((sign) => {
      const ends = [low, high].map((end) => Math.abs(convert(sign * end, unit, other)));
      const range = new Range(Math.min(...ends), Math.max(...ends));
      return sources.some((source) => source.holdsQuantity(range, other));
    }),
  );
}
