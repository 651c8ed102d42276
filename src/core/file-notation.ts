// How values are written in a YAML file, where there is no RegExp and a number may come from the environment.

import { z } from "zod";
import { IN_CODE, MAX_SECONDS, type Notation, parsed } from "./schemas.ts";

/** A number that came from an environment variable is still a string. */
export function numeric(schema: z.ZodType<number>): z.ZodType<number, number> {
  const read = (value: unknown): unknown =>
    typeof value === "string" && /^\d+(?:\.\d+)?$/.test(value) ? Number(value) : value;
  return z.preprocess(read, schema) as z.ZodType<number, number>;
}

const inSeconds = z.number("It must be a number of seconds, with no unit: 900 for 15 minutes.");

export function wholeSeconds(most: number): z.ZodType<number> {
  return numeric(inSeconds.pipe(z.int().positive().max(most)));
}

export const IN_FILE: Notation = {
  count: numeric(IN_CODE.count),
  seconds: numeric(inSeconds.pipe(z.number().positive().max(MAX_SECONDS))),
  // Bare, or as in JavaScript with its flags: /revenue/i. A `g` changes nothing.
  pattern: parsed((text) => {
    const [, source = text, flags] = /^\/(.+)\/g?([imsu]*)$/s.exec(text) ?? [];
    return new RegExp(source, flags);
  }),
  headerValue: IN_CODE.headerValue.refine(
    (value) => !/(?:^| )\$[A-Z_][A-Z\d_]*$/.test(value),
    "To read an environment variable, put its name in braces after the $.",
  ),
  item: z.string().refine((text) => !text.includes(", "), "Put several in brackets: [a, b]."),
  // A list of one may be written as its item.
  list: (item, least) => z.preprocess((value) => (Array.isArray(value) ? value : [value]), IN_CODE.list(item, least)),
};
