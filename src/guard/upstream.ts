import querystring from "node:querystring";
import { UsageError } from "../core/index.ts";
import { filterHeaders, type HeaderMap, KEY_HEADERS } from "../http/index.ts";
import { type Api, DIALECTS, type Dialect, dialectAt, withoutQuery } from "../wire/index.ts";

export interface Upstream {
  url: URL;
  /** Sent in place of the caller's key. */
  key?: string;
  /** Sent in place of the caller's model name. */
  model?: string;
  headers?: Record<string, string>;
  /** Lets a fallback on another origin have the caller's key. */
  forwardKey?: boolean;
  /** The dialects that a fallback speaks. All, when absent. */
  apis?: Api[];
  /** The caller's path is already this upstream's own, so it is sent as it came. */
  verbatim?: boolean;
}

/** An upstream at its place in one call's chain. */
export interface ChainLink extends Upstream {
  isPrimary: boolean;
  /** It is not the first in its chain. */
  isFallback?: boolean;
  /** Whether it may see the caller's key and private headers. */
  isTrusted: boolean;
  /** When a scheduled probe last proved that its tools work. */
  toolsProven?: number;
}

// Secrets travel in headers of any name, so another origin gets only those known to hold none.
const PUBLIC_HEADER =
  /^(?:accept(?:-encoding|-language)?|content-(?:type|encoding|length)|user-agent|anthropic-(?:version|beta)|openai-beta|trace(?:parent|state)|x-goog-api-client|x-stainless-.*)$/;
const PUBLIC_PARAMETERS = new Set(
  "alt api-version beta limit after order include include[] stream starting_after".split(" "),
);

const VERSION = /^\/v\d+(?:(?:alpha|beta)\d*)?(?=\/)/;
/** A base that already ends where a dialect's own paths begin. */
const COMPLETE_BASE = /\/v\d+\w*(?:\/openai)?$|\/v\d+\/.*\/(?:openai|openapi|compat)$|\/deployments\/[^/]+$/;

/** What a client whose base URL lacks `/v1` asks for at the root, besides model calls. */
const VERSIONED =
  /^\/(?:models|chat|completions|responses|messages|conversations|embeddings|moderations|rerank|audio|images|videos|realtime|files|uploads|batches|fine_tuning|vector_stores|assistants|threads|containers|evals|skills|projects)(?:\/|$)/;
/** As Gemini and Vertex name it, or Bedrock. */
export const MODEL_IN_PATH =
  /(?<=\/models\/)[^:]+(?=:\w+$)|(?<=\/model\/).{1,2048}(?=\/(?:converse|invoke|count-tokens)[\w-]*$)/;
const VERTEX_PLACE = /\/projects\/[^/]+\/locations\/[^/]+/;

export function parseUpstreamUrl(text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new UsageError("A server needs a URL that starts with http:// or https://, such as http://localhost:11434.");
}

export function speaks({ isFallback, apis }: Pick<ChainLink, "isFallback" | "apis">, api: Api): boolean {
  return !isFallback || (apis?.includes(api) ?? true);
}

/** Safe to print: credentials and the query are left out. */
export function nameOf({ url }: Pick<Upstream, "url">): string {
  return url.origin + url.pathname.replace(/\/+$/, "");
}

/** Where a request for `path` goes. `dialect` is absent for the paths that are only relayed. */
export function urlFor(target: ChainLink, path: string, dialect?: Dialect): URL {
  const pathname = withoutQuery(path);
  const url = new URL(target.url.origin);
  url.pathname = target.verbatim ? pathname : join(target.url, target.isPrimary ? pathname : endOf(pathname, dialect));
  if (target.model && (!dialect || dialect.modelAt === "path")) {
    // Bedrock's names may be ARNs, which hold a slash.
    const name = url.pathname.includes("/model/") ? encodeURIComponent(target.model) : target.model;
    url.pathname = url.pathname.replace(MODEL_IN_PATH, () => name);
  }
  if (pathname === path && !target.url.search) return url;
  url.search = path.slice(pathname.length);
  for (const name of [...url.searchParams.keys()]) {
    if (target.isTrusted ? target.key && name === "key" : !PUBLIC_PARAMETERS.has(name)) url.searchParams.delete(name);
  }
  for (const [name, value] of target.url.searchParams) url.searchParams.set(name, value);
  return url;
}

export function headersFor(target: ChainLink, caller: HeaderMap, api?: Api): HeaderMap {
  const headers = filterHeaders(caller, (name) => {
    // A signature of AWS's comes with a date, a digest and a session token.
    const isCredential = KEY_HEADERS.includes(name) || name.startsWith("x-amz-");
    if (name.startsWith("x-failloud-") || (target.key && isCredential)) return false;
    return target.isTrusted || PUBLIC_HEADER.test(name);
  });
  const { username, password } = target.url;
  // Unlike `decodeURIComponent`, this takes a password with a bare % as it is.
  const login = (username || password) && querystring.unescape(`${username}:${password}`);
  if (login) headers.authorization = `Basic ${Buffer.from(login).toString("base64")}`;
  return Object.assign(headers, target.key && keyHeader(target.key, caller, api), target.headers);
}

function keyHeader(key: string, caller: HeaderMap, api?: Api): HeaderMap {
  // A path that is only relayed has no dialect, but the caller's headers tell whose client it is.
  const client = caller["anthropic-version"]
    ? "anthropic-messages"
    : caller["x-goog-api-key"]
      ? "gemini"
      : "openai-chat";
  const name = DIALECTS[api ?? client].keyHeader;
  return name ? { [name]: key } : { authorization: `Bearer ${key}` };
}

/** The part of a path that means the same to every provider: its version, if any, and the endpoint. */
function endOf(pathname: string, dialect?: Dialect): string {
  const endpoint = dialect?.endpoint.exec(pathname)?.[0] ?? pathname;
  if (dialect?.api === "vertex-anthropic") return (VERTEX_PLACE.exec(pathname)?.[0] ?? "") + endpoint;
  return dialect?.api === "gemini" ? (VERSION.exec(pathname)?.[0] ?? "/v1beta") + endpoint : endpoint;
}

/** Clients and upstream URLs each come with or without `/v1`. The result has it once, where the API has one. */
function join(base: URL, pathname: string): string {
  const prefix = base.pathname.replace(/\/+$/, "");
  // A URL that names a project and a region at Vertex wins over the caller's.
  const model = pathname.indexOf("/publishers/");
  if (model !== -1 && VERTEX_PLACE.test(prefix)) return prefix + pathname.slice(model);
  const isRooted = VERSION.test(pathname) || /^\/(?:api|openai|upload|health|metrics|props|ui)\b|^\/$/.test(pathname);
  if (prefix.endsWith("/v1")) return prefix.slice(0, -3) + (isRooted ? pathname : `/v1${pathname}`);
  if (prefix.endsWith("/api") && pathname.startsWith("/api/")) return prefix.slice(0, -4) + pathname;
  if (COMPLETE_BASE.test(prefix)) return prefix + pathname.replace(VERSION, "");
  const lacksVersion = !isRooted && (VERSIONED.test(pathname) || dialectAt(pathname)?.isVersioned);
  return prefix + (lacksVersion ? `/v1${pathname}` : pathname);
}

export const IDEMPOTENCY_HEADERS = ["idempotency-key", "x-idempotency-key"];
