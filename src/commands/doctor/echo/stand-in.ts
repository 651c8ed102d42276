import { blankReply, parseJson, type Reply } from "../../../core/index.ts";
import { type HttpAnswer, type Script, startScriptedModel } from "../../../harness/index.ts";
import { type HeaderMap, type Incoming, type Outgoing, Refusal, refuse, respond } from "../../../http/index.ts";
import { frameWith, joinFrames, renderReply, withoutQuery } from "../../../wire/index.ts";
import { type Check, withBigIntegers } from "./checks.ts";
import { merged } from "./extras.ts";
import type { SeenRequest, SeenResponse, Side } from "./types.ts";

export const ERROR_MESSAGE = "This error is part of the echo check.";
const HEADERS = { "x-request-id": "req_echo", "x-ratelimit-remaining-requests": "41", "x-echo-header": "reply" };
const RETRY_AFTER = { "retry-after": "1" };
/** A broken stream ends after the frame that holds this word of the reply. */
const LAST_WORD = "left";

export interface StandIn {
  url: string;
  /** From now on, requests that hold `mark` are answered as `check` says. The list fills as they arrive. */
  expect(mark: string, check: Check): Side[];
  close(): Promise<void>;
}

/** The upstream behind the proxy. It answers in whichever dialect it is asked, and only our own requests. */
export async function startStandIn(model: string, port?: number): Promise<StandIn> {
  let current: { mark: string; check: Check; arrivals: Side[] } | undefined;
  const script: Script = ({ dialect, path, headers, json, request }) => {
    if (!current || !json.includes(current.mark)) {
      // Somebody's real traffic must not be given an invented answer.
      const refusal = new Refusal(503, "echo-only", "This is `failloud doctor --echo`, not a model.");
      return (outgoing) => refuse(outgoing, refusal, dialect);
    }
    const asked = { dialect, path, headers, json, request };
    const answered = answerTo(asked, current.check);
    current.arrivals.push({ asked, answered });
    return (outgoing) => deliver(answered, outgoing, request.stream);
  };
  const { url, close } = await startScriptedModel(script, { port, other: (incoming) => modelList(incoming, model) });
  return {
    url,
    expect(mark, check) {
      current = { mark, check, arrivals: [] };
      return current.arrivals;
    },
    close,
  };
}

/** Some proxies list their upstream's models before they send it anything. */
function modelList({ method, path }: Incoming, model: string): HttpAnswer | undefined {
  if (method !== "GET" || !/\/(?:models|api\/tags)$/.test(withoutQuery(path))) return undefined;
  const body = { object: "list", data: [{ id: model, object: "model" }], models: [{ name: model, model }] };
  return { status: 200, body };
}

function answerTo({ dialect, path, request }: SeenRequest, { reply: given, replyFields, fault }: Check): SeenResponse {
  const error = { status: typeof fault === "number" ? fault : 503, code: "echo_error", message: ERROR_MESSAGE };
  const response = (
    status: number,
    contentType: string,
    body: string | Buffer,
    more: HeaderMap = {},
  ): SeenResponse => ({
    status,
    headers: { ...HEADERS, "content-type": contentType, ...more },
    bytes: typeof body === "string" ? Buffer.from(withBigIntegers(body)) : body,
    isCut: fault === "drop",
  });
  if (typeof fault === "number") {
    return response(
      fault,
      "application/json",
      JSON.stringify(dialect.errorBody(error)),
      fault === 400 ? {} : RETRY_AFTER,
    );
  }

  const reply: Reply = { ...blankReply(), inputTokens: 137, outputTokens: 23, ...given };
  const { contentType, frames } = renderReply(dialect, request, reply);
  if (!request.stream) {
    const body = JSON.stringify(
      fault === "error" ? dialect.errorBody(error) : merged(parseJson(frames.join("")), replyFields),
    );
    const isBroken = fault === "drop" || fault === "end";
    return response(
      fault === "error" ? error.status : 200,
      contentType,
      isBroken ? body.slice(0, body.length / 2) : body,
    );
  }
  const sent = fault ? frames.slice(0, frameWith(frames, LAST_WORD) + 1) : frames;
  if (fault === "error") sent.push(dialect.errorFrame(error));
  if (dialect.framing(path) === "events") return response(200, contentType, joinFrames(sent));
  if (dialect.framing(path) !== "array") return response(200, contentType, sent.join(""));
  const elements = sent.map((frame) => `${frame}`.replace(/^data: /, "").trim());
  return response(200, "application/json", `[${elements.join(",\n")}${fault ? "" : "]"}`);
}

async function deliver(
  { status, headers, bytes, isCut }: SeenResponse,
  outgoing: Outgoing,
  isStream: boolean,
): Promise<void> {
  if (!isCut && !(isStream && status === 200)) return respond(outgoing, status, headers, bytes);
  outgoing.start(status, headers);
  await outgoing.write(bytes);
  if (isCut) outgoing.abort();
  else outgoing.end();
}
