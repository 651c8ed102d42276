import type { JsonObject, ModelRequest, Reply, Turn } from "../../core/index.ts";
import { argumentsOf, finishWord } from "../content.ts";
import { writeTools } from "../openai-chat/write.ts";
import { FINISHES } from "./read.ts";

export function writeRequest(request: ModelRequest): { path: string; body: JsonObject } {
  const body = {
    model: request.model,
    messages: request.turns.map(writeTurn),
    tools: writeTools(request.tools),
    options: { num_predict: request.maxTokens },
    stream: request.stream,
  };
  return { path: "/api/chat", body };
}

export function writeReply(reply: Reply, model: string): JsonObject {
  return {
    ...part(reply, model),
    done: true,
    done_reason: finishWord(reply, FINISHES),
    prompt_eval_count: reply.inputTokens,
    eval_count: reply.outputTokens,
  };
}

export function writeStream(reply: Reply, model: string, pieces: string[]): string[] {
  return [
    ...pieces.map((text) => part({ ...reply, text, calls: [] }, model)),
    ...reply.calls.map((call) => part({ ...reply, text: "", calls: [call] }, model)),
    writeReply({ ...reply, text: "", calls: [] }, model),
  ].map(line);
}

export function line(value: unknown): string {
  return `${JSON.stringify(value)}\n`;
}

function part(reply: Reply, model: string): JsonObject {
  const message = writeTurn({ ...reply, role: "assistant" });
  return { model, created_at: new Date().toISOString(), message, done: false };
}

export function writeTurn(turn: Turn): JsonObject {
  if (turn.role === "tool") return { role: "tool", tool_name: turn.tool, content: turn.text };
  if (turn.role !== "assistant" || turn.calls.length === 0) return { role: turn.role, content: turn.text };
  const calls = turn.calls.map((call) => ({ function: { name: call.name, arguments: argumentsOf(call) } }));
  return { role: "assistant", content: turn.text, tool_calls: calls };
}
