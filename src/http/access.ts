import { createHash, timingSafeEqual } from "node:crypto";
import { queryOf, withoutQuery } from "../wire/index.ts";
import { type HeaderMap, headerOf, type Incoming, KEY_HEADERS } from "./message.ts";
import { Refusal } from "./refusal.ts";

export function isLoopback(hostname: string): boolean {
  return /^(?:(?:.+\.)?localhost\.?|127(?:\.\d{1,3}){3}|\[?::1\]?)$/i.test(hostname);
}

/** The dashboard and the routes for monitoring. They only read, and are never relayed. */
export function isOwnRoute({ method, path }: Incoming): boolean {
  const pathname = withoutQuery(path);
  // Uptime checks often send HEAD.
  if (pathname === "/healthz" || pathname === "/status") return method === "GET" || method === "HEAD";
  return method === "GET" && /^\/(?:$|metrics$|failloud(?:\/|$))/.test(pathname);
}

/** Returns the request without the token, which must not travel on. Throws a `Refusal` for a stranger. */
export function admit(incoming: Incoming, token: string | undefined): Incoming {
  if (token === undefined) {
    // A page's images and links carry no Origin.
    const isEmbedded = !incoming.headers.origin && incoming.headers["sec-fetch-site"] === "cross-site";
    if (isEmbedded || !isLocal(incoming.headers)) throw notLocal();
    return incoming;
  }
  const admitted = withoutToken(incoming, token);
  if (admitted) return { ...admitted, isAdmitted: true };
  throw new Refusal(401, "bad-token", "Send the gateway's token as the API key, or in an x-failloud-token header.");
}

/**
 * Like `admit`, for our own routes, where the token may also come from a browser's login prompt. A browser repeats
 * that login on requests that other sites cause, which is why `admit` never accepts it.
 */
export function admitReader(incoming: Incoming, token: string | undefined): Incoming {
  if (withoutQuery(incoming.path) === "/healthz") return incoming;
  if (token === undefined) {
    if (!isLocal(incoming.headers)) throw notLocal();
    return incoming;
  }
  const admitted = withoutToken(incoming, token) ?? (isLogin(incoming.headers, token) ? incoming : undefined);
  if (admitted) return admitted;
  const how = "In a browser, enter the gateway's token as the password. Otherwise send it as a bearer token.";
  throw new Refusal(401, "bad-token", how);
}

/** Absent when the request does not hold the token. */
function withoutToken(incoming: Incoming, token: string): Incoming | undefined {
  // An unmodified agent can only send the token as its API key.
  const headers = { ...incoming.headers };
  const carriers = ["x-failloud-token", ...KEY_HEADERS].filter((name) =>
    isSame(headerOf(headers, name)?.replace(/^Bearer /i, ""), token),
  );
  for (const name of carriers) delete headers[name];
  if (isLogin(headers, token)) delete headers.authorization;
  const pathname = withoutQuery(incoming.path);
  const query = queryOf(incoming.path);
  if (isSame(query.get("key") ?? undefined, token)) {
    query.delete("key");
    return { ...incoming, headers, path: query.size > 0 ? `${pathname}?${query}` : pathname };
  }
  return carriers.length > 0 ? { ...incoming, headers } : undefined;
}

/** The prompt has two fields and cannot say which one is meant, so either will do. */
function isLogin(headers: HeaderMap, token: string): boolean {
  const encoded = /^Basic (.+)/i.exec(headerOf(headers, "authorization") ?? "")?.[1];
  if (encoded === undefined) return false;
  const [name, ...password] = Buffer.from(encoded, "base64").toString().split(":");
  return isSame(password.join(":"), token) || isSame(name, token);
}

/** Without a token, any web page that the user visits could spend their keys, directly or by rebinding a name. */
function isLocal(headers: HeaderMap): boolean {
  const hostnameOf = (url: string): string => URL.parse(url)?.hostname ?? "";
  const host = hostnameOf(`http://${headerOf(headers, "host") ?? "localhost"}`);
  const origin = headerOf(headers, "origin");
  // Docker Desktop reaches the host's loopback under this name.
  const isLocalHost = isLoopback(host) || host === "host.docker.internal";
  return isLocalHost && (origin === undefined || isLoopback(hostnameOf(origin)));
}

function notLocal(): Refusal {
  return new Refusal(403, "not-local", "This gateway has no token, so it serves only local callers. Set serve.token.");
}

function isSame(given: string | undefined, token: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return given !== undefined && timingSafeEqual(digest(given), digest(token));
}
