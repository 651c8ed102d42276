import { once } from "node:events";
import { createServer, request as httpRequest, type IncomingMessage } from "node:http";
import { onTestFinished } from "vitest";
import type { ModelRequest, Turn } from "../../src/core/exchange.ts";
import { type ReceivedCall, replyOf, type ScriptedAnswer } from "../../src/harness/scripted-model.ts";
import { collect, type HeaderMap, type Outgoing, respond } from "../../src/http/message.ts";
import { listen } from "../../src/http/server.ts";
import { APIS, type Api, DIALECTS } from "../../src/wire/dialects.ts";
import { FRAMINGS, Framer, frameWith, joinFrames, type WrittenFrame } from "../../src/wire/frames.ts";
import { readStreamedReply, readWholeReply } from "../../src/wire/read-reply.ts";
import { renderReply } from "../../src/wire/write-reply.ts";
import { assistant, tool, user } from "./conversation.ts";

export interface Way {
  api: Api;
  stream: boolean;
}

/** Every dialect, streamed and not. */
export const WAYS: Way[] = APIS.flatMap((api) => [false, true].map((stream) => ({ api, stream })));
export const STREAMS = WAYS.filter((way) => way.stream);
/** Bedrock's streams, which cannot be cut or mended as text. */
export const isBinary = ({ api, stream }: Way) => stream && DIALECTS[api].framing("") === "events";
export const CHAT: Way = { api: "openai-chat", stream: false };
export const CHAT_STREAM: Way = { api: "openai-chat", stream: true };

export const WEATHER = tool("get_weather", "The weather in a city.", {
  type: "object",
  properties: { city: { type: "string" } },
  required: ["city"],
});
export const WEATHER_CALL = { calls: [{ name: "get_weather", arguments: { city: "Oslo" } }] };
export const QUESTION = "What is the weather in Oslo?";

/** The question, one call of the tool, and its result. */
export function afterTool(text: string): { turns: Turn[]; tools: ModelRequest["tools"] } {
  const call = { id: "call_1", name: WEATHER.name, arguments: '{"city":"Oslo"}' };
  return {
    turns: [user(QUESTION), assistant("", call), { role: "tool", tool: call.name, call, text }],
    tools: [WEATHER],
  };
}

export function written({ api, stream }: Way, request: Partial<ModelRequest> = {}) {
  const whole = { model: "small", turns: [user(QUESTION)], tools: [], toolChoice: "auto" as const, stream, ...request };
  const { path, body } = DIALECTS[api].writeRequest(whole);
  return { path, body: JSON.stringify(body) };
}

export interface Sending {
  method?: string;
  path: string;
  headers?: HeaderMap;
  body?: string | Buffer;
  signal?: AbortSignal;
}

/** Resolves with the status line. Unlike `fetch`, it decompresses nothing and sends any header. */
export async function open({ url }: { url: string }, { method = "POST", path, headers, body, signal }: Sending) {
  const all = { "content-type": "application/json", ...headers };
  const request = httpRequest(url, { method, path, headers: all, signal, agent: false }).end(body);
  const [response] = await once(request, "response");
  request.on("error", () => {});
  return response as IncomingMessage;
}

/** What Bedrock's binary events hold. */
export function textOfEvents(bytes: Buffer): string {
  const framer = new Framer("events");
  return [...framer.push(bytes), ...framer.end()].map(({ data }) => data).join("\n");
}

export async function readAll(response: IncomingMessage) {
  const chunks: Buffer[] = [];
  let isDropped = false;
  try {
    for await (const chunk of response) chunks.push(chunk);
  } catch {
    isDropped = true;
  }
  const bytes = Buffer.concat(chunks);
  const isEvents = response.headers["content-type"] === FRAMINGS.events.contentType;
  const text = isEvents ? textOfEvents(bytes) : bytes.toString();
  return { status: response.statusCode, headers: response.headers, bytes, text, isDropped };
}

export async function send(server: { url: string }, sending: Sending) {
  return readAll(await open(server, sending));
}

/** One model call, with `reply` as the client would read it. */
export async function ask(server: { url: string }, way: Way, request?: Partial<ModelRequest>, headers?: HeaderMap) {
  const { path, body } = written(way, request);
  const response = await send(server, { path, body, headers });
  const dialect = DIALECTS[way.api];
  const reply =
    way.stream && response.status === 200
      ? readStreamedReply(dialect, dialect.framing(path), [response.bytes])
      : readWholeReply(dialect, response.text);
  return { ...response, reply };
}

/** What the scripted model would send for an answer, to be sent in some other way. */
export function rendered(call: ReceivedCall, answer: Parameters<typeof replyOf>[0]) {
  const { contentType, frames } = renderReply(call.dialect, call.request, replyOf(answer, call.request));
  return { headers: { "content-type": contentType }, frames };
}

/** The frames of a stream up to the one that holds `word`, and the rest. */
export function splitAfter(frames: WrittenFrame[], word: string): [Buffer, Buffer] {
  const index = frameWith(frames, word) + 1;
  if (index === 0) throw new Error(`No frame holds ${word}.`);
  return [joinFrames(frames.slice(0, index)), joinFrames(frames.slice(index))];
}

export function raw(status: number, body: string | Buffer, headers: HeaderMap = {}) {
  return ((outgoing) =>
    respond(
      outgoing,
      status,
      { "content-type": "application/json", ...headers },
      Buffer.from(body),
    )) satisfies ScriptedAnswer;
}

/** An answer that never comes. */
export const never =
  ({ signal }: { signal: AbortSignal }) =>
  async () =>
    void (await once(signal, "abort"));

/** A server for any path, which keeps what it was sent. It is closed when the test ends. */
export async function server(answer: (outgoing: Outgoing) => unknown = raw(200, "{}")) {
  const requests: { method: string; path: string; headers: HeaderMap; body: Buffer }[] = [];
  const { url, close } = await listen(createServer(), {}, async ({ method, path, headers, body }, outgoing) => {
    requests.push({ method, path, headers, body: await collect(body) });
    await answer(outgoing);
  });
  onTestFinished(() => close());
  return { url, requests };
}

/** A server that hangs up on every request. */
export function deadServer() {
  return server((outgoing) => outgoing.abort());
}
