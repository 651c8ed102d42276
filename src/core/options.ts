import { UsageError } from "./errors.ts";
import { isObject } from "./json.ts";
import { HEADER_VALUE, isHttpUrl } from "./text.ts";

// Checks for the library's options. JavaScript callers have no compiler, and a misspelled safeguard is no safeguard.
// The config file has zod for this, which the library must not load.

/** Throws a `UsageError` that names `path`. It never quotes the value, which may be a key. */
export type Check = (value: unknown, path: string) => void;

export function must(wanted: string, test: (value: unknown) => boolean): Check {
  return (value, path) => {
    if (!test(value)) throw new UsageError(`${path} must be ${wanted}.`);
  };
}

export const aString = must("a string", (value) => typeof value === "string");
export const someText = must("a string that is not empty", (value) => typeof value === "string" && /\S/.test(value));
export const aBoolean = must("true or false", (value) => typeof value === "boolean");
export const aFunction = must("a function", (value) => typeof value === "function");
export const aPattern = must("a RegExp", (value) => value instanceof RegExp);
export const anObject = must("an object", isObject);
export const aCount = must("a whole number above 0", (value) => Number.isInteger(value) && Number(value) > 0);

/** A day. Far longer overflows a timer, which then fires at once. */
export const MAX_SECONDS = 86_400;
export const someSeconds = must(
  `a number of seconds above 0, up to ${MAX_SECONDS}`,
  (value) => typeof value === "number" && value > 0 && value <= MAX_SECONDS,
);

export function oneOf(values: readonly string[]): Check {
  return must(`one of: ${values.join(", ")}`, (value) => values.some((each) => each === value));
}

export function listOf(item: Check, least = 0): Check {
  const list = must(
    least > 0 ? "a list that is not empty" : "a list",
    (value) => Array.isArray(value) && value.length >= least,
  );
  return (value, path) => {
    list(value, path);
    for (const [index, each] of (value as unknown[]).entries()) item(each, `${path}[${index}]`);
  };
}

export function recordOf(item: Check): Check {
  return (value, path) => {
    anObject(value, path);
    for (const [key, each] of Object.entries(value as object)) item(each, `${path}.${key}`);
  };
}

/** An object with no keys but these. One that is not `required` may be left out, or be `undefined`. */
export function fields(checks: Record<string, Check>, ...required: string[]): Check {
  return (value, path) => {
    anObject(value, path);
    const given = value as Record<string, unknown>;
    const stranger = Object.keys(given).find((key) => !Object.hasOwn(checks, key));
    if (stranger) throw new UsageError(`${path} has no "${stranger}". Use: ${Object.keys(checks).join(", ")}.`);
    for (const [key, check] of Object.entries(checks)) {
      if (given[key] !== undefined || required.includes(key)) check(given[key], `${path}.${key}`);
    }
  };
}

export const aUrl = must(
  "a string with a URL that starts with http:// or https://",
  (value) => typeof value === "string" && isHttpUrl(value),
);
export const aHeaderValue = must(
  "printable ASCII on one line, and not empty",
  (value) => typeof value === "string" && HEADER_VALUE.test(value.trim()),
);

export const someHeaders: Check = (value, path) => {
  recordOf(aHeaderValue)(value, path);
  const odd = Object.keys(value as object).find((name) => !/^[\w-]+$/.test(name));
  if (odd !== undefined) throw new UsageError(`${path} has "${odd}", which is no header name.`);
};
