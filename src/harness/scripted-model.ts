import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { blankReply, type JsonObject, type ModelRequest, type Reply } from "../core/index.ts";
import { readRequest } from "../guard/index.ts";
import { collect, type HeaderMap, listen, type Outgoing, Refusal, refuse, respond } from "../http/index.ts";
import { type Dialect, dialectAt, renderReply } from "../wire/index.ts";

export interface ReceivedCall {
  request: ModelRequest;
  dialect: Dialect;
  path: string;
  headers: HeaderMap;
  body: JsonObject;
  raw: Buffer;
  /** Aborted when the caller hangs up. */
  signal: AbortSignal;
}

/** Text, a reply in the caller's dialect, or a function that writes the HTTP response itself. */
export type ScriptedAnswer =
  | string
  | (Partial<Omit<Reply, "calls">> & { calls?: { name: string; arguments?: unknown }[] })
  | ((outgoing: Outgoing) => void | Promise<void>);

export type Script = (call: ReceivedCall) => ScriptedAnswer | Promise<ScriptedAnswer>;

export interface ScriptedModel {
  /** The origin, with no path. */
  url: string;
  /** Every call so far, in order. */
  calls: ReceivedCall[];
  close(): Promise<void>;
}

/** A stand-in for a model on loopback. It speaks all five dialects, streamed or not, and says what `script` says. */
export async function startScriptedModel(script: Script): Promise<ScriptedModel> {
  const calls: ReceivedCall[] = [];
  const { url, close } = await listen(createServer(), {}, async (incoming, outgoing) => {
    const dialect = dialectAt(incoming.path);
    const read = dialect ? await readRequest(incoming, dialect) : await collect(incoming.body);
    if (!dialect || Buffer.isBuffer(read)) {
      return refuse(outgoing, new Refusal(404, "not-a-model-call", "The stand-in answers only model calls."), dialect);
    }
    const call = { ...read, dialect, path: incoming.path, headers: incoming.headers, signal: incoming.signal };
    calls.push(call);
    const answer = await script(call);
    if (typeof answer === "function") return answer(outgoing);

    const { contentType, frames } = renderReply(dialect, call.request, replyOf(answer, call.request));
    const headers = { "content-type": contentType };
    if (!call.request.stream) return respond(outgoing, 200, headers, Buffer.from(frames.join("")));
    outgoing.start(200, headers);
    for (const frame of frames) await outgoing.write(Buffer.from(frame));
    outgoing.end();
  });
  return { url, calls, close: () => close() };
}

/** Token counts grow with the prompt and its tools as a real model's do, since the guard reads them. */
export function replyOf(
  answer: Exclude<ScriptedAnswer, (outgoing: Outgoing) => unknown>,
  request: ModelRequest,
): Reply {
  const given = typeof answer === "string" ? { text: answer } : answer;
  const calls = (given.calls ?? []).map(({ name, arguments: args = {} }) => ({
    id: `call_${randomUUID().slice(0, 8)}`,
    name,
    arguments: typeof args === "string" ? args : JSON.stringify(args),
  }));
  const tokens = (value: unknown): number => Math.ceil(JSON.stringify(value).length / 3);
  const inputTokens = tokens([request.turns.map((turn) => turn.text), request.tools]);
  return { ...blankReply(), inputTokens, outputTokens: tokens([given.text, calls]), ...given, calls };
}
