import { messageOf, UsageError } from "../../core/index.ts";
import { headerOf, type Responder, respond } from "../../http/index.ts";
import { markup } from "../../report/index.ts";
import { queryOf, withoutQuery } from "../../wire/index.ts";
import { httpStatusOf, readStatus, type StatusSources, statusJson, withTimeout } from "../status.ts";
import { callView } from "./call.ts";
import { callListView } from "./call-list.ts";
import { type DashboardPage, POLICY, renderView } from "./layout.ts";
import { CALLS_PATH } from "./links.ts";
import { overview } from "./overview.ts";
import { banner } from "./parts.ts";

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
  if (pathname === CALLS_PATH) return callListView(ledger, query, origin);
  if (!pathname.startsWith(`${CALLS_PATH}/`)) return problem(404, "There is no such page.", "Use the links above.");
  const call = await withTimeout(ledger.call(pathname.slice(CALLS_PATH.length + 1)));
  if (call) return callView(call);
  return problem(404, "The ledger has no such call.", "It may be older than the retention, or not be written yet.");
}

function errorView(error: unknown): DashboardPage {
  if (error instanceof UsageError) return problem(400, "This address is not valid.", error.message);
  return problem(503, "The ledger cannot be read.", messageOf(error));
}

function problem(status: number, title: string, detail: string): DashboardPage {
  return { status, title, body: banner(status === 503 ? "fail" : "quiet", title, markup`${detail}`) };
}
