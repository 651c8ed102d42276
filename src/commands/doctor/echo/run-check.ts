import { randomBytes } from "node:crypto";
import { type ModelRequest, messageOf } from "../../../core/index.ts";
import { BodyTooLarge, type Send } from "../../../http/index.ts";
import { type Api, DIALECTS } from "../../../wire/index.ts";
import { endpointOf, type Hop, post, requestHeaders } from "../http.ts";
import { type Check, openingTurns, withBigIntegers } from "./checks.ts";
import { merged } from "./extras.ts";
import type { StandIn } from "./stand-in.ts";
import type { SeenRequest, Side } from "./types.ts";

/** The stand-in answers at once, so this is for the retries of the proxy. */
const REQUEST_SECONDS = 30;
const MAX_TOKENS = 321;
const HEADERS = {
  "user-agent": "failloud-echo",
  traceparent: "00-0123456789abcdef0123456789abcdef-0123456789abcdef-01",
  "x-echo-header": "request",
};
const BETA = { "anthropic-beta": "prompt-caching-2024-07-31" };

export interface EchoSetup {
  hop: Hop;
  standIn: StandIn;
  send: Send;
}

export interface CheckRun {
  client: Side;
  /** Each request that reached the stand-in, with its answer. */
  arrivals: Side[];
  /** What the proxy did instead of answering, to follow "the proxy". */
  noAnswer?: string;
}

/** Sends one check through the proxy. */
export async function runCheck({ hop, standIn, send }: EchoSetup, api: Api, check: Check): Promise<CheckRun> {
  const mark = randomBytes(8).toString("hex");
  const arrivals = standIn.expect(mark, check);
  const asked = requestFor(hop, api, check, mark);
  const request = { url: endpointOf(hop, asked.dialect, asked.path), headers: asked.headers, body: asked.json };
  const { isLate, error, ...answered } = await post(send, request, REQUEST_SECONDS);
  const run = { client: { asked, answered }, arrivals };
  if (isLate) return { ...run, noAnswer: `had not finished its answer after ${REQUEST_SECONDS} seconds` };
  // Hanging up after the request was relayed is an answer: it tells the client that the call failed.
  const isAnswered = (answered.status > 0 || arrivals.length > 0) && !(error instanceof BodyTooLarge);
  return isAnswered ? run : { ...run, noAnswer: `gave no answer (${messageOf(error)})` };
}

function requestFor(hop: Hop, api: Api, check: Check, mark: string): SeenRequest {
  const dialect = DIALECTS[api];
  const turns = [...openingTurns(mark), ...(check.request.turns ?? [])];
  const defaults = { model: hop.model, toolChoice: "auto", stream: false, maxTokens: MAX_TOKENS } as const;
  const wanted: ModelRequest = { ...defaults, ...check.request, turns };
  const { path, body } = dialect.writeRequest(wanted);
  const json = withBigIntegers(JSON.stringify(merged(body, check.requestFields?.[api])));
  return {
    dialect,
    path,
    headers: { ...HEADERS, ...(api === "anthropic-messages" ? BETA : {}), ...requestHeaders(hop, api) },
    json: Buffer.from(json),
    // Read back, since a dialect may have no field for something that was wanted.
    request: dialect.readRequest(JSON.parse(json), path) ?? wanted,
  };
}
