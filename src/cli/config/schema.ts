import { z } from "zod";
import {
  APIS,
  count,
  headers,
  headerValue,
  httpUrl,
  MAX_SECONDS,
  numeric,
  oneOrMore,
  parsed,
  pattern,
  seconds,
  wholeSeconds,
} from "../../core/index.ts";
import { MODES, parseUpstreamUrl } from "../../guard/index.ts";
import { NOTICE_WORDING, TOOL_KINDS } from "../../judge/index.ts";
import { checkLedgerUrl } from "../../ledger/index.ts";
import type { ChannelSettings } from "../../monitor/index.ts";
import { probes } from "./probes.ts";

/** A string is short for a mapping with only that `url`. */
const orJustUrl = <T extends z.ZodType>(mapping: T): z.ZodPreprocess<T> =>
  z.preprocess((value) => (typeof value === "string" ? { url: value } : value), mapping);

const upstreamFields = z.strictObject({
  url: parsed(parseUpstreamUrl),
  key: z.string().trim().pipe(headerValue).optional(),
  model: z.string().min(1).optional(),
  headers,
  forwardKey: z.boolean().optional(),
  apis: oneOrMore(z.enum(APIS), 1).optional(),
});

const upstream = orJustUrl(upstreamFields);

const aliasStep = z.preprocess(
  (value) => (typeof value !== "string" ? value : value.includes("://") ? { url: value } : { model: value }),
  upstreamFields.partial(),
);

const contract = z.strictObject({
  kind: z.enum(TOOL_KINDS),
  exempt: z.boolean(),
  allowEmpty: z.boolean(),
  mustMatch: pattern,
  mustNotMatch: pattern,
  requiredKeys: oneOrMore(z.string().refine((key) => !key.includes(", "), "Put several keys in brackets: [a, b].")),
  minLength: count,
});

const NO_KIND = "Say what kind of channel it is: `webhook: URL`, `slack: URL`, `ntfy: URL` or `command: [program]`.";

const channel = z
  .strictObject(
    { webhook: httpUrl, slack: httpUrl, ntfy: httpUrl, command: oneOrMore(z.string().min(1), 1), headers },
    { error: ({ code }) => (code === "invalid_type" ? NO_KIND : undefined) },
  )
  .partial()
  .transform(({ headers, command, ...urls }, context): ChannelSettings => {
    const [only, ...others] = [
      ...(["webhook", "slack", "ntfy"] as const).flatMap((kind) => {
        const url = urls[kind];
        return url ? [{ kind, url, headers }] : [];
      }),
      ...(command ? [{ kind: "command" as const, command }] : []),
    ];
    if (only && others.length === 0) return only;
    context.addIssue("A channel is one of webhook, slack, ntfy or command. Start each with its own `-`.");
    return z.NEVER;
  });

const threshold = z.strictObject({ count, window: seconds });
const findingsThreshold = threshold.extend({ rule: z.string(), percent: numeric(z.number().min(0).max(100)) });

const alerts = z.strictObject({
  to: oneOrMore(channel),
  every: wholeSeconds(3600),
  findings: oneOrMore(findingsThreshold.partial()).refine(
    (all) => new Set(all.map(({ rule }) => rule)).size === all.length,
    "Two entries are for the same rule, or for none. Remove one.",
  ),
  upstream: threshold.partial(),
});

const heartbeat = orJustUrl(z.strictObject({ url: httpUrl, headers, every: wholeSeconds(MAX_SECONDS).optional() }));

export const ConfigFile = z
  .strictObject({
    mode: z.enum(MODES),
    upstream,
    fallbacks: oneOrMore(upstream),
    models: z
      .record(z.string(), oneOrMore(aliasStep, 1))
      .refine((models) => Object.keys(models).length > 0, "It names no alias. Add one with its chain, or remove it."),
    attempts: count,
    timeouts: z.strictObject({ silence: seconds, deadline: seconds }).partial(),
    budget: z.strictObject({ calls: count, seconds }).partial(),
    dateLine: z.boolean(),
    toolsProbe: z.boolean(),
    rules: z.record(z.string(), z.enum(["off", "warning", "error"])),
    customRules: oneOrMore(z.string()),
    tools: z.record(z.string(), contract.partial()),
    loop: z.strictObject({ repeats: count, rounds: count }).partial(),
    notice: z.partialRecord(z.enum(Object.keys(NOTICE_WORDING)), z.string().min(1)),
    ledger: orJustUrl(
      z
        .strictObject({
          url: z.string().min(1).pipe(parsed(checkLedgerUrl)),
          bodies: z.boolean(),
          retentionDays: numeric(z.number().positive()),
        })
        .partial(),
    ),
    alerts: alerts.partial(),
    heartbeat,
    probes,
    // Read by its command alone: see lint.ts.
    lint: z.unknown(),
    serve: z.strictObject({ host: z.string(), port: numeric(z.int().min(0).max(65535)), token: headerValue }).partial(),
  })
  .partial();
