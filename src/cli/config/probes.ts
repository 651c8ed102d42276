import { z } from "zod";
import { FEWEST_CONTEXT_TOKENS, MOST_CONTEXT_TOKENS, PROBES } from "../../commands/doctor/index.ts";
import { checkNeedle, DEFAULT_TIMEOUT } from "../../commands/needle/index.ts";
import {
  APIS,
  headers,
  headerValue,
  httpUrl,
  isObject,
  messageOf,
  numeric,
  oneOrMore,
  parsed,
  seconds,
} from "../../core/index.ts";
import { checkCron, checkTimezone, type ScheduledProbe } from "../../monitor/index.ts";

const text = z.string().min(1);
/** YAML reads the 8 in `[agent, --turns, 8]` as a number. */
const word = z.preprocess(
  (value) => (typeof value === "number" ? String(value) : value),
  z.string({ error: 'It must be text. Put quotes around it: "{prompt}".' }),
);

const command = z.preprocess(
  (value) => (typeof value === "string" && !/\s/.test(value) ? [value] : value),
  z.array(word, { error: 'It runs with no shell, so list its words: [python, agent.py, "{prompt}"].' }).min(1),
);

const needle = z
  .strictObject({
    command,
    url: text,
    data: text,
    headers,
    prompt: text,
    host: text,
    port: numeric(z.int().min(0).max(65535)),
    publicUrl: text,
    folder: text,
    plant: text,
    remove: text,
  })
  .partial()
  .superRefine((settings, context) => {
    try {
      checkNeedle(settings, (key) => `\`${key}\``);
    } catch (error) {
      context.addIssue(messageOf(error));
    }
  });

const doctor = z.preprocess(
  (value) => (isObject(value) ? value : { probes: value }),
  z
    .strictObject({
      probes: oneOrMore(z.enum(PROBES), 1).default(["tools"]),
      url: httpUrl.optional(),
      model: oneOrMore(text, 1).optional(),
      key: z.string().trim().pipe(headerValue).optional(),
      headers,
      context: numeric(z.int().min(FEWEST_CONTEXT_TOKENS).max(MOST_CONTEXT_TOKENS)).optional(),
      api: z.enum(APIS).optional(),
    })
    .refine(({ url, model }) => !url || model, "With `url`, name the `model` to ask for."),
);

const probe = z
  .strictObject({
    name: z
      .string()
      .regex(/^[\w-]{1,64}$/, "It may hold up to 64 letters, digits, - and _.")
      .optional(),
    cron: parsed(checkCron),
    timezone: parsed(checkTimezone).default("UTC"),
    timeout: seconds.default(DEFAULT_TIMEOUT),
    needle: needle.optional(),
    doctor: doctor.optional(),
  })
  .transform(({ name, needle, doctor, ...schedule }, context): ScheduledProbe => {
    if (needle && !doctor) return { name: name ?? "needle", ...schedule, needle };
    if (doctor && !needle) return { name: name ?? "doctor", ...schedule, doctor };
    context.addIssue("A probe has one of `needle` and `doctor`, such as `doctor: tools`. Start each with its own `-`.");
    return z.NEVER;
  });

export const probes = oneOrMore(probe).superRefine((all, context) => {
  const index = all.findIndex(({ name }, at) => all.slice(0, at).some((other) => other.name === name));
  const message = "An earlier probe has the same name. Give each its own `name`.";
  if (index >= 0) context.addIssue({ code: "custom", path: [index], message });
});
