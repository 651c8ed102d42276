import { createHash, timingSafeEqual } from "node:crypto";
import { withoutQuery } from "../../wire/dialects.ts";
import { headerOf, type Incoming } from "../http.ts";
import { Refusal } from "../refusal.ts";
import { KEY_HEADERS } from "../upstream.ts";

export function isLoopback(hostname: string): boolean {
  return /^(?:(?:.+\.)?localhost\.?|127(?:\.\d{1,3}){3}|\[?::1\]?)$/i.test(hostname);
}

/** Returns the request without the token, which must not travel on. Throws a `Refusal` for a stranger. */
export function admit(incoming: Incoming, token: string | undefined): Incoming {
  if (token === undefined) {
    refuseWebPages(incoming);
    return incoming;
  }
  // An unmodified agent can only send the token as its API key.
  const headers = { ...incoming.headers };
  const carriers = ["x-failloud-token", ...KEY_HEADERS].filter((name) =>
    isSame(headerOf(headers, name)?.replace(/^Bearer /i, ""), token),
  );
  for (const name of carriers) delete headers[name];
  const pathname = withoutQuery(incoming.path);
  const query = new URLSearchParams(incoming.path.slice(pathname.length));
  if (isSame(query.get("key") ?? undefined, token)) {
    query.delete("key");
    return { ...incoming, headers, path: query.size > 0 ? `${pathname}?${query}` : pathname };
  }
  if (carriers.length > 0) return { ...incoming, headers };
  throw new Refusal(401, "bad-token", "Send the gateway's token as the API key, or in an x-failloud-token header.");
}

/** Without a token, any web page that the user visits could spend their keys, directly or by rebinding a name. */
function refuseWebPages({ headers }: Incoming): void {
  const hostnameOf = (url: string): string => (URL.canParse(url) ? new URL(url).hostname : "");
  const host = hostnameOf(`http://${headerOf(headers, "host") ?? "localhost"}`);
  const origin = headerOf(headers, "origin");
  // Docker Desktop reaches the host's loopback under this name.
  const isLocal = isLoopback(host) || host === "host.docker.internal";
  if (isLocal && (origin === undefined || isLoopback(hostnameOf(origin)))) return;
  throw new Refusal(403, "not-local", "This gateway has no token, so it serves only local callers. Set serve.token.");
}

function isSame(given: string | undefined, token: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return given !== undefined && timingSafeEqual(digest(given), digest(token));
}
