import { lazy } from "../../core/index.ts";
import { Dates, NEIGHBOURING_DAY, Times } from "./calendar.ts";
import { columnsOf, listLengths, REACH } from "./columns.ts";
import type { Day } from "./dates.ts";
import { plainSource } from "./plain-text.ts";
import type { Range } from "./range.ts";
import { mayBeWorded, numeralsIn, quantitiesIn, wordedNumbersIn } from "./source-numbers.ts";
import { withoutStatuses } from "./status.ts";
import { mayStartIn, Substrings, squeeze } from "./substrings.ts";
import type { Unit } from "./units.ts";

/** What one text holds. A few searches settle most answers, so an index is built only when it is needed. */
export interface Source {
  holdsNumeral(range: Range): boolean;
  /** The same, without HTTP statuses and the days and months of ISO dates. In a very long text they count. */
  holdsAmount(range: Range): boolean;
  /** "Two hundred", "half" or "2h 35m". */
  holdsWorded(range: Range): boolean;
  /** In a very long text, or under a heading that names the unit, any amount may be in it. */
  holdsQuantity(range: Range, unit: Unit): boolean;
  holdsListOf(fewest: number, most: number): boolean;
  /** Whatever the case, spacing and punctuation. The needle comes from `squeeze`. */
  holdsSqueezed(needle: Uint16Array): boolean;
  /** A quick yes for most of what `holdsSqueezed` finds. */
  showsVerbatim(needle: string): boolean;
  columns(): number[][];
  /** `yearKnown` says that the year is stated somewhere, so that it can complete a date that has none. */
  holdsDate(date: Day, yearKnown: boolean): boolean;
  /** In minutes since midnight. */
  holdsTime(time: number): boolean;
  /** A date one day from a known one may follow from this text. */
  pointsToNeighbours(): boolean;
}

/** Each search reads the whole text. After so many, an index is cheaper. */
const MOST_SEARCHES = 30;
/** So short a text is read faster than it is remembered. */
const SHORT = 200;
const MONTH_AND_DAY = /-(?<=\b(?:19|20)\d\d-)[01]\d-[0-3]\d(?!\d)/g;
/** The capital that starts the last word of a key such as `distanceKm`. */
const KEY_SUFFIX = /[A-Z](?<=[a-z].)(?=[A-Za-z]{0,9}\\{0,3}["']:)/g;

// A transcript is judged once for each assistant turn, against the same earlier turns.
const byHolder = new WeakMap<object, { text: string; source: Source }>();

/** The texts that an answer may rest on. The latest is the likeliest, so the others are often never read. */
export class Sources {
  readonly #holders: readonly { text: string }[];
  readonly #read: (Source | undefined)[];

  constructor(holders: readonly { text: string }[]) {
    this.#holders = holders;
    this.#read = new Array(holders.length);
  }

  some(test: (source: Source) => boolean): boolean {
    return this.#holders.findLastIndex((holder, at) => test(this.#sourceOf(holder, at))) >= 0;
  }

  /** The latest first. */
  latest(count: number): Source[] {
    const first = Math.max(0, this.#holders.length - count);
    return this.#holders
      .slice(first)
      .map((holder, at) => this.#sourceOf(holder, first + at))
      .reverse();
  }

  #sourceOf(holder: { text: string }, at: number): Source {
    this.#read[at] ??= sourceOf(holder);
    return this.#read[at];
  }
}

function sourceOf(holder: { text: string }): Source {
  const { text } = holder;
  if (text.length < SHORT) return readSource(plainSource(text));
  const known = byHolder.get(holder);
  if (known?.text === text) return known.source;
  const source = readSource(plainSource(text));
  byHolder.set(holder, { text, source });
  return source;
}

function readSource(text: string): Source {
  let searches = 0;
  const maySearch = (): boolean => searches++ < MOST_SEARCHES;
  const numeralsOf = (read: () => string): Source["holdsNumeral"] => {
    const index = lazy(() => sorted(numeralsIn(read())));
    return (range) =>
      range.digits && maySearch()
        ? numeralsIn(read(), range.digits).some((value) => range.includes(value))
        : range.includesAnyOf(index());
  };
  const isLong = text.length > REACH;
  const holdsNumeral = numeralsOf(() => text);
  const holdsAmount = isLong ? holdsNumeral : numeralsOf(lazy(() => withoutStatuses(text.replace(MONTH_AND_DAY, " "))));

  const worded = lazy(() => sorted(wordedNumbersIn(text)));
  const holdsWorded = (range: Range): boolean =>
    (!maySearch() || mayBeWorded(text, range)) && range.includesAnyOf(worded());

  const headings = lazy(() => text.replace(KEY_SUFFIX, "_$&"));
  const byUnit = lazy(() => new Map<Unit, Float64Array | "any">());
  const holdsQuantity = (range: Range, unit: Unit): boolean => {
    const isHeld = holdsAmount(range) || holdsWorded(range);
    // "An hour" is 1 of its unit.
    if (!isHeld && !range.includes(1)) return false;
    const values =
      byUnit().get(unit) ?? (isLong || unit.heading.test(headings()) ? "any" : sorted(quantitiesIn(text, unit)));
    byUnit().set(unit, values);
    return values === "any" ? isHeld : range.includesAnyOf(values);
  };

  const squeezed = lazy(() => squeeze(text));
  const substrings = lazy(() => new Substrings(squeezed()));
  const dates = lazy(() => new Dates(text));
  const times = lazy(() => new Times(text));
  const lengths = lazy(() => listLengths(text));
  return {
    holdsNumeral,
    holdsAmount,
    holdsWorded,
    holdsQuantity,
    // Each thing in a list takes a character at least.
    holdsListOf: (fewest, most) => fewest <= text.length && lengths().some((each) => each >= fewest && each <= most),
    showsVerbatim: (needle) => maySearch() && text.includes(needle),
    holdsSqueezed: (needle) => (!maySearch() || mayStartIn(squeezed(), needle)) && substrings().mayHold(needle),
    columns: lazy(() => columnsOf(text)),
    holdsDate: (date, yearKnown) => dates().holds(date, yearKnown),
    holdsTime: (time) => times().holds(time),
    pointsToNeighbours: lazy(() => NEIGHBOURING_DAY.test(text)),
  };
}

function sorted(values: number[]): Float64Array {
  return new Float64Array(values).sort();
}
