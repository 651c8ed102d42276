import querystring from "node:querystring";
import { type HeaderMap, type Incoming, KEY_HEADERS } from "../http/index.ts";
import { queryOf } from "../wire/index.ts";
import type { GuardSettings } from "./settings.ts";
import { IDEMPOTENCY_HEADERS, type Upstream } from "./upstream.ts";

export const SECRET_NAME = /key|token|secret|auth|cookie|password|^sig/i;

/** The caller's credentials, and those of every upstream that the call could have gone to. */
export function secretsOf(
  { headers, path, tokens = [] }: Incoming,
  primary: Upstream | undefined,
  settings: GuardSettings,
): string[] {
  const secrets = [...tokens, ...secretValues(Object.entries(headers))];
  if (path.includes("?")) secrets.push(...secretValues(queryOf(path)));
  for (const chain of [[primary ?? {}], settings.fallbacks, ...Object.values(settings.models ?? {})]) {
    for (const upstream of chain) secrets.push(...credentialsOf(upstream));
  }
  return secrets;
}

/** What tells callers apart: the name that a token proved, and a key or, with none, whatever else may be a secret. */
export function keysOf({ headers, path, caller }: Pick<Incoming, "headers" | "path" | "caller">): string[] {
  const keys = [queryOf(path).get("key"), ...KEY_HEADERS.map((name) => headers[name])].flatMap((key) => key || []);
  const others = Object.entries(headers).filter(([name]) => !IDEMPOTENCY_HEADERS.includes(name));
  const shown = keys.length > 0 ? keys : secretValues([...others, ...queryOf(path)]);
  // No key is empty, so none can pass for a name.
  return caller === undefined ? shown : ["", caller, ...shown];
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
