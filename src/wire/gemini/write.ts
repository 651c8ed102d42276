import type { JsonObject, ModelRequest, Reply, Turn } from "../../core/index.ts";
import { argumentsOf, finishWord, runsBySide, systemText } from "../content.ts";
import { sseFrame } from "../frames.ts";
import { FINISHES } from "./reply.ts";

export function writeRequest(request: ModelRequest): { path: string; body: JsonObject } {
  const system = systemText(request.turns);
  const functionDeclarations = request.tools?.map(({ name, description, parameters }) => ({
    name,
    description,
    parametersJsonSchema: parameters,
  }));
  const mode = { auto: "AUTO", none: "NONE", required: "ANY" }[request.toolChoice];
  const body = {
    systemInstruction: system && { parts: [{ text: system }] },
    contents: writeTurns(request.turns),
    ...(functionDeclarations?.length
      ? { tools: [{ functionDeclarations }], toolConfig: { functionCallingConfig: { mode } } }
      : {}),
    generationConfig: { maxOutputTokens: request.maxTokens },
  };
  const method = request.stream ? "streamGenerateContent?alt=sse" : "generateContent";
  return { path: `/v1beta/models/${request.model}:${method}`, body };
}

export function writeTurns(turns: Turn[]): JsonObject[] {
  return runsBySide(turns).map((run) => ({
    role: run.isModel ? "model" : "user",
    parts: run.turns.flatMap(writeParts),
  }));
}

export function writeReply(reply: Reply, model: string): JsonObject {
  const content = { role: "model", parts: writeParts({ ...reply, role: "assistant" }) };
  return {
    candidates: [{ content, finishReason: finishWord(reply, FINISHES), index: 0 }],
    usageMetadata: { promptTokenCount: reply.inputTokens, candidatesTokenCount: reply.outputTokens },
    modelVersion: model,
  };
}

export function writeStream(reply: Reply, model: string, pieces: string[]): string[] {
  return [
    ...pieces.map((text) => ({ candidates: [{ content: { role: "model", parts: [{ text }] }, index: 0 }] })),
    writeReply({ ...reply, text: "" }, model),
  ].map((event) => sseFrame(event));
}

function writeParts(turn: Turn): JsonObject[] {
  if (turn.role === "tool") {
    const response = { [turn.flagged ? "error" : "output"]: turn.text };
    return [{ functionResponse: { id: turn.call?.id, name: turn.tool, response } }];
  }
  const calls = turn.role === "assistant" ? turn.calls : [];
  return [
    ...(turn.text ? [{ text: turn.text }] : []),
    ...calls.map((call) => ({ functionCall: { id: call.id, name: call.name, args: argumentsOf(call) } })),
  ];
}
