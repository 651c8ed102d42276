import { randomBytes } from "node:crypto";
import { type Api, type ModelRequest, messageOf } from "../../../core/index.ts";
import { BodyTooLarge, collect, decodeStream, type Send, type UpstreamResponse } from "../../../http/index.ts";
import { DIALECTS } from "../../../wire/index.ts";
import { endpointOf, requestHeaders } from "../line.ts";
import type { Hop } from "../types.ts";
import { type Check, openingTurns, withBigIntegers } from "./checks.ts";
import { merged } from "./extras.ts";
import type { StandIn } from "./stand-in.ts";
import type { SeenRequest, SeenResponse, Side } from "./types.ts";

/** The stand-in answers at once, so this is for the retries of the proxy. */
const REQUEST_SECONDS = 30;
const MAX_TOKENS = 321;
const HEADERS = {
  "user-agent": "failloud-echo",
  traceparent: "00-0123456789abcdef0123456789abcdef-0123456789abcdef-01",
  "x-echo-header": "request",
};
const BETA = { "anthropic-beta": "prompt-caching-2024-07-31" };

export interface Circuit {
  hop: Hop;
  standIn: StandIn;
  send: Send;
}

export interface Trip {
  asked: SeenRequest;
  /** A string says why no response came. */
  answered: SeenResponse | string;
  arrivals: Side[];
}

/** Sends one check through the proxy. */
export async function travel({ hop, standIn, send }: Circuit, api: Api, check: Check): Promise<Trip> {
  const mark = randomBytes(8).toString("hex");
  const arrivals = standIn.expect(mark, check);
  const asked = requestFor(hop, api, check, mark);
  const signal = AbortSignal.timeout(REQUEST_SECONDS * 1000);
  try {
    const url = endpointOf(hop, asked.dialect, asked.path);
    const answered = await received(
      await send({ url, method: "POST", headers: asked.headers, body: asked.json, signal }),
    );
    signal.throwIfAborted();
    return { asked, answered, arrivals };
  } catch (error) {
    if (signal.aborted)
      return { asked, answered: `had not finished its answer after ${REQUEST_SECONDS} seconds`, arrivals };
    // A client that is hung up on knows that its call failed.
    const isHangUp = arrivals.length > 0 && !(error instanceof BodyTooLarge);
    const nothing = { status: 0, headers: {}, bytes: Buffer.alloc(0), isCut: true };
    return { asked, answered: isHangUp ? nothing : `gave no answer (${messageOf(error)})`, arrivals };
  }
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
    // What the dialect could express of it.
    request: dialect.readRequest(JSON.parse(json), path) ?? wanted,
  };
}

/** What came before a connection broke is kept. */
async function received({ status, headers, body }: UpstreamResponse): Promise<SeenResponse> {
  let isCut = false;
  async function* untilCut(): AsyncGenerator<Buffer> {
    try {
      yield* decodeStream(headers, body);
    } catch {
      isCut = true;
    }
  }
  const bytes = await collect(untilCut());
  return { status, headers, bytes, isCut };
}
