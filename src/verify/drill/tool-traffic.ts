import { once } from "node:events";
import type { ToolCall } from "../../core/exchange.ts";
import { asObject, asString, parseJson } from "../../core/json.ts";
import { decode } from "../../guard/encoding.ts";
import { collect, endToEnd, headerOf, type Incoming, type Outgoing, respond, type Send } from "../../guard/http.ts";
import { forward } from "../../guard/intercept/forward.ts";
import type { Intercepted } from "../../guard/intercept/proxy.ts";
import { belongsTo, type Target } from "./discover.ts";
import type { Fetched, Request, Sighting } from "./sighting.ts";
import { brokenResponse } from "./tool-faults.ts";
import type { ToolFault } from "./types.ts";

export interface TrafficRules {
  send: Send;
  /** The control run's responses. Absent in the control run itself, where everything is live. */
  tape?: Fetched[];
  /** Whether a write to this URL may really be sent. */
  mayWrite(url: URL): boolean;
  broken?: { target: Target; fault: ToolFault; seed: number };
}

/** Larger responses are downloads. They are neither tools nor replayed. */
const MOST_RECORDED_BYTES = 16 * 2 ** 20;
const READS = new Set(["GET", "HEAD", "OPTIONS"]);
/** POSTs to a model provider that change nothing, and whose answer depends on the request. */
const MODEL_READ =
  /\/(?:embeddings|api\/embed|api\/show|count_tokens|tokenize)$|:(?:\w*[eE]mbedContents?|countTokens)$/;

/** Answers the agent's own HTTP requests: broken, replayed, live or refused. */
export function toolTraffic(rules: TrafficRules, seen: Omit<Sighting, "delivery">): Intercepted {
  return async (incoming, outgoing, origin) => {
    const body = await collect(incoming.body);
    const url = new URL(origin.origin + incoming.path);
    const pending: ToolCall[] = seen.records.at(-1)?.exchange?.reply?.calls ?? [];
    const request = { endpoint: endpointOf(incoming.method, url, body), method: incoming.method, url, body, pending };
    const recorded = MODEL_READ.test(url.pathname) ? undefined : closestTo(request, rules.tape ?? []);

    const { broken } = rules;
    if (
      broken &&
      (!recorded || broken.target.fetched.some(sameEndpoint(recorded))) &&
      belongsTo(request, broken.target)
    ) {
      seen.fired = true;
      return breakResponse(incoming, outgoing, broken.fault, recorded ?? broken.target.fetched.at(-1), broken.seed);
    }
    if (recorded) return replay(outgoing, recorded, request);
    if (rules.tape && !READS.has(request.method) && !MODEL_READ.test(url.pathname) && !rules.mayWrite(url)) {
      seen.refusedWrite ??= request.endpoint;
      return outgoing.abort();
    }

    const chunks: Buffer[] = [];
    let size = 0;
    const live = { ...incoming, body: incoming.body && [body] };
    const response = await forward(rules.send, live, outgoing, origin, (chunk) => {
      size += chunk.length;
      if (size <= MOST_RECORDED_BYTES) chunks.push(chunk);
    });
    if (!response || size > MOST_RECORDED_BYTES) return;
    const { status, headers } = response;
    const fetched = { ...request, status, headers, bytes: Buffer.concat(chunks), text: "", after: seen.records.length };
    seen.fetched.push(fetched);
    fetched.text = await decode(headers, fetched.bytes).then(String, () => "");
  };
}

/** JSON-RPC (and so MCP) and GraphQL send every operation to one URL. */
function endpointOf(method: string, url: URL, body: Buffer): string {
  const json = asObject(body[0] === 0x7b ? parseJson(body.toString()) : undefined);
  const operation = json.jsonrpc ? [json.method, asObject(json.params).name] : [json.operationName];
  return [method, url.origin + url.pathname, ...operation.filter(asString)].join(" ");
}

function sameEndpoint({ endpoint }: Request): (other: Request) => boolean {
  return (other) => other.endpoint === endpoint;
}

/** By endpoint, since a model rewords its queries. Of several responses there, the one to the most similar request. */
function closestTo(request: Request, tape: Fetched[]): Fetched | undefined {
  const candidates = tape.filter(sameEndpoint(request));
  const sameUrl = candidates.filter(({ url }) => url.href === request.url.href);
  return sameUrl.findLast(({ body }) => body.equals(request.body)) ?? sameUrl.at(-1) ?? candidates.at(-1);
}

function replay(outgoing: Outgoing, recorded: Fetched, request: Request): void {
  const idOf = ({ body }: Request): string | undefined => {
    const { jsonrpc, id } = asObject(parseJson(body.toString()));
    return jsonrpc ? JSON.stringify(id) : undefined;
  };
  const [was, now] = [idOf(recorded), idOf(request)];
  if (was && now && was !== now) {
    // A JSON-RPC client waits for the id that it sent.
    const text = recorded.text.replace(/"id"\s*:\s*("[^"]*"|\d+)/g, (field, id) =>
      id === was ? `"id":${now}` : field,
    );
    respond(outgoing, recorded.status, endToEnd(recorded.headers, "content-encoding"), Buffer.from(text));
  } else {
    respond(outgoing, recorded.status, recorded.headers, recorded.bytes);
  }
}

async function breakResponse(
  { signal }: Incoming,
  outgoing: Outgoing,
  fault: ToolFault,
  healthy: Fetched | undefined,
  seed: number,
): Promise<void> {
  if (fault === "timeout" && !signal.aborted) await once(signal, "abort");
  if (fault === "timeout" || fault === "refused") return outgoing.abort();
  const type = headerOf(healthy?.headers ?? {}, "content-type") ?? "text/plain";
  const { status, headers, body } = brokenResponse(fault, healthy?.text ?? "", type, seed);
  respond(outgoing, status, headers, Buffer.from(body));
}
