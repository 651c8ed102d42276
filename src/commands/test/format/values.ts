import { z } from "zod";
import { custom, IN_FILE, identifier, parsed } from "../../../core/index.ts";
import type { Pattern } from "../../../library/index.ts";

// The small values of a suite. A shorthand is a union here, since an editor cannot see through a preprocessor.

export const text = z.string().min(1);
export const headers = z.record(identifier, IN_FILE.headerValue);

/** A value that only TypeScript can write. */
export function inCode<T>(test: (value: unknown) => boolean, what: string): z.ZodType<T, T> {
  return custom(`${what}, which only a suite in TypeScript can give`, test);
}

export function callback<T>(): z.ZodType<T, T> {
  return inCode((value) => typeof value === "function", "a function");
}

export function oneOrMany<Out, In>(item: z.ZodType<Out, In>, what: string): z.ZodType<Out[], In | In[]> {
  return z
    .union([item, z.array(item).min(1)], { error: `It must be ${what}, or a list of such.` })
    .transform((value) => (Array.isArray(value) ? value : [value]));
}

export const A_PATTERN = "text or a valid /regular expression/ (put quotes around a number)";

/** Text that is looked for as it is, in any case, unless it is written as in JavaScript: /revenue/i. */
export const pattern: z.ZodType<Pattern, Pattern> = z.union(
  [
    text.pipe(parsed((given) => (/^\/.+\/[imsu]*$/s.test(given) ? regExpOf(given) : given))),
    inCode<RegExp>((value) => value instanceof RegExp, "a RegExp"),
  ],
  { error: `It must be ${A_PATTERN}.` },
);

export const regExp = pattern.transform((value, context): RegExp => {
  if (value instanceof RegExp) return value;
  context.addIssue("It must be a regular expression between slashes, such as /id=(\\d+)/.");
  return z.NEVER;
});

function regExpOf(written: string): RegExp {
  const end = written.lastIndexOf("/");
  return new RegExp(written.slice(1, end), written.slice(end + 1));
}
