import { Calendar } from "./calendar.ts";
import { columnsOf, listLengths } from "./columns.ts";
import { plainSource } from "./plain-text.ts";
import { sortedNumbers } from "./source-numbers.ts";
import { Substrings } from "./substrings.ts";
import type { Unit } from "./units.ts";

/** What one source holds. Each part is built when it is first asked for. */
export interface Source {
  numbers(): Float64Array;
  columns(): number[][];
  listLengths(): number[];
  calendar(): Calendar;
  substrings(): Substrings;
  mayUse(unit: Unit): boolean;
}

// A transcript is judged once for each assistant turn, always with the same turn objects.
const indexed = new WeakMap<object, { text: string; source: Source }>();

export function indexSource(holder: { text: string }): Source {
  const known = indexed.get(holder);
  if (known?.text === holder.text) return known.source;
  const source = lazyIndex(holder.text);
  indexed.set(holder, { text: holder.text, source });
  return source;
}

export function lazy<T extends NonNullable<unknown>>(build: () => T): () => T {
  let value: T | undefined;
  return () => {
    value ??= build();
    return value;
  };
}

function lazyIndex(raw: string): Source {
  const text = lazy(() => plainSource(raw));
  const units = new Map<Unit, boolean>();
  return {
    numbers: lazy(() => sortedNumbers(text())),
    columns: lazy(() => columnsOf(text())),
    listLengths: lazy(() => listLengths(text())),
    calendar: lazy(() => new Calendar(text())),
    substrings: lazy(() => new Substrings(text())),
    mayUse(unit) {
      const used = units.get(unit) ?? unit.clue.test(text());
      units.set(unit, used);
      return used;
    },
  };
}
