import { z } from "zod";
import { APIS } from "../../core/exchange.ts";
import { MAX_SECONDS } from "../../core/options.ts";
import {
  count,
  headers,
  headerValue,
  httpUrl,
  listOf,
  numeric,
  parsed,
  pattern,
  seconds,
  wholeSeconds,
} from "../../core/schemas.ts";
import { MODES } from "../../guard/settings.ts";
import { parseUpstreamUrl } from "../../guard/upstream.ts";
import { NOTICE_WORDING } from "../../judge/notice-wording.ts";
import { TOOL_KINDS } from "../../judge/steps/purpose.ts";
import { checkLedgerUrl } from "../../ledger/url.ts";
import type { ChannelSettings } from "../../monitor/alerts/settings.ts";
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
  apis: listOf(z.enum(APIS), 1).optional(),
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
  requiredKeys: listOf(z.string().refine((key) => !key.includes(", "), "Put several keys in brackets: [a, b].")),
  minLength: count,
});

const NO_KIND = "Say what kind of channel it is: `webhook: URL`, `slack: URL`, `ntfy: URL` or `command: [program]`.";

const channel = z
  .strictObject(
    { webhook: httpUrl, slack: httpUrl, ntfy: httpUrl, command: listOf(z.string().min(1), 1), headers },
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
  to: listOf(channel),
  every: wholeSeconds(3600),
  findings: listOf(findingsThreshold.partial()).refine(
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
