import {
  asArray,
  asNumber,
  asObject,
  asString,
  type Finish,
  type JsonObject,
  type JsonPath,
  type Reply,
  type ToolCall,
} from "../../core/index.ts";
import { readError, readTime, setFinish, textOf } from "../content.ts";
import type { Slot, StreamedReply } from "../dialect.ts";

export const FINISHES: Record<string, Finish> = {
  stop: "stop",
  eos: "stop",
  tool_calls: "calls",
  function_call: "calls",
  length: "length",
  model_length: "length",
  content_filter: "filtered",
  error: "failed",
  network_error: "failed",
  insufficient_system_resource: "failed",
  abort: "failed",
  // Proxies pass on the words of the provider behind them.
  end_turn: "stop",
  tool_use: "calls",
  max_tokens: "length",
  MAX_TOKENS: "length",
  refusal: "filtered",
  sensitive: "filtered",
  SAFETY: "filtered",
  content_filtered: "filtered",
  guardrail_intervened: "filtered",
  pause_turn: "paused",
  compaction: "paused",
  server_timeout: "paused",
  CONTINUATION: "paused",
};

export function readReply(body: JsonObject, reply: Reply): void {
  readMessage(asObject(readEnvelope(body, asArray(body.choices)[0], reply).message), reply);
  if (asArray(body.choices).length > 1) reply.hasOtherChoices = true;
  // xAI's answer to `deferred: true`.
  if (Object.keys(body).join() === "request_id") Object.assign(reply, { finish: "paused", isDeferred: true });
}

export function readMessage(message: JsonObject, reply: Reply): void {
  readWords(message, reply);
  for (const call of asArray(message.tool_calls)) reply.calls.push(readCall(asObject(call)));
  // Some servers repeat the first call in the older field.
  if (reply.calls.length === 0 && asObject(message.function_call).name) {
    reply.calls.push(readCall({ function: message.function_call }));
  }
}

export function readStream(reply: StreamedReply): (event: JsonObject) => void {
  const byIndex = new Map<number, ToolCall>();

  function addFragment(fragment: JsonObject): void {
    const piece = readCall(fragment);
    if (!piece.id && !piece.name && !piece.arguments) return;
    const index = asNumber(fragment.index);
    const open = index === undefined ? reply.calls.at(-1) : byIndex.get(index);
    // Some servers give every call index 0, or none, and tell them apart by id.
    const startsAnother = piece.name && (piece.id ? open?.id && piece.id !== open.id : index === undefined);
    if (!open || startsAnother) {
      reply.calls.push(piece);
      if (index === undefined) reply.stream.unindexedCalls++;
      else byIndex.set(index, piece);
    } else {
      if (index === undefined && !(piece.id && piece.id === open.id)) reply.stream.strayFragments++;
      open.name ||= piece.name;
      open.arguments += piece.arguments;
    }
    reply.stream.callOpen = true;
  }

  return (event) => {
    // With `n` above 1, the chunks of the other choices come in between.
    const first = asArray(event.choices).find((each) => !asObject(each).index);
    if (asArray(event.choices).some((each) => asObject(each).index)) reply.hasOtherChoices = true;
    const delta = asObject(readEnvelope(event, first, reply).delta);
    readWords(delta, reply);
    for (const fragment of asArray(delta.tool_calls)) addFragment(asObject(fragment));
    if (!delta.tool_calls && delta.function_call) addFragment({ index: 0, function: delta.function_call });
    if (reply.finish) reply.stream.callOpen = false;
  };
}

export function slotsIn({ choices }: JsonObject): Slot[] {
  const at = asArray(choices).findIndex((each) => !asObject(each).index);
  const choice = asObject(asArray(choices)[at]);
  const key = choice.delta ? "delta" : "message";
  return slotsOfMessage(asObject(choice[key]), ["choices", at, key]);
}

export function slotsOfMessage({ content, tool_calls }: JsonObject, path: JsonPath): Slot[] {
  const texts = Array.isArray(content) ? content.map((_, at) => ["content", at, "text"]) : [["content"]];
  return [
    { path: [...path, "audio", "data"], holds: "sound" },
    { path: [...path, "audio", "transcript"], holds: "text" },
    ...texts.map((inner): Slot => ({ path: [...path, ...inner], holds: "text" })),
    ...asArray(tool_calls).map(
      (_, at): Slot => ({ path: [...path, "tool_calls", at, "function", "arguments"], holds: "arguments" }),
    ),
  ];
}

/** Reads what surrounds the message, and returns the first choice: the only one that is judged. */
function readEnvelope(body: JsonObject, first: unknown, reply: Reply): JsonObject {
  const choice = asObject(first);
  const usage = asObject(body.usage ?? asObject(body.x_groq).usage);
  reply.inputTokens = asNumber(usage.prompt_tokens) ?? reply.inputTokens;
  reply.outputTokens = asNumber(usage.completion_tokens) ?? reply.outputTokens;
  reply.time ??= readTime(body.created);
  readError(choice, reply);
  if (asArray(body.citations ?? body.search_results).length > 0 && reply.serverActions.length === 0) {
    reply.serverActions.push("web_search");
  }
  setFinish(reply, choice.finish_reason, FINISHES);
  return choice;
}

function readWords(message: JsonObject, reply: Reply): void {
  reply.text += asString(message.content) ?? "";
  for (const part of asArray(message.content).map(asObject)) {
    if (part.type === "thinking") reply.reasoning += textOf(part.thinking);
    else if (part.type === "refusal") reply.refusal += textOf(part.refusal);
    else if (typeof part.text === "string") reply.text += part.text;
    else reply.hasMedia = true;
  }
  reply.reasoning += asString(message.reasoning_content || message.reasoning || message.thinking) ?? "";
  reply.refusal += asString(message.refusal) ?? "";
  const audio = asObject(message.audio);
  if (!message.content) reply.text += asString(audio.transcript) ?? "";
  reply.hasMedia ||= Boolean(audio.id || audio.data) || asArray(message.images).length > 0;
  for (const tool of asArray(message.executed_tools)) reply.serverActions.push(textOf(asObject(tool).type));
  if (asArray(message.annotations).length > 0) reply.serverActions.push("web_search");
}

function readCall(call: JsonObject): ToolCall {
  const inner = asObject(call.function ?? call.custom);
  return {
    id: asString(call.id) || undefined,
    name: asString(inner.name) ?? "",
    arguments: textOf(inner.arguments ?? inner.input),
    freeForm: !call.function && Boolean(call.custom),
  };
}
