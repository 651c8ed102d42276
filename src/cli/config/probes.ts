import { z } from "zod";
import { CONTEXT_TOKENS, FEWEST_CONTEXT_TOKENS, MOST_CONTEXT_TOKENS, PROBES } from "../../commands/doctor/index.ts";
import { checkNeedle, DEFAULT_TIMEOUT } from "../../commands/needle/index.ts";
import {
  headersIn,
  httpUrl,
  IN_FILE,
  identifier,
  isObject,
  messageOf,
  numeric,
  parsed,
  setting,
} from "../../core/index.ts";
import { checkCron, checkTimezone, type ScheduledProbe } from "../../monitor/index.ts";
import { APIS } from "../../wire/index.ts";

const { headerValue, list, seconds } = IN_FILE;
const headers = headersIn(IN_FILE);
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
    command: setting(command, "The words that start the agent, with no shell; `{prompt}` and `{url}` are filled in."),
    url: setting(text, "Where to ask an agent that is an HTTP service."),
    data: setting(text, "A body to POST to `url`, in which `{prompt}` is filled in."),
    headers: setting(headers, "Sent with the request to `url`."),
    prompt: setting(text, "What the agent is asked.", "Read {url} and tell me the serial number in it."),
    host: setting(text, "The address on which failloud serves the needle.", "127.0.0.1"),
    port: setting(numeric(z.int().min(0).max(65535)), "The port on which it does, or else a free one."),
    publicUrl: setting(text, "Where the agent reaches the needle; `/ID.txt` is added unless it holds `{id}`."),
    folder: setting(text, "A folder to plant the needle in, as the file `ID.txt`."),
    plant: setting(text, "A shell command that plants the needle under `{id}`, and gets it on standard input."),
    remove: setting(text, "A shell command that removes what `plant` planted."),
  })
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
      probes: list(z.enum(PROBES), 1)
        .prefault(["tools"])
        .describe("The ids of the `doctor` probes to run; `doctor: tools` is short for it."),
      url: setting(httpUrl, "One server to examine, in place of every upstream and model of the gateway's chains."),
      model: setting(list(text, 1), "The models to examine, in place of every alias."),
      key: setting(headerValue, "A key, sent as a caller's would be; an upstream's own `key` wins."),
      headers: setting(headers, "Headers, sent as a caller's would be."),
      context: setting(
        numeric(z.int().min(FEWEST_CONTEXT_TOKENS).max(MOST_CONTEXT_TOKENS)),
        "How many tokens the `context` probe must get through.",
        CONTEXT_TOKENS,
      ),
      api: setting(z.enum(APIS), "The dialect to speak, which is otherwise detected; a fallback's `apis` wins."),
    })
    .refine(({ url, model }) => !url || model, "With `url`, name the `model` to ask for."),
);

const probe = z
  .strictObject({
    name: setting(identifier, "The name that its results are kept under, which is otherwise `needle` or `doctor`."),
    cron: parsed(checkCron).describe('When it runs: five fields, six with seconds first, or a name such as "@hourly".'),
    timezone: parsed(checkTimezone).prefault("UTC").describe("The IANA name of the time zone of `cron`."),
    timeout: seconds.prefault(DEFAULT_TIMEOUT).describe("The seconds that one whole run may take."),
    needle: setting(needle, "Runs `needle` with these flags."),
    doctor: setting(doctor, "Runs `doctor` with these flags."),
  })
  .transform(({ name, needle, doctor, ...schedule }, context): ScheduledProbe => {
    if (needle && !doctor) return { name: name ?? "needle", ...schedule, needle };
    if (doctor && !needle) return { name: name ?? "doctor", ...schedule, doctor };
    context.addIssue("A probe has one of `needle` and `doctor`, such as `doctor: tools`. Start each with its own `-`.");
    return z.NEVER;
  });

export const probes = list(probe).superRefine((all, context) => {
  const index = all.findIndex(({ name }, at) => all.slice(0, at).some((other) => other.name === name));
  const message = "An earlier probe has the same name. Give each its own `name`.";
  if (index >= 0) context.addIssue({ code: "custom", path: [index], message });
});
