import { randomUUID } from "node:crypto";
import querystring from "node:querystring";
import type { Api } from "../core/exchange.ts";
import type { CallRecord } from "../core/record.ts";
import { withoutQuery } from "../wire/dialects.ts";
import type { Ending, OpenRecord } from "./call.ts";
import { type HeaderMap, headerOf, type Incoming } from "./http.ts";
import type { GuardSettings } from "./settings.ts";
import type { Upstream } from "./upstream.ts";

/** What calls belong to when their headers do not say. */
export interface RecordDefaults {
  run?: string;
  caller?: string;
}

const SECRET_NAME = /key|token|secret|auth|cookie|password|^sig/i;

export function openRecord({ headers }: Incoming, api: Api | undefined, defaults: RecordDefaults): OpenRecord {
  const time = Date.now();
  return {
    // Ids that grow with time are appended to an index, where random ones would touch all of it.
    id: time.toString(36) + randomUUID().slice(-12),
    time,
    api,
    run: headerOf(headers, "x-failloud-run") ?? defaults.run,
    caller: headerOf(headers, "x-failloud-caller") || defaults.caller || productOf(headerOf(headers, "user-agent")),
    traceparent: headerOf(headers, "traceparent"),
    findings: [],
    labelled: 0,
    attempts: [],
    crashes: [],
  };
}

export function closeRecord(record: OpenRecord, ending: Ending, milliseconds: number): CallRecord {
  const total = (field: "inputTokens" | "outputTokens"): number | undefined => {
    const counts = record.attempts.flatMap((attempt) => attempt[field] ?? []);
    return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined;
  };
  return { ...record, ...ending, milliseconds, inputTokens: total("inputTokens"), outputTokens: total("outputTokens") };
}

/** The caller's credentials, and those of every upstream that the call could have gone to. */
export function secretsOf(
  { headers, path }: Incoming,
  primary: Upstream | undefined,
  settings: GuardSettings,
): string[] {
  const upstreams = [primary ?? {}, ...settings.fallbacks, ...Object.values(settings.models ?? {}).flat()];
  const query = Object.fromEntries(new URLSearchParams(path.slice(withoutQuery(path).length)));
  return [...secretValues(headers), ...secretValues(query), ...upstreams.flatMap(credentialsOf)].filter(Boolean);
}

/** Of an upstream, or of anything else that has a URL. */
export function credentialsOf({ key, url, headers = {} }: Partial<Upstream>): string[] {
  return [
    key,
    url && querystring.unescape(url.password || url.username),
    ...secretValues({ ...Object.fromEntries(url?.searchParams ?? []), ...headers }),
  ].flatMap((secret) => secret || []);
}

function secretValues(fields: HeaderMap): string[] {
  return Object.entries(fields)
    .flatMap(([name, value]) => (SECRET_NAME.test(name) ? (value ?? []) : []))
    .map((value) => value.replace(/^(?:bearer|basic) +/i, ""));
}

/** "OpenAI/Python 2.1.0" gives "OpenAI/Python", and "curl/8.5.0" gives "curl". */
function productOf(userAgent = ""): string | undefined {
  return userAgent.split(/ |\/v?\d/)[0] || undefined;
}
