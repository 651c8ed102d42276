import { messageOf, UsageError } from "../../core/index.ts";
import { headerOf, type Responder, respond } from "../../http/index.ts";
import { prose } from "../../report/index.ts";
import { queryOf, withoutQuery } from "../../wire/index.ts";
import { CALLS_PATH } from "../links.ts";
import { httpStatusOf, readStatus, type StatusSources, statusJson, withTimeout } from "../status.ts";
import { callView } from "./call.ts";
import { callListJson, callListView } from "./call-list.ts";
import { type DashboardPage, POLICY, renderView } from "./layout.ts";
import { overview } from "./overview.ts";
import { banner } from "./parts.ts";

const WHY_ABSENT = "It may be older than the retention, or not be written yet.";

const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": POLICY,
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

/** Answers `/`, `/failloud/…`, `/status` and `/healthz`. It is for `startGateway`'s `own`, which checks who asks. */
export function createDashboard(sources: StatusSources): Responder {
  return async ({ path, headers }, outgoing) => {
    const send = (status: number, type: string, body: string, refresh?: string): void =>
      respond(outgoing, status, { ...HEADERS, "content-type": `${type}; charset=utf-8`, refresh }, Buffer.from(body));
    const pathname = withoutQuery(path);
    if (pathname === "/healthz") return send(200, "text/plain", "The process is up. /status says what is proven.\n");
    if (pathname === "/status") {
      const status = await readStatus(sources);
      return send(httpStatusOf(status), "application/json", statusJson(status));
    }
    const query = queryOf(path);
    if (pathname.startsWith(CALLS_PATH) && pathname.endsWith(".json")) {
      const [status, body] = await jsonAt(sources, pathname.slice(0, -".json".length), query).catch(errorJson);
      return send(status, "application/json", statusJson(body));
    }
    const origin = `${headerOf(headers, "x-forwarded-proto") ?? "http"}://${headerOf(headers, "host")}`;
    const view = await viewAt(sources, pathname, query, origin).catch(errorView);
    send(view.status ?? 200, "text/html", renderView(view), view.refresh);
  };
}

async function viewAt(
  sources: StatusSources,
  pathname: string,
  query: URLSearchParams,
  origin: string,
): Promise<DashboardPage> {
  const { ledger } = sources;
  if (pathname === "/" || /^\/failloud\/?$/.test(pathname)) return overview(sources, query, origin);
  if (pathname === CALLS_PATH) return callListView(sources, query, origin);
  if (!pathname.startsWith(`${CALLS_PATH}/`)) return problem(404, "There is no such page.", "Use the links above.");
  const call = await withTimeout(ledger.call(pathname.slice(CALLS_PATH.length + 1)));
  if (call) return callView(call, sources.settings);
  return problem(404, "The ledger has no such call.", WHY_ABSENT);
}

async function jsonAt({ ledger }: StatusSources, pathname: string, query: URLSearchParams): Promise<[number, object]> {
  if (pathname === CALLS_PATH) return [200, await callListJson(ledger, query)];
  const call = await withTimeout(ledger.call(pathname.slice(CALLS_PATH.length + 1)));
  return call ? [200, { call }] : [404, { error: `The ledger has no such call. ${WHY_ABSENT}` }];
}

function errorJson(error: unknown): [number, object] {
  if (error instanceof UsageError) return [400, { error: error.message }];
  return [503, { error: `The ledger cannot be read: ${messageOf(error)}` }];
}

function errorView(error: unknown): DashboardPage {
  if (error instanceof UsageError) return problem(400, "This address is not valid.", error.message);
  return problem(503, "The ledger cannot be read.", messageOf(error));
}

function problem(status: number, title: string, detail: string): DashboardPage {
  return { status, title, body: banner(status === 503 ? "fail" : "quiet", title, prose(detail)) };
}
