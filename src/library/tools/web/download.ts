import { isIP } from "node:net";
import {
  decodeStream,
  dispatcherFor,
  type HeaderMap,
  headerOf,
  proxyFor,
  trustFor,
  type UpstreamResponse,
} from "../../../http/index.ts";
import { ToolFailure } from "../tool-failure.ts";
import { isPublic } from "./address.ts";
import type { Network } from "./network.ts";
import { isSearchUrl } from "./search-url.ts";

export interface Limits {
  isAllowed(url: URL): boolean;
  maxRedirects: number;
  maxBytes: number;
}

export interface Download {
  url: URL;
  status: number;
  headers: HeaderMap;
  body: Buffer;
}

const REDIRECTS = [301, 302, 303, 307, 308];
const HEADERS = {
  "user-agent": "Mozilla/5.0 (compatible; failloud)",
  accept: "text/html,application/xhtml+xml,text/*;q=0.9,application/json;q=0.9,*/*;q=0.1",
  "accept-encoding": "gzip, br",
};

export function refusal(reason: string): ToolFailure {
  return new ToolFailure({ kind: "contract", reason });
}

/** Follows redirects by hand, so that every hop meets the same checks as the first. */
export async function download(
  address: string,
  limits: Limits,
  network: Network,
  signal: AbortSignal,
): Promise<Download> {
  let url = readableUrl(address);
  for (let redirects = 0; redirects <= limits.maxRedirects; redirects++) {
    const addresses = limits.isAllowed(url) ? undefined : await publicAddresses(url, network);
    signal.throwIfAborted();
    // The connector serves direct connections only. A proxy from the environment is trusted wherever it is.
    const connect = network.connectorTo(addresses, trustFor(url, process.env));
    const agent = dispatcherFor(url, proxyFor(url, process.env), process.env, { connect, proxyTunnel: false });
    try {
      const request = { origin: url.origin, path: url.pathname + url.search, method: "GET", signal };
      // A proxy agent writes the host into the headers that it is given.
      const { statusCode: status, headers, body } = await agent.request({ ...request, headers: { ...HEADERS } });
      // A body that is left unread fails when its connection is closed.
      body.on("error", () => {});
      const location = REDIRECTS.includes(status) ? headerOf(headers, "location") : undefined;
      if (location === undefined) return { url, status, headers, body: await bodyOf(headers, body, limits.maxBytes) };
      // Headers arrive as Latin-1, and servers put raw UTF-8 in this one.
      url = readableUrl(
        location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`),
        url,
      );
    } finally {
      await agent.destroy();
    }
  }
  throw refusal(`the page redirects more than ${limits.maxRedirects} times`);
}

function readableUrl(address: string, base?: URL): URL {
  const subject = base ? "the page redirects to a URL that" : "the URL";
  const url = URL.canParse(address, base?.href) ? new URL(address, base) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw refusal(`${subject} is not a full http:// or https:// URL`);
  }
  if (url.username || url.password) throw refusal(`${subject} holds a user name or a password`);
  if (isSearchUrl(url)) throw refusal(`${subject} is a search engine's result page, and this tool cannot search`);
  return url;
}

async function publicAddresses(url: URL, network: Network): Promise<string[]> {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const addresses = isIP(host) ? [host] : await network.resolve(host);
  if (addresses.length > 0 && addresses.every(isPublic)) return addresses;
  throw refusal("the host is not a public address, and is not in the reader's allow list");
}

async function bodyOf(headers: HeaderMap, body: UpstreamResponse["body"], maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of headers["content-length"] === "0" ? [] : decodeStream(headers, body)) {
    size += chunk.length;
    if (size > maxBytes) throw refusal(`the page is larger than ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
