// The values that the config and scenario files have in common.

import { z } from "zod";
import { messageOf } from "./errors.ts";
import { MAX_SECONDS } from "./options.ts";
import { HEADER_VALUE } from "./text.ts";

/** A string that `parse` turns into something else, or throws on. */
export function parsed<T>(parse: (text: string) => T): z.ZodType<T, string> {
  return z.string().transform((text, context) => {
    try {
      return parse(text);
    } catch (error) {
      context.addIssue(messageOf(error));
      return z.NEVER;
    }
  });
}

// A number that came from an environment variable is still a string.
export const numeric = <T extends z.ZodType>(schema: T): z.ZodPreprocess<T> =>
  z.preprocess((value) => (typeof value === "string" && /^\d+(?:\.\d+)?$/.test(value) ? Number(value) : value), schema);
export const count = numeric(z.int().positive());
const inSeconds = z.number({ error: "It must be a number of seconds, with no unit: 900 for 15 minutes." });
export const wholeSeconds = (most: number): z.ZodType<number> => numeric(inSeconds.pipe(z.int().positive().max(most)));
export const seconds = numeric(inSeconds.pipe(z.number().positive().max(MAX_SECONDS)));
/** Bare, or as in JavaScript with its flags: /revenue/i. A `g` changes nothing. */
export const pattern = parsed((text) => {
  const [, source = text, flags] = /^\/(.+)\/g?([imsu]*)$/s.exec(text) ?? [];
  return new RegExp(source, flags);
});
export const headerValue = z
  .string()
  .regex(HEADER_VALUE, "It must be printable ASCII on one line.")
  .refine(
    (value) => !/(?:^| )\$[A-Z_][A-Z\d_]*$/.test(value),
    "To read an environment variable, put its name in braces after the $.",
  );
export const headers = z
  .record(
    z
      .string()
      .regex(/^[\w-]+$/)
      .toLowerCase(),
    headerValue,
  )
  .optional();

export const oneOrMore = <T extends z.ZodType>(item: T, least = 0): z.ZodPreprocess<z.ZodArray<T>> =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item).min(least));

export const httpUrl = z
  .url({ protocol: /^https?$/, error: "It must be a URL that starts with http:// or https://." })
  .transform((text) => new URL(text));
