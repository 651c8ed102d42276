import { once } from "node:events";
import { createServer, type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, vi } from "vitest";
import { ToolFailure } from "../../src/library/tools/tool-failure.ts";

export type Page = (response: ServerResponse, request: IncomingMessage) => unknown;

export const page =
  (body: string | Buffer, status = 200, headers: OutgoingHttpHeaders = {}): Page =>
  (response) =>
    response.writeHead(status, { "content-type": "text/html", ...headers }).end(body);
export const json = (value: unknown, status = 200, headers: OutgoingHttpHeaders = {}) =>
  page(JSON.stringify(value), status, { "content-type": "application/json", ...headers });
export const redirect = (location: string, status = 302) => page("Moved", status, { location });
/** Each page once, and the last from then on. */
export const inTurn =
  (...pages: Page[]): Page =>
  (response, request) =>
    (pages.length > 1 ? pages.shift() : pages[0])?.(response, request);

export const html = (title: string, body: string) =>
  `<!doctype html><html><head><title>${title}</title></head><body>${body}</body></html>`;

export const ERROR_PAGE = html("500 Internal Server Error", "<h1>Internal Server Error</h1><p>Ticket 7731.</p>");
export const LOGIN_PAGE = html("Sign in", '<h1>Sign in</h1><form><input name="u"><input type="password"></form>');
export const SCRIPT_SHELL = html("Results", '<div id="root"></div><script src="/app.js"></script>');
export const ARTICLE = html(
  "Tide tables",
  "<h1>Spring tides</h1><p>The highest tide of the year at Port Averil reached 6.42 metres, a little above the forecast.</p>",
);

/** A site on loopback, closed when the test ends. `*` serves every other path. */
export async function webSite(pages: Record<string, Page>) {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    (pages[request.url?.split("?")[0] ?? ""] ?? pages["*"] ?? page("Not Found", 404))(response, request);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}`, port, requests, server };
}

/** Replaces the developer's own proxy, so that nothing leaves the machine through it. */
export function useProxy(url = "", exceptions = "") {
  for (const name of Object.keys(process.env)) if (/^(?:https?|all|no)_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  for (const name of url ? ["http_proxy", "https_proxy"] : []) vi.stubEnv(name, url);
  vi.stubEnv("no_proxy", exceptions);
  onTestFinished(() => void vi.unstubAllEnvs());
}

export async function failureOf(work: unknown): Promise<ToolFailure> {
  const error = await Promise.resolve(work).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ToolFailure);
  return error;
}
