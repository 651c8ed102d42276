// The values that the library's options, the config file and suites are made of.

import { z } from "zod";
import { messageOf } from "./errors.ts";
import { HEADER_VALUE } from "./text.ts";

/** A day. Far longer overflows a timer, which then fires at once. */
export const MAX_SECONDS = 86_400;

/** A schema for each key of `T`, all of which may be left out. */
export type Shape<T> = { [Key in keyof Required<T>]: z.ZodOptional<z.ZodType<Required<T>[Key]>> };

/** A value that zod has no type for. It is passed on as it is, not copied. */
export function custom<T>(what: string, test: (value: unknown) => boolean): z.ZodType<T, T> {
  return z.custom<T>(test, `It must be ${what}.`);
}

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

/** A key that may be left out, with what the reference says of it. The code that reads it applies the default. */
export function setting<T extends z.ZodType>(schema: T, description: string, byDefault?: unknown): z.ZodOptional<T> {
  return schema.optional().meta({ description, ...(byDefault !== undefined && { default: byDefault }) });
}

/** What a file may hold, with the meaning and default of each key. */
export function toJsonSchema(schema: z.ZodType): object {
  return z.toJSONSchema(schema, {
    target: "draft-7",
    io: "input",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      if (zodSchema._zod.def.type === "custom") jsonSchema.not = {};
      // zod leaves out the default of a value that is transformed.
      const byDefault = z.globalRegistry.get(zodSchema)?.default;
      if (byDefault !== undefined) jsonSchema.default = byDefault;
    },
  });
}

export const someText = z.string().regex(/\S/, "It is empty. Fill it in, or remove it.");
export const identifier = z.string().regex(/^[\w-]{1,64}$/, "It may hold only letters, digits, - and _, up to 64.");
export const someFunction = custom<unknown>("a function", (value) => typeof value === "function");
export const httpUrl = z
  .url({ protocol: /^https?$/, error: "It must be a URL that starts with http:// or https://." })
  .transform((text) => new URL(text));

/** How values are written. A schema that takes one serves both the library's options and the config file. */
export interface Notation {
  count: z.ZodType<number, number>;
  seconds: z.ZodType<number, number>;
  pattern: z.ZodType<RegExp>;
  headerValue: z.ZodType<string, string>;
  /** Text in a list. */
  item: z.ZodString;
  list<T>(item: z.ZodType<T>, least?: number): z.ZodType<T[]>;
}

export function headersIn({ headerValue }: Notation): z.ZodType<Record<string, string>, Record<string, string>> {
  const name = z.string().regex(/^[\w-]+$/);
  return z.record(name.toLowerCase(), headerValue);
}

export const IN_CODE: Notation = {
  count: z.int().positive(),
  seconds: z.number("It must be a number of seconds.").pipe(z.number().positive().max(MAX_SECONDS)),
  pattern: custom<RegExp>("a RegExp", (value) => value instanceof RegExp),
  headerValue: z.string().trim().regex(HEADER_VALUE, "It must be printable ASCII on one line, and not empty."),
  item: z.string(),
  list: (item, least = 0) => z.array(item).min(least),
};
