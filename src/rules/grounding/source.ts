import { REMEMBERED_BYTES } from "../../core/limits.ts";
import { Memo } from "../../core/memo.ts";
import { Calendar } from "./calendar.ts";
import { columnsOf, listLengths, REACH } from "./columns.ts";
import { plainSource } from "./plain-text.ts";
import { sortedNumbers, sortedQuantities } from "./source-numbers.ts";
import { Substrings } from "./substrings.ts";
import type { Unit } from "./units.ts";

/** What one source holds. Each part is built when it is first asked for. */
export interface Source {
  numbers(): Float64Array;
  /** The numbers without the days and months of ISO dates. In a very long source, all of them. */
  amounts(): Float64Array;
  columns(): number[][];
  listLengths(): number[];
  calendar(): Calendar;
  substrings(): Substrings;
  /** The numbers that may be in a unit. In a very long source, all of them. */
  numbersIn(unit: Unit): Float64Array;
}

/** Roughly what an index takes, however short its text. */
const INDEX_BYTES = 1000;
const MONTH_AND_DAY = /(?<=\b(?:19|20)\d\d)-[01]\d-[0-3]\d(?!\d)/g;
/** Where the last word of a key such as `distanceKm` starts. */
const KEY_SUFFIX = /(?<=[a-z])(?=[A-Z][A-Za-z]{0,9}\\{0,3}["']:)/g;

// An agent resends its history with each request.
const byText = new Memo<string, Source>(REMEMBERED_BYTES);
// A transcript is judged once for each assistant turn, also when its turns are too large for the memo.
const byHolder = new WeakMap<object, { text: string; source: Source }>();

export function indexSource(holder: { text: string }): Source {
  const { text } = holder;
  const known = byHolder.get(holder);
  const remembered = byText.get(text) ?? (known?.text === text ? known.source : undefined);
  if (remembered) return remembered;
  const source = lazyIndex(text);
  byHolder.set(holder, { text, source });
  byText.set(text, source, text.length + INDEX_BYTES);
  return source;
}

function lazy<T extends NonNullable<unknown>>(build: () => T): () => T {
  let value: T | undefined;
  return () => {
    value ??= build();
    return value;
  };
}

/** For a part many times larger than the text by which the memo counts. It is built again after a full collection. */
function weak<T extends object>(build: () => T): () => T {
  let held: WeakRef<T> | undefined;
  return () => {
    const known = held?.deref();
    if (known) return known;
    const value = build();
    held = new WeakRef(value);
    return value;
  };
}

function lazyIndex(raw: string): Source {
  const text = lazy(() => plainSource(raw));
  const numbers = lazy(() => sortedNumbers(text()));
  const amounts = lazy(() => (text().length > REACH ? numbers() : sortedNumbers(text().replace(MONTH_AND_DAY, " "))));
  const headings = lazy(() => text().replace(KEY_SUFFIX, "_"));
  const byUnit = new Map<Unit, Float64Array>();
  return {
    numbers,
    amounts,
    columns: lazy(() => columnsOf(text())),
    listLengths: lazy(() => listLengths(text())),
    calendar: lazy(() => new Calendar(text())),
    substrings: weak(() => new Substrings(text())),
    numbersIn(unit) {
      const found =
        byUnit.get(unit) ??
        (text().length > REACH || unit.heading.test(headings()) ? amounts() : sortedQuantities(text(), unit));
      byUnit.set(unit, found);
      return found;
    },
  };
}
