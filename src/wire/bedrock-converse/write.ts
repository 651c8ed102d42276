import type { JsonObject, ModelRequest, Reply, Turn } from "../../core/index.ts";
import { writePath } from "../bedrock.ts";
import { argumentsOf, finishWord, runsBySide, systemText } from "../content.ts";
import { eventMessage } from "../event-stream.ts";
import { FINISHES } from "./reply.ts";

export function writeRequest(request: ModelRequest): { path: string; body: JsonObject } {
  const system = systemText(request.turns);
  const tools = request.tools?.map(({ name, description, parameters }) => ({
    toolSpec: { name, description: description || undefined, inputSchema: { json: parameters ?? { type: "object" } } },
  }));
  // The API cannot forbid a call, and wants the tools for as long as the history holds one.
  const toolChoice = request.toolChoice === "required" ? { any: {} } : undefined;
  const body = {
    system: system && [{ text: system }],
    messages: writeTurns(request.turns),
    ...(tools?.length ? { toolConfig: { tools, toolChoice } } : {}),
    inferenceConfig: { maxTokens: request.maxTokens },
  };
  return { path: writePath(request.model, request.stream ? "converse-stream" : "converse"), body };
}

export function writeTurns(turns: Turn[]): JsonObject[] {
  return runsBySide(turns).map((run) => ({
    role: run.isModel ? "assistant" : "user",
    content: run.turns.flatMap(writeBlocks),
  }));
}

export function writeReply(reply: Reply): JsonObject {
  const { inputTokens = 0, outputTokens = 0 } = reply;
  return {
    output: { message: { role: "assistant", content: writeBlocks({ ...reply, role: "assistant" }) } },
    stopReason: finishWord(reply, FINISHES),
    usage: { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens },
    metrics: { latencyMs: 0 },
  };
}

export function writeStream(reply: Reply, _model: string, pieces: string[]): Buffer[] {
  const { stopReason, usage, metrics } = writeReply(reply);
  const event = (type: string, payload: JsonObject): Buffer => eventMessage(type, JSON.stringify(payload));
  const text = { start: undefined, deltas: pieces.map((text) => ({ text })) };
  const calls = reply.calls.map(({ id, name, arguments: input }) => ({
    start: { toolUse: { toolUseId: id, name } },
    deltas: [{ toolUse: { input } }],
  }));
  return [
    event("messageStart", { role: "assistant" }),
    ...(pieces.length > 0 ? [text, ...calls] : calls).flatMap(({ start, deltas }, contentBlockIndex) => [
      ...(start ? [event("contentBlockStart", { contentBlockIndex, start })] : []),
      ...deltas.map((delta) => event("contentBlockDelta", { contentBlockIndex, delta })),
      event("contentBlockStop", { contentBlockIndex }),
    ]),
    event("messageStop", { stopReason }),
    event("metadata", { usage, metrics }),
  ];
}

function writeBlocks(turn: Turn): JsonObject[] {
  const text = turn.text ? [{ text: turn.text }] : [];
  if (turn.role === "tool") {
    return [{ toolResult: { toolUseId: turn.call?.id, content: text, status: turn.flagged ? "error" : undefined } }];
  }
  const calls = turn.role === "assistant" ? turn.calls : [];
  return [
    ...text,
    ...calls.map((call) => ({ toolUse: { toolUseId: call.id, name: call.name, input: argumentsOf(call) } })),
  ];
}
