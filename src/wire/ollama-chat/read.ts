import {
  asNumber,
  asObject,
  asString,
  type Finish,
  type JsonObject,
  type ModelRequest,
  type Reply,
} from "../../core/index.ts";
import { finishCalls, readTime, setFinish } from "../content.ts";
import type { StreamedReply } from "../dialect.ts";
import { readMessage } from "../openai-chat/reply.ts";
import { readTools, readTurns } from "../openai-chat/request.ts";

export const FINISHES: Record<string, Finish> = { stop: "stop", length: "length" };

export function readRequest(body: JsonObject): ModelRequest | undefined {
  if (!Array.isArray(body.messages)) return undefined;
  const options = asObject(body.options);
  const cap = asNumber(options.num_predict) ?? -1;
  return {
    model: asString(body.model),
    turns: readTurns(body.messages),
    tools: readTools(body),
    toolChoice: "auto",
    stream: body.stream !== false,
    maxTokens: cap > 0 ? cap : undefined,
    wantsJson: Boolean(body.format),
    answerFormat: body.format,
  };
}

export function readReply(body: JsonObject, reply: Reply): void {
  readMessage(asObject(body.message), reply);
  setFinish(reply, body.done_reason, FINISHES);
  finishCalls(reply);
  reply.inputTokens = asNumber(body.prompt_eval_count) ?? reply.inputTokens;
  reply.outputTokens = asNumber(body.eval_count) ?? reply.outputTokens;
  reply.time ??= readTime(body.created_at);
}

export function readStream(reply: StreamedReply): (event: JsonObject) => void {
  return (event) => {
    readReply(event, reply);
    reply.stream.terminated ||= event.done === true;
  };
}
