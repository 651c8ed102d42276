import { randomUUID } from "node:crypto";
import type { JsonObject, ModelRequest, Reply, Turn } from "../../core/index.ts";
import { argumentsOf, finishWord, runsBySide, systemText } from "../content.ts";
import { sseFrame } from "../frames.ts";
import { FINISHES } from "./reply.ts";

/** The API has no default of its own. */
const DEFAULT_MAX_TOKENS = 4096;

export function writeRequest(request: ModelRequest): { path: string; body: JsonObject } {
  const tools = request.tools?.map(({ name, description, parameters }) => ({
    name,
    description,
    input_schema: parameters ?? { type: "object" },
  }));
  const choice = { auto: undefined, none: { type: "none" }, required: { type: "any" } }[request.toolChoice];
  const body = {
    model: request.model,
    max_tokens: request.maxTokens ?? DEFAULT_MAX_TOKENS,
    system: systemText(request.turns),
    messages: writeTurns(request.turns),
    ...(tools?.length ? { tools, tool_choice: choice } : {}),
    stream: request.stream,
  };
  return { path: "/v1/messages", body };
}

export function writeTurns(turns: Turn[]): JsonObject[] {
  return runsBySide(turns).map((run) => ({
    role: run.isModel ? "assistant" : "user",
    content: run.turns.flatMap(writeBlocks),
  }));
}

export function writeReply(reply: Reply, model: string): JsonObject {
  return {
    id: reply.ids?.[0] ?? `msg_${randomUUID()}`,
    type: "message",
    role: "assistant",
    model,
    content: writeBlocks({ ...reply, role: "assistant" }),
    stop_reason: finishWord(reply, FINISHES),
    stop_sequence: null,
    usage: { input_tokens: reply.inputTokens, output_tokens: reply.outputTokens },
  };
}

export function writeStream(reply: Reply, model: string, pieces: string[]): string[] {
  return streamEvents(reply, model, pieces).map((event) => sseFrame(event, event.type));
}

export function streamEvents(reply: Reply, model: string, pieces: string[]): (JsonObject & { type: string })[] {
  const { stop_reason, ...message } = writeReply(reply, model);
  const text = { start: { type: "text", text: "" }, deltas: pieces.map((text) => ({ type: "text_delta", text })) };
  const calls = reply.calls.map(({ id, name, arguments: json }) => ({
    start: { type: "tool_use", id, name, input: {} },
    deltas: [{ type: "input_json_delta", partial_json: json }],
  }));
  return [
    { type: "message_start", message: { ...message, content: [], stop_reason: null } },
    ...(pieces.length > 0 ? [text, ...calls] : calls).flatMap(({ start, deltas }, index) => [
      { type: "content_block_start", index, content_block: start },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage: message.usage },
    { type: "message_stop" },
  ];
}

function writeBlocks(turn: Turn): JsonObject[] {
  if (turn.role === "tool") {
    return [{ type: "tool_result", tool_use_id: turn.call?.id, content: turn.text, is_error: turn.flagged }];
  }
  const calls = turn.role === "assistant" ? turn.calls : [];
  return [
    ...(turn.text ? [{ type: "text", text: turn.text }] : []),
    ...calls.map((call) => ({ type: "tool_use", id: call.id, name: call.name, input: argumentsOf(call) })),
  ];
}
