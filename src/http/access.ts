import { UsageError } from "../core/index.ts";
import { queryOf, withoutQuery } from "../wire/index.ts";
import { type Grant, Keyring, type Tokens } from "./keyring.ts";
import { callerOf, type HeaderMap, headerOf, type Incoming, KEY_HEADERS } from "./message.ts";
import { Refusal } from "./refusal.ts";

export function isLoopback(hostname: string): boolean {
  return /^(?:(?:.+\.)?localhost\.?|127(?:\.\d{1,3}){3}|\[?::1\]?)$/i.test(hostname);
}

/** Throws when the tokens will not do for a gateway on `host`. */
export function keyringFor({ host = "127.0.0.1", ...tokens }: Tokens & { host?: string }): Keyring {
  const keyring = new Keyring(tokens);
  if (isLoopback(host) || keyring.guardsCalls) return keyring;
  throw new UsageError(
    `Listening on ${host} would let others spend your keys. Set FAILLOUD_TOKEN or serve.token, or use 127.0.0.1.`,
  );
}

/** The dashboard and the routes for monitoring. They only read, and are never relayed. */
export function isOwnRoute({ method, path }: Incoming): boolean {
  const pathname = withoutQuery(path);
  // Uptime checks often send HEAD.
  if (pathname === "/healthz" || pathname === "/status") return method === "GET" || method === "HEAD";
  return method === "GET" && /^\/(?:$|metrics$|failloud(?:\/|$))/.test(pathname);
}

/** Returns the request without our tokens, which must not travel on. Throws a `Refusal` for a stranger. */
export function admit(incoming: Incoming, keyring: Keyring): Incoming {
  const { rest, shown } = takeTokens(incoming, keyring);
  if (!keyring.guardsCalls && shown.length === 0) {
    // A page's images and links carry no Origin.
    const isEmbedded = !incoming.headers.origin && incoming.headers["sec-fetch-site"] === "cross-site";
    if (isEmbedded || !isLocal(incoming.headers)) throw notLocal();
    return incoming;
  }
  // A browser repeats a login on requests that other sites cause.
  const spending = shown.filter(({ spends, isLogin }) => spends && !isLogin);
  if (spending.length === 0) {
    const onlyReads = shown.some(({ spends }) => !spends) ? "This token only reads the dashboard. " : "";
    const how = "Send the gateway's token as the API key, or in an x-failloud-token header.";
    throw new Refusal(401, "bad-token", onlyReads + how);
  }
  const caller = spending.find((grant) => grant.caller !== undefined)?.caller;
  if (caller === undefined && keyring.isReserved(callerOf(incoming))) {
    const how = "Send that token, or another name in the x-failloud-caller header.";
    throw new Refusal(403, "unproved-caller", `The caller of this name has a token of its own. ${how}`);
  }
  return { ...rest, isAdmitted: true, caller, tokens: shown.map(({ token }) => token) };
}

/** Like `admit`, for our own routes, where the token may also come from a browser's login prompt. */
export function admitReader(incoming: Incoming, keyring: Keyring): Incoming {
  if (withoutQuery(incoming.path) === "/healthz") return incoming;
  if (keyring.isEmpty) {
    if (!isLocal(incoming.headers)) throw notLocal();
    return incoming;
  }
  const { rest, shown } = takeTokens(incoming, keyring);
  if (shown.some(({ reads }) => reads)) return rest;
  const why = shown.length > 0 ? "A caller's token does not read the dashboard. " : "";
  const how = "In a browser, enter the gateway's token as the password. Otherwise send it as a bearer token.";
  throw new Refusal(401, "bad-token", why + how);
}

type Shown = Grant & { token: string; isLogin: boolean };

/** Takes out every token of ours, whatever it is good for. */
function takeTokens(incoming: Incoming, keyring: Keyring): { rest: Incoming; shown: Shown[] } {
  const shown: Shown[] = [];
  if (keyring.isEmpty) return { rest: incoming, shown };
  function take(candidates: string[], isLogin = false): boolean {
    const before = shown.length;
    for (const token of candidates) {
      const grant = keyring.grantOf(token);
      if (grant) shown.push({ ...grant, token, isLogin });
    }
    return shown.length > before;
  }

  // An unmodified agent can only send the token as its API key.
  const headers = { ...incoming.headers };
  for (const name of ["x-failloud-token", ...KEY_HEADERS]) {
    if (take([headerOf(headers, name)?.replace(/^Bearer /i, "") ?? ""])) delete headers[name];
  }
  if (take(loginFields(headers), true)) delete headers.authorization;
  const query = queryOf(incoming.path);
  if (!take(query.getAll("key"))) return { rest: { ...incoming, headers }, shown };
  query.delete("key");
  const path = withoutQuery(incoming.path) + (query.size > 0 ? `?${query}` : "");
  return { rest: { ...incoming, headers, path }, shown };
}

/** The prompt has two fields and cannot say which one is meant, so either will do. */
function loginFields(headers: HeaderMap): string[] {
  const encoded = /^Basic (.+)/i.exec(headerOf(headers, "authorization") ?? "")?.[1];
  if (encoded === undefined) return [];
  const [name = "", ...password] = Buffer.from(encoded, "base64").toString().split(":");
  return [password.join(":"), name];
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
