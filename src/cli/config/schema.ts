import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { APIS } from "../../core/exchange.ts";
import { MODES } from "../../guard/settings.ts";
import { parseUpstreamUrl } from "../../guard/upstream.ts";

/** A string that `parse` turns into something else, or throws on. */
function parsed<T>(parse: (text: string) => T): z.ZodType<T, string> {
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
const numeric = <T extends z.ZodType>(schema: T): z.ZodPreprocess<T> =>
  z.preprocess((value) => (typeof value === "string" && /^\d+(?:\.\d+)?$/.test(value) ? Number(value) : value), schema);
const count = numeric(z.int().positive());
/** Up to a day: far longer overflows a timer, which then fires at once. */
const seconds = numeric(z.number().positive().max(86_400));
/** Bare, or as in JavaScript with its flags: /revenue/i. */
const pattern = parsed((text) => {
  const [, source = text, flags] = /^\/(.+)\/([imsu]*)$/s.exec(text) ?? [];
  return new RegExp(source, flags);
});
const headerValue = z
  .string()
  .regex(/^[\x20-\x7e]+$/, "It must be printable ASCII on one line.")
  .refine(
    (value) => !/(?:^| )\$[A-Z_][A-Z\d_]*$/.test(value),
    "To read an environment variable, put its name in braces after the $.",
  );

const upstreamFields = z.strictObject({
  url: parsed(parseUpstreamUrl),
  key: z.string().trim().pipe(headerValue).optional(),
  model: z.string().min(1).optional(),
  headers: z
    .record(
      z
        .string()
        .regex(/^[\w-]+$/)
        .toLowerCase(),
      headerValue,
    )
    .optional(),
  forwardKey: z.boolean().optional(),
  apis: z.array(z.enum(APIS)).optional(),
});

const upstream = z.preprocess((value) => (typeof value === "string" ? { url: value } : value), upstreamFields);

const aliasStep = z.preprocess(
  (value) => (typeof value !== "string" ? value : value.includes("://") ? { url: value } : { model: value }),
  upstreamFields.partial(),
);

const listOf = <T extends z.ZodType>(item: T, least = 0): z.ZodPreprocess<z.ZodArray<T>> =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item).min(least));

const contract = z.strictObject({
  exempt: z.boolean(),
  allowEmpty: z.boolean(),
  mustMatch: pattern,
  mustNotMatch: pattern,
  requiredKeys: listOf(z.string().refine((key) => !key.includes(", "), "Put several keys in brackets: [a, b].")),
  minLength: count,
});

export const ConfigFile = z
  .strictObject({
    mode: z.enum(MODES),
    upstream,
    fallbacks: listOf(upstream),
    models: z
      .record(z.string(), listOf(aliasStep, 1))
      .refine((models) => Object.keys(models).length > 0, "It names no alias. Add one with its chain, or remove it."),
    attempts: count,
    timeouts: z.strictObject({ silence: seconds, deadline: seconds }).partial(),
    budget: z.strictObject({ calls: count, seconds }).partial(),
    dateLine: z.boolean(),
    toolsProbe: z.boolean(),
    rules: z.record(z.string(), z.enum(["off", "warning", "error"])),
    customRules: listOf(z.string()),
    tools: z.record(z.string(), contract.partial()),
    loop: z.strictObject({ repeats: count, rounds: count }).partial(),
    serve: z.strictObject({ host: z.string(), port: numeric(z.int().min(0).max(65535)), token: headerValue }).partial(),
  })
  .partial();
