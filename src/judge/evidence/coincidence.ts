import type { Figure } from "./figures.ts";
import { roundedFrom } from "./held-figure.ts";
import type { Reading } from "./numerals.ts";

/** How often one line of search may explain a number that was picked at random. */
const COINCIDENCE_RATE = 0.03;
/** Near misses that are forgiven among numbers in plain view, or a figure as coarse as 14 could never be 20 - 6. */
const FORGIVEN = 2;
const MOST_RESULTS = 12_000;

/** The results of one line of search, the likeliest first. They come in batches, since each `yield` is slow. */
export type Results = Iterable<number[]>;

/** Whether a result is the figure, after so few near misses that the hit is no coincidence. */
export function reaches(results: Results, reading: Reading, figure: Figure, inView: boolean): boolean {
  const { value, step } = reading;
  const [low, high] = roundedFrom(reading, figure);
  const triesFor = (width: number): number =>
    Math.max((COINCIDENCE_RATE * value) / width, inView && width <= value / 8 ? FORGIVEN + 1 : 0);
  // An exact hit is less likely to be a coincidence than one that needs rounding, so it is looked for longer.
  const [exactTries, roundedTries] = [Math.max(triesFor(step), inView ? FORGIVEN + 1 : 0), triesFor(high - low)];
  const misses = new NearMisses(step, high - low);
  let tried = 0;
  for (const batch of results) {
    for (const result of batch) {
      if (++tried > MOST_RESULTS) return false;
      if (Math.abs(result - value) > value / 2) continue;
      const isExact = Math.abs(result - value) < step / 1e4;
      if (isExact || (result >= low && result <= high)) {
        const { exact, rounded } = misses.count();
        if (exact + 1 > exactTries) return false;
        if (isExact || rounded + 1 <= roundedTries) return true;
      }
      misses.add(result);
    }
  }
  return false;
}

/** Telling misses apart is slow, so it waits until there is a hit to weigh. */
class NearMisses {
  readonly #step: number;
  readonly #width: number;
  readonly #uncounted: number[] = [];
  readonly #exact = new Set<number>();
  readonly #rounded = new Set<number>();

  constructor(step: number, width: number) {
    this.#step = step;
    this.#width = width;
  }

  add(result: number): void {
    this.#uncounted.push(result);
  }

  /** How many other figures the misses would have explained. */
  count(): { exact: number; rounded: number } {
    for (const miss of this.#uncounted.splice(0)) {
      this.#rounded.add(Math.round(miss / this.#width));
      const steps = Math.round(miss / this.#step);
      if (Math.abs(miss / this.#step - steps) < 1e-4) this.#exact.add(steps);
    }
    return { exact: this.#exact.size, rounded: this.#rounded.size };
  }
}
