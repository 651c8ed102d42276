// How `once` identifies a call, and keeps its result.

import { isObject, UsageError } from "../../core/index.ts";
import { hashOf } from "../target.ts";

/** A value after its way through JSON, where a `Date` becomes a string. */
export type Stored<T> = T extends { toJSON(): infer Json }
  ? Json
  : T extends object
    ? { [Key in keyof T]: Stored<T[Key]> }
    : T;

/** What a template literal makes of a missing or wrong field. All such calls would share one key. */
const MISTAKEN_KEY = /\bundefined\b|\[object \w+\]|^(?:null|NaN)?$/;

/** 32 characters fit every provider's limit, and give nothing away. */
export function idempotencyKeyOf(name: string, key: unknown): string {
  const isScalar = typeof key === "string" || typeof key === "bigint" || Number.isSafeInteger(key);
  if (!isScalar || MISTAKEN_KEY.test(String(key).trim())) {
    throw new UsageError(
      `once: the key of ${name} must be a whole number, or a string that is not empty and holds no "undefined". Nothing was done.`,
    );
  }
  return hashOf(JSON.stringify([name, String(key)])).slice(0, 32);
}

/** The same for equal inputs, in whatever order their fields come. */
export function fingerprintOf(name: string, input: unknown): string {
  try {
    const plain = JSON.stringify([input], (_, value: unknown) => {
      if (value instanceof Map || value instanceof Set) return [...value];
      return typeof value === "bigint" ? String(value) : value;
    });
    return hashOf(JSON.stringify(JSON.parse(plain, (_, value: unknown) => (isObject(value) ? sorted(value) : value))));
  } catch (cause) {
    throw new UsageError(`once: the input of ${name} cannot be written as JSON. Pass plain data. Nothing was done.`, {
      cause,
    });
  }
}

function sorted(object: object): object {
  return Object.fromEntries(Object.entries(object).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** A copy to store. A result is lost whole, rather than replayed with `{}` where a `Map` or a `Response` was. */
export function storable(result: unknown): { result?: unknown; isResultLost?: true } {
  try {
    const json = JSON.stringify({ result }, (_, value: unknown) => {
      if (isObject(value) && Object.prototype.toString.call(value) !== "[object Object]") throw new TypeError();
      return value;
    });
    return JSON.parse(json);
  } catch {
    return { isResultLost: true };
  }
}
