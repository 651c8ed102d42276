// The settings of the policy, as both the config file and the library's options give them.

import { z } from "zod";
import { headersIn, type Mistake, type Notation, parsed, type Shape, setting, someText } from "../core/index.ts";
import type { JudgeSettings, RuleSettings } from "../judge/index.ts";
import { APIS } from "../wire/index.ts";
import { DEFAULT_SETTINGS, type GuardSettings, MODES } from "./settings.ts";
import { parseUpstreamUrl, type Upstream } from "./upstream.ts";

type GivenSettings = Partial<
  Omit<GuardSettings, "timeouts" | "callers" | Exclude<keyof JudgeSettings, keyof RuleSettings>>
> & {
  timeouts?: Partial<GuardSettings["timeouts"]>;
};

/** A string is short for a mapping with only that `url`. */
export function orJustUrl<T>(mapping: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((value) => (typeof value === "string" ? { url: value } : value), mapping);
}

function upstreamFields(
  notation: Notation,
): z.ZodObject<Shape<Omit<Upstream, "url" | "verbatim">> & { url: z.ZodType<URL> }> {
  return z.strictObject({
    url: parsed(parseUpstreamUrl).describe(
      "The server, with or without `/v1`; a user and password in it are sent as Basic authentication.",
    ),
    key: setting(notation.headerValue, "Sent in place of the caller's key, in the dialect's own header."),
    model: setting(someText, "Sent in place of the caller's model name."),
    headers: setting(headersIn(notation), "Added to every request."),
    forwardKey: setting(
      z.boolean(),
      "Whether another origin than the primary's gets the caller's key and headers.",
      false,
    ),
    apis: setting(notation.list(z.enum(APIS), 1), "The dialects that a fallback speaks.", APIS),
  });
}

export function upstreamSchema(notation: Notation): z.ZodType<Upstream> {
  return orJustUrl(upstreamFields(notation));
}

export function policyShape(notation: Notation): Shape<Omit<GivenSettings, keyof RuleSettings>> {
  const { count, seconds, list } = notation;
  const { mode, attempts, timeouts, dateLine, toolsProbe } = DEFAULT_SETTINGS;
  const aliasStep = z.preprocess(
    (value) => (typeof value !== "string" ? value : value.includes("://") ? { url: value } : { model: value }),
    upstreamFields(notation).partial().transform(withoutUndefined),
  );
  const firstByte = "The seconds for which a streamed call waits for its body's first byte, while a fallback is left.";
  const silence =
    "The seconds for which an upstream may send nothing; a reply that is not streamed is silent until it is done.";
  const deadline = "The seconds that a call may take, over all its attempts, before its reply starts.";
  return {
    mode: setting(z.enum(MODES), "Whether the guard only records, steps in, or halts at the first broken step.", mode),
    fallbacks: setting(list(upstreamSchema(notation)), "The upstreams to try next, in order, each a URL or a mapping."),
    models: setting(
      z.record(z.string(), list(aliasStep, 1)),
      "Aliases, each with its chain of upstreams or names of models at the primary upstream; not together with `fallbacks`.",
    ),
    attempts: setting(count, "The most requests upstream for one call, a correction and retries included.", attempts),
    timeouts: setting(
      z.strictObject({
        firstByte: setting(seconds, firstByte, timeouts.firstByte),
        silence: setting(seconds, silence, timeouts.silence),
        deadline: setting(seconds, deadline, timeouts.deadline),
      }),
      "How long to wait for an upstream.",
    ),
    budget: setting(
      z.strictObject({
        calls: setting(count, "The most model calls in one run."),
        seconds: setting(seconds, "The most seconds that a run may take, from its first call."),
      }),
      "Ceilings for one `failloud run`, or under `serve` for the calls that share an `x-failloud-run` header.",
    ),
    dateLine: setting(z.boolean(), "Whether today's date is added to the system prompt.", dateLine),
    toolsProbe: setting(z.boolean(), "Whether to find out from token counts that an upstream drops tools.", toolsProbe),
  };
}

export function chainMistakes({ models, fallbacks }: Pick<GivenSettings, "models" | "fallbacks">): Mistake[] {
  const message = "With `models`, each alias has its own chain. Move the fallbacks into those chains.";
  return models && fallbacks ? [{ path: ["fallbacks"], message }] : [];
}

export function withDefaults({ timeouts = {}, ...rest }: GivenSettings): GuardSettings {
  return {
    ...DEFAULT_SETTINGS,
    ...withoutUndefined(rest),
    timeouts: { ...DEFAULT_SETTINGS.timeouts, ...withoutUndefined(timeouts) },
  };
}

/** An option that is `undefined` must not replace a default. */
function withoutUndefined<T extends object>(options: T): Partial<T> {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) as Partial<T>;
}
