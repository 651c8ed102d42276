import { randomUUID } from "node:crypto";
import type { JsonObject, ModelRequest, Reply, ToolCall, Turn } from "../../core/index.ts";
import { sseFrame } from "../frames.ts";

export function writeRequest(request: ModelRequest): { path: string; body: JsonObject } {
  const tools = request.tools?.map(({ name, description, parameters }) => ({
    type: "function",
    name,
    description,
    parameters,
    strict: false,
  }));
  const body = {
    model: request.model,
    input: request.turns.flatMap(writeTurn),
    ...(tools?.length ? { tools, tool_choice: request.toolChoice } : {}),
    max_output_tokens: request.maxTokens,
    stream: request.stream,
    store: false,
  };
  return { path: "/v1/responses", body };
}

export function writeTurn(turn: Turn): JsonObject[] {
  if (turn.role === "tool") {
    const type = turn.call?.freeForm ? "custom_tool_call_output" : "function_call_output";
    return [{ type, call_id: turn.call?.id, output: turn.text }];
  }
  const calls = turn.role === "assistant" ? turn.calls.map(writeCall) : [];
  return [...(turn.text ? [{ role: turn.role, content: turn.text }] : []), ...calls];
}

export function writeReply(reply: Reply, model: string): JsonObject & { output: JsonObject[] } {
  const { text, inputTokens, outputTokens = 0 } = reply;
  const message = { type: "message", role: "assistant", content: [textPart(text)] };
  const items = [...(text ? [message] : []), ...reply.calls.map(writeCall)];
  const capped = reply.finish === "length";
  return {
    id: reply.ids?.[0] ?? `resp_${randomUUID()}`,
    object: "response",
    created_at: Math.floor(Date.now() / 1000),
    model,
    status: capped ? "incomplete" : "completed",
    error: null,
    incomplete_details: capped ? { reason: "max_output_tokens" } : null,
    output: items.map((item, at) => ({
      id: reply.ids?.[at + 1] ?? `item_${randomUUID()}`,
      status: "completed",
      ...item,
    })),
    usage:
      inputTokens === undefined
        ? undefined
        : {
            input_tokens: inputTokens,
            input_tokens_details: { cached_tokens: 0 },
            output_tokens: outputTokens,
            output_tokens_details: { reasoning_tokens: 0 },
            total_tokens: inputTokens + outputTokens,
          },
  };
}

export function writeStream(reply: Reply, model: string, pieces: string[]): string[] {
  const response = writeReply(reply, model);
  const itemEvents = response.output.flatMap((item, output_index) => {
    const where = { item_id: item.id, output_index };
    const inPart = { ...where, content_index: 0 };
    const isMessage = item.type === "message";
    const field = "input" in item ? "input" : "arguments";
    const body = isMessage
      ? [
          { type: "response.content_part.added", ...inPart, part: textPart("") },
          ...pieces.map((delta) => ({ type: "response.output_text.delta", ...inPart, delta })),
          { type: "response.output_text.done", ...inPart, text: reply.text },
          { type: "response.content_part.done", ...inPart, part: textPart(reply.text) },
        ]
      : [{ type: `response.${item.type}_${field}.delta`, ...where, delta: item[field] }];
    const opening = { ...item, status: "in_progress", ...(isMessage ? { content: [] } : { [field]: "" }) };
    return [
      { type: "response.output_item.added", output_index, item: opening },
      ...body,
      { type: "response.output_item.done", output_index, item },
    ];
  });
  return [
    { type: "response.created", response: { ...response, status: "in_progress", output: [], usage: null } },
    ...itemEvents,
    { type: `response.${response.status}`, response },
  ].map((event, sequence_number) => sseFrame({ ...event, sequence_number }, event.type));
}

function textPart(text: string): JsonObject {
  return { type: "output_text", text, annotations: [] };
}

function writeCall({ id, name, arguments: args, freeForm }: ToolCall): JsonObject {
  if (freeForm) return { type: "custom_tool_call", call_id: id, name, input: args };
  return { type: "function_call", call_id: id, name, arguments: args };
}
