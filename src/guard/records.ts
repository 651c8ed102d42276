import { randomUUID } from "node:crypto";
import querystring from "node:querystring";
import type { CallRecord } from "../core/index.ts";
import { type HeaderMap, headerOf, type Incoming } from "../http/index.ts";
import { withoutQuery } from "../wire/index.ts";
import { type CallResult, countNotices, type HttpCall } from "./call.ts";
import type { GuardSettings } from "./settings.ts";
import type { Upstream } from "./upstream.ts";

/** What calls belong to when their headers do not say. */
export interface RecordDefaults {
  run?: string;
  caller?: string;
}

export const SECRET_NAME = /key|token|secret|auth|cookie|password|^sig/i;

/** The whole record of a call, from its request and from what the policy found. */
export function recordOf(
  call: HttpCall,
  result: CallResult,
  milliseconds: number,
  defaults: RecordDefaults,
): CallRecord {
  const { headers } = call.incoming;
  const attempts = (result.attempts ?? []).map((attempt) => ({ ...attempt, model: attempt.model ?? result.model }));
  const total = (field: "inputTokens" | "outputTokens"): number | undefined => {
    const counts = attempts.flatMap((attempt) => attempt[field] ?? []);
    return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined;
  };
  return {
    // Ids that grow with time are appended to an index, where random ones would touch all of it.
    id: call.time.toString(36) + randomUUID().slice(-12),
    time: call.time,
    milliseconds,
    api: call.dialect?.api,
    run: runOf(call.incoming, defaults),
    caller: headerOf(headers, "x-failloud-caller") || defaults.caller || productOf(headerOf(headers, "user-agent")),
    traceparent: headerOf(headers, "traceparent"),
    inputTokens: total("inputTokens"),
    outputTokens: total("outputTokens"),
    notices: countNotices(attempts),
    findings: [],
    labelled: 0,
    crashes: [],
    secrets: call.secrets,
    ...result,
    attempts,
  };
}

export function runOf({ headers }: Incoming, defaults: RecordDefaults): string | undefined {
  return headerOf(headers, "x-failloud-run") ?? defaults.run;
}

/** The caller's credentials, and those of every upstream that the call could have gone to. */
export function secretsOf(
  { headers, path }: Incoming,
  primary: Upstream | undefined,
  settings: GuardSettings,
): string[] {
  const secrets = secretValues(Object.entries(headers));
  if (path.includes("?")) secrets.push(...secretValues(new URLSearchParams(path.slice(withoutQuery(path).length))));
  for (const chain of [[primary ?? {}], settings.fallbacks, ...Object.values(settings.models ?? {})]) {
    for (const upstream of chain) secrets.push(...credentialsOf(upstream));
  }
  return secrets;
}

/** Of an upstream, or of anything else that has a URL. */
export function credentialsOf({ key, url, headers = {} }: Partial<Upstream>): string[] {
  const login = url?.password || url?.username;
  const fields = [...(url?.search ? url.searchParams : []), ...Object.entries(headers)];
  return [key ?? "", login ? querystring.unescape(login) : "", ...secretValues(fields)].filter(Boolean);
}

function secretValues(fields: Iterable<[string, HeaderMap[string]]>): string[] {
  const values: string[] = [];
  for (const [name, value = []] of fields) {
    if (SECRET_NAME.test(name)) values.push(...(typeof value === "string" ? [value] : value));
  }
  return values.map((value) => value.replace(/^(?:bearer|basic) +/i, "")).filter(Boolean);
}

/** "OpenAI/Python 2.1.0" gives "OpenAI/Python", and "curl/8.5.0" gives "curl". */
function productOf(userAgent = ""): string | undefined {
  return userAgent.split(/ |\/v?\d/)[0] || undefined;
}
