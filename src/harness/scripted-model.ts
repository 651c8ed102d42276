import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { blankReply, type ModelRequest, type Reply } from "../core/index.ts";
import {
  collect,
  type HeaderMap,
  type Incoming,
  listen,
  type Outgoing,
  respond,
  type Send,
  type UpstreamResponse,
} from "../http/index.ts";
import { History, inProtocol, renderReply, withoutQuery } from "../wire/index.ts";
import { type ModelCall, modelCallIn, readModelCall, replyIn, responseOf } from "./model-call.ts";

/** Its `request` has the turns and the tools that the stand-in keeps, as a provider would. */
export interface ReceivedCall extends ModelCall {
  headers: HeaderMap;
  /** Aborted when the caller hangs up. */
  signal: AbortSignal;
}

/** Sent as it is. A `body` that is not a string is sent as JSON. */
export interface HttpAnswer {
  status: number;
  body: unknown;
}

/** Text, or the parts of a reply that matter. */
type PartialReply =
  string | (Partial<Omit<Reply, "calls">> & { calls?: { name: string; arguments?: unknown; freeForm?: boolean }[] });

/** A function writes the HTTP response itself. */
export type ScriptedAnswer = PartialReply | HttpAnswer | ((outgoing: Outgoing) => void | Promise<void>);

export type Script = (call: ReceivedCall) => ScriptedAnswer | Promise<ScriptedAnswer>;

interface ScriptedModelOptions {
  port?: number;
  /** Answers a request that is no model call, in place of status 404. */
  other?(incoming: Incoming): HttpAnswer | undefined;
}

export interface ScriptedModel {
  /** The origin, with no path. */
  url: string;
  /** Every call so far, in order. */
  calls: ReceivedCall[];
  close(): Promise<void>;
}

/** A stand-in for a model on loopback. It speaks every dialect, streamed or not, and says what `script` says. */
export async function startScriptedModel(
  script: Script,
  { port, other }: ScriptedModelOptions = {},
): Promise<ScriptedModel> {
  const calls: ReceivedCall[] = [];
  const history = new History();
  const { url, close } = await listen(createServer(), { port }, async (incoming, outgoing) => {
    const read = await readModelCall(incoming);
    if (!read)
      return write(
        outgoing,
        httpResponse(
          other?.(incoming) ??
            newConversation(incoming.path) ??
            errorAnswer(404, "The stand-in answers only model calls."),
        ),
        false,
      );
    const call = received(read, incoming, history);
    calls.push(call);
    const answer = await script(call);
    if (typeof answer === "function") return answer(outgoing);
    if (isHttp(answer)) return write(outgoing, httpResponse(answer), false);
    return write(outgoing, replyResponse(call, replyOf(answer, call.request), history), call.request.stream);
  });
  return { url, calls, close: () => close() };
}

/** The same stand-in without a socket. `other` answers a request that is no model call. */
export function scriptedSend(
  script: (call: ReceivedCall) => Promise<Reply | HttpAnswer>,
  other: (url: URL) => HttpAnswer,
): Send {
  const history = new History();
  return async (sent) => {
    const read = await modelCallIn(sent);
    if (!read) return httpResponse(newConversation(sent.url.pathname) ?? other(sent.url));
    const call = received(read, sent, history);
    const answer = await script(call);
    return isHttp(answer) ? httpResponse(answer) : replyResponse(call, answer, history);
  };
}

function received(
  call: ModelCall,
  { headers, signal }: Pick<Incoming, "headers" | "signal">,
  history: History,
): ReceivedCall {
  return { ...call, request: history.join(call.request), headers, signal };
}

function newConversation(path: string): HttpAnswer | undefined {
  if (!withoutQuery(path).endsWith("/conversations")) return undefined;
  const created_at = Math.floor(Date.now() / 1000);
  return { status: 200, body: { id: `conv_${randomUUID()}`, object: "conversation", created_at, metadata: {} } };
}

export function errorAnswer(status: number, message: string): HttpAnswer {
  return { status, body: { error: { message } } };
}

/** Token counts grow with the prompt and its tools as a real model's do, since the guard reads them. */
export function replyOf(answer: PartialReply, request: ModelRequest): Reply {
  const given = typeof answer === "string" ? { text: answer } : answer;
  const calls = (given.calls ?? []).map(({ name, arguments: args = {}, freeForm }) => ({
    id: `call_${randomUUID().slice(0, 8)}`,
    name,
    arguments: typeof args === "string" ? args : JSON.stringify(args),
    ...(freeForm && { freeForm }),
  }));
  const tokens = (value: unknown): number => Math.ceil(JSON.stringify(value).length / 3);
  const inputTokens = tokens([request.turns.map((turn) => turn.text), request.tools]);
  const outputTokens = tokens([given.text, calls]);
  return inProtocol(request, { ...blankReply(), inputTokens, outputTokens, ...given, calls });
}

function isHttp(answer: PartialReply | HttpAnswer): answer is HttpAnswer {
  return typeof answer === "object" && "status" in answer;
}

function httpResponse({ status, body }: HttpAnswer): UpstreamResponse {
  const [type, text] = typeof body === "string" ? ["text/plain", body] : ["application/json", JSON.stringify(body)];
  return { status, headers: { "content-type": type }, body: [Buffer.from(text ?? "")] };
}

function replyResponse(call: ModelCall, reply: Reply, history: History): UpstreamResponse {
  const { dialect, request } = call;
  const rendered = renderReply(dialect, request, reply);
  // Its ids are made as it is written.
  if (request.stored) history.keep(request, replyIn(Buffer.from(rendered.frames.join("")), call));
  return responseOf(rendered);
}

async function write(
  outgoing: Outgoing,
  { status, headers, body }: UpstreamResponse,
  isStream: boolean,
): Promise<void> {
  if (!isStream) return respond(outgoing, status, headers, await collect(body));
  outgoing.start(status, headers);
  for await (const frame of body) await outgoing.write(frame);
  outgoing.end();
}
