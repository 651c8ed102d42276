import { z } from "zod";
import { UsageError } from "./errors.ts";

/** A wrong setting. The message gives the cause and the fix, and never quotes a value, which may be a key. */
export interface Mistake {
  path: PropertyKey[];
  message: string;
}

/** Where settings were written, which decides how a mistake in them is put. */
export interface Origin {
  /** What to call zod's types. */
  typeNames: Record<string, string>;
  /** A line for each mistake, with its place. */
  explain(mistakes: Mistake[]): string[];
}

const TYPE_NAMES: Record<string, string> = {
  object: "an object",
  record: "a plain object",
  array: "a list",
  boolean: "true or false",
  int: "a whole number",
  number: "a number",
  string: "a string",
};

/**
 * Parses options or a file's settings, or throws a `UsageError` that lists every mistake. For an argument, the origin
 * is its name, such as "webReader: options".
 */
export function validate<T>(schema: z.ZodType<T>, value: unknown, origin: string | Origin): T {
  const { typeNames, explain } = typeof origin === "string" ? argument(origin) : origin;
  const names = { ...TYPE_NAMES, ...typeNames };
  // Compiling a schema costs more than the few parses that most of them get.
  const result = schema.safeParse(value, { error: (issue) => describe(issue, names), jitless: true });
  if (result.success) return result.data;
  throw new UsageError(explain(result.error.issues.flatMap(mistakesOf)).join("\n"));
}

function argument(name: string): Origin {
  return {
    typeNames: {},
    explain: (mistakes) =>
      mistakes.map(({ path, message }) => `${name}${z.core.toDotPath(["_", ...path]).slice(1)}: ${message}`),
  };
}

function mistakesOf(issue: z.core.$ZodIssue): Mistake[] {
  const { path, message } = issue;
  if (issue.code === "unrecognized_keys") return [{ path: [...path, ...issue.keys.slice(0, 1)], message }];
  // When only one form of a union fits on the outside, the mistake is inside that form.
  const fitting = issue.code === "invalid_union" ? issue.errors.filter((form) => form.every(isInside)) : [];
  if (fitting.length !== 1) return [{ path, message }];
  return fitting.flat().flatMap((inner) => mistakesOf({ ...inner, path: [...path, ...inner.path] }));
}

function isInside({ path }: z.core.$ZodIssue): boolean {
  return path.length > 0;
}

function describe(issue: z.core.$ZodRawIssue, typeNames: Origin["typeNames"]): string | undefined {
  switch (issue.code) {
    case "unrecognized_keys":
      return `There is no such setting. Use one of: ${Object.keys((issue.inst as z.ZodObject).shape).join(", ")}.`;
    case "invalid_value":
      return `It must be one of: ${issue.values.join(", ")}.`;
    case "invalid_type":
      return issue.input === undefined
        ? "It is missing. Add it."
        : `It must be ${typeNames[issue.expected] ?? issue.expected}.`;
    case "too_small":
      if (issue.origin === "array" || issue.origin === "string") return "It is empty. Fill it in, or remove it.";
      return `It must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}.`;
    case "too_big":
      return `It must be at most ${issue.maximum}${issue.origin === "string" ? " characters" : ""}.`;
    case "invalid_key":
      return "This name may hold only letters, digits, - and _.";
    default:
      return undefined;
  }
}
