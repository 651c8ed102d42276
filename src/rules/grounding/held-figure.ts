import { type Figure, isYear } from "./figures.ts";
import type { Reading } from "./numerals.ts";
import type { Source } from "./source.ts";
import { holdsBetween } from "./source-numbers.ts";
import { convert, type Unit, unitsLike } from "./units.ts";

export type Range = readonly [low: number, high: number];

/** Up to here a number may count the things in a list that pass some test. Above, it has to be the whole list. */
const LARGEST_PARTIAL_COUNT = 25;

/** Whether a source states the figure, rounded or not, in any unit or scale. */
export function isStated(figure: Figure, sources: readonly Source[]): boolean {
  return figure.readings.some((reading) => {
    const range = roundedFrom(reading, figure);
    const ranges = [range, ...rescaled(range, reading, figure)];
    return (
      sources.some((source) =>
        ranges.some((each) => holdsBetween(figure.isAmount ? source.amounts() : source.numbers(), ...each)),
      ) || figure.units.some((unit) => isConverted(loosened(range, reading), unit, sources))
    );
  });
}

export function isCount({ dimension, readings, scale }: Figure, sources: readonly Source[]): boolean {
  const { value = 0, step } = readings[0] ?? {};
  if (dimension || step !== 1 || scale !== 1) return false;
  const fits = (length: number): boolean => length === value || (length > value && value <= LARGEST_PARTIAL_COUNT);
  return sources.some((source) => source.listLengths().some(fits));
}

/** The true values of which a figure is a fair rounding. */
export function roundedFrom({ value, step }: Reading, figure: Figure): Range {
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
function rescaled([low, high]: Range, { value, step }: Reading, { dimension, scale }: Figure): Range[] {
  const over = (divisor: number): Range => [low / divisor, high / divisor];
  const precise = value / step >= 100;
  const ranges = [1e3, 1e6, 1e9].filter((divisor) => precise && divisor <= scale).map(over);
  if (scale > 1 && step < scale) ranges.push([value / scale - 1e-9, value / scale + 1e-9]);
  if (dimension === "percent" && Math.round(value) % 100 !== 0) ranges.push(over(100));
  if (dimension === "money" && scale === 1) ranges.push([value * 100 - 1e-6, value * 100 + 1e-6]);
  return ranges;
}

/** A converted value is often rounded to fives: an oven at 350°F is at 175°C. */
function loosened([low, high]: Range, { value, step }: Reading): Range {
  const slack = Math.round(value / step) % 5 === 0 ? value * 0.02 : 0;
  return [Math.min(low, value - slack), Math.max(high, value + slack)];
}

function isConverted([low, high]: Range, unit: Unit, sources: readonly Source[]): boolean {
  // Signs are not kept, and a temperature converts differently below zero.
  const signs = unit.dimension === "temperature" ? [1, -1] : [1];
  return unitsLike(unit).some((other) =>
    signs.some((sign) => {
      const ends = [low, high].map((end) => Math.abs(convert(sign * end, unit, other)));
      return sources.some((source) => holdsBetween(source.numbersIn(other), Math.min(...ends), Math.max(...ends)));
    }),
  );
}
