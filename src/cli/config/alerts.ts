import { z } from "zod";
import { headersIn, httpUrl, IN_FILE, MAX_SECONDS, numeric, setting, wholeSeconds } from "../../core/index.ts";
import { orJustUrl } from "../../guard/index.ts";
import type { ChannelSettings } from "../../monitor/index.ts";

const { count, list, seconds } = IN_FILE;
const headers = setting(headersIn(IN_FILE), "Sent with every request to the URL.");

const NO_KIND = "Say what kind of channel it is: `webhook: URL`, `slack: URL`, `ntfy: URL` or `command: [program]`.";

const channel = z
  .strictObject(
    {
      webhook: setting(httpUrl, "A URL that gets each alert as a POST of JSON."),
      slack: setting(httpUrl, "The URL of an incoming webhook of Slack."),
      ntfy: setting(httpUrl, "The URL of an ntfy topic."),
      command: setting(
        list(z.string().min(1), 1),
        "The words of a program that runs with no shell, and gets each alert as JSON on standard input.",
      ),
      headers,
    },
    { error: ({ code }) => (code === "invalid_type" ? NO_KIND : undefined) },
  )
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

const findings = z.strictObject({
  count: setting(count, "The fewest calls with the finding that fire the alert.", 3),
  window: setting(seconds, "How many seconds back the calls are counted.", 900),
  rule: setting(z.string(), "One rule, whose warnings then count too; without it, each rule's errors are counted."),
  percent: setting(numeric(z.number().min(0).max(100)), "The least share of all calls that fires the alert.", 5),
});

const upstream = z.strictObject({
  count: setting(count, "The fewest failed calls for one model at one upstream that fire the alert.", 3),
  window: setting(seconds, "How many seconds back the calls are counted.", 3600),
});

export const alerts = z.strictObject({
  to: setting(list(channel), "The channels that alerts go to, each a webhook, slack, ntfy or command."),
  every: setting(wholeSeconds(3600), "The whole seconds between evaluations of the alerts, up to an hour.", 15),
  findings: setting(
    list(findings).refine(
      (all) => new Set(all.map(({ rule }) => rule)).size === all.length,
      "Two entries are for the same rule, or for none. Remove one.",
    ),
    "The thresholds at which findings fire an alert; your list replaces the default, so `[]` turns these alerts off.",
  ),
  upstream: setting(upstream, "The threshold at which a failing upstream fires an alert."),
  tools: setting(
    list(z.string().min(1)),
    "The tools that fire an alert when they break, by name or a pattern with `*`. By default all do, and with `[]` none.",
  ),
});

export const heartbeat = orJustUrl(
  z.strictObject({
    url: httpUrl.describe("The URL that gets a GET at each beat; `heartbeat: URL` is short for it."),
    headers,
    every: setting(wholeSeconds(MAX_SECONDS), "The whole seconds between beats.", 60),
  }),
);
