import { randomUUID } from "node:crypto";
import type { JsonObject, ModelRequest, Reply, Tool, ToolCall, Turn } from "../../core/index.ts";
import { finishWord } from "../content.ts";
import type { WireError } from "../dialect.ts";
import { sseFrame } from "../frames.ts";
import { FINISHES } from "./reply.ts";

// OpenAI's reasoning models refuse `max_tokens`, and many compatible servers know nothing else.
const REFUSES_MAX_TOKENS = /^(?:o\d|gpt-[5-9])/;

export function writeRequest(request: ModelRequest): { path: string; body: JsonObject } {
  const tools = writeTools(request.tools);
  const body = {
    model: request.model,
    messages: request.turns.map(writeTurn),
    tools,
    tool_choice: tools && request.toolChoice !== "auto" ? request.toolChoice : undefined,
    [REFUSES_MAX_TOKENS.test(request.model ?? "") ? "max_completion_tokens" : "max_tokens"]: request.maxTokens,
    stream: request.stream,
    stream_options: request.stream ? { include_usage: true } : undefined,
  };
  return { path: "/v1/chat/completions", body };
}

export function writeTools(tools: Tool[] = []): JsonObject[] | undefined {
  if (tools.length === 0) return undefined;
  return tools.map(({ name, description, parameters }) => ({
    type: "function",
    function: { name, description, parameters },
  }));
}

export function writeTurn(turn: Turn): JsonObject {
  if (turn.role === "tool") return { role: "tool", tool_call_id: turn.call?.id, content: turn.text };
  if (turn.role !== "assistant" || turn.calls.length === 0) return { role: turn.role, content: turn.text };
  return { role: "assistant", content: turn.text || null, tool_calls: turn.calls.map(writeCall) };
}

export function writeReply(reply: Reply, model: string): JsonObject {
  const message = writeTurn({ ...reply, role: "assistant" });
  return {
    ...envelope("chat.completion", model),
    choices: [{ index: 0, message, finish_reason: finishWord(reply, FINISHES) }],
    usage: writeUsage(reply),
  };
}

export function writeStream(reply: Reply, model: string, pieces: string[]): string[] {
  const head = envelope("chat.completion.chunk", model);
  const chunk = (delta: JsonObject, finish: string | null = null): string =>
    sseFrame({ ...head, choices: [{ index: 0, delta, finish_reason: finish }] });
  const usage = writeUsage(reply);
  return [
    chunk({ role: "assistant", content: "" }),
    ...pieces.map((content) => chunk({ content })),
    ...reply.calls.flatMap((call, index) => [
      chunk({ tool_calls: [{ index, ...writeCall({ ...call, arguments: "" }) }] }),
      chunk({ tool_calls: [{ index, function: { arguments: call.arguments } }] }),
    ]),
    chunk({}, finishWord(reply, FINISHES)),
    ...(usage ? [sseFrame({ ...head, choices: [], usage })] : []),
    "data: [DONE]\n\n",
  ];
}

export function errorBody({ code, message, codes }: WireError): JsonObject {
  return { error: { message, type: "failloud_error", param: null, code, ...codes } };
}

function envelope(object: string, model: string): JsonObject {
  return { id: `chatcmpl-${randomUUID()}`, object, created: Math.floor(Date.now() / 1000), model };
}

function writeCall({ id, name, arguments: args }: ToolCall): JsonObject {
  return { id, type: "function", function: { name, arguments: args } };
}

function writeUsage({ inputTokens, outputTokens = 0 }: Reply): JsonObject | undefined {
  if (inputTokens === undefined) return undefined;
  return { prompt_tokens: inputTokens, completion_tokens: outputTokens, total_tokens: inputTokens + outputTokens };
}
