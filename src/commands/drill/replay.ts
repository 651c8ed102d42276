import { asObject, asString, blankKeys, parseJson } from "../../core/index.ts";
import { endToEnd, type Outgoing, respond } from "../../http/index.ts";
import type { Fetched, ToolRequest } from "./agent-run.ts";
import { urlWords, wordsIn } from "./phrases.ts";

// The control run's responses, and how a trial's requests find theirs.

/** JSON-RPC (and so MCP) and GraphQL send every operation to one URL. */
export function endpointOf(method: string, url: URL, body: Buffer): string {
  const json = asObject(body[0] === 0x7b ? parseJson(body.toString()) : undefined);
  const operation = json.jsonrpc ? [json.method, asObject(json.params).name] : [json.operationName];
  // A token in the path may differ from run to run, and the endpoint is still the same.
  return [method, url.origin + blankKeys(url.pathname), ...operation.filter(asString)].join(" ");
}

/** The recorded responses that fit a request, the closest last. They match by endpoint, since a model rewords queries. */
export function recordingsFor(request: ToolRequest, recorded: Fetched[]): Fetched[] {
  const same = recorded.filter(({ endpoint }) => endpoint === request.endpoint);
  const found = same.length > 0 ? same : recorded.filter((recorded) => isReworded(request, recorded));
  if (found.length < 2) return found;
  const wordsOf = ({ url, body }: ToolRequest): Set<string> =>
    new Set([...urlWords(url.href), ...wordsIn(String(body))]);
  const asked = wordsOf(request);
  const likeness = (words: Set<string>): number =>
    [...words].reduce((sum, word) => sum + (asked.has(word) ? 1 : -1), 0);
  const scored = found.map((recorded) => ({ recorded, score: likeness(wordsOf(recorded)) }));
  return scored.sort((a, b) => a.score - b.score).map(({ recorded }) => recorded);
}

/** One tool sent both, and their paths differ only in words that the model gave it. */
function isReworded(request: ToolRequest, recorded: ToolRequest): boolean {
  const toolsBehind = (one: ToolRequest, other: ToolRequest): string[] => {
    const shared = new Set(urlWords(other.endpoint));
    const own = urlWords(one.endpoint).filter((word) => !shared.has(word));
    const explaining = one.pending.filter((call) => own.every((word) => urlWords(call.arguments).includes(word)));
    return explaining.map((call) => call.name);
  };
  const earlier = toolsBehind(recorded, request);
  return request.method === recorded.method && toolsBehind(request, recorded).some((name) => earlier.includes(name));
}

export function replay(outgoing: Outgoing, recorded: Fetched, request: ToolRequest): void {
  const idOf = ({ body }: ToolRequest): string | undefined => {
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
