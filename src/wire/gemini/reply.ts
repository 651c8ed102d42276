import {
  asArray,
  asNumber,
  asObject,
  asString,
  type Finish,
  isObject,
  type JsonObject,
  type Reply,
} from "../../core/index.ts";
import { finishCalls, readTime, setFinish, textOf } from "../content.ts";
import type { Slot } from "../dialect.ts";
import { field, keyOf } from "./fields.ts";

export const FINISHES: Record<string, Finish> = {
  STOP: "stop",
  MAX_TOKENS: "length",
  CONTINUATION: "paused",
  SAFETY: "filtered",
  RECITATION: "filtered",
  LANGUAGE: "filtered",
  BLOCKLIST: "filtered",
  PROHIBITED_CONTENT: "filtered",
  SPII: "filtered",
  MODEL_ARMOR: "filtered",
  IMAGE_SAFETY: "filtered",
  IMAGE_RECITATION: "filtered",
  IMAGE_PROHIBITED_CONTENT: "filtered",
  MALFORMED_FUNCTION_CALL: "failed",
  MALFORMED_RESPONSE: "failed",
  UNEXPECTED_TOOL_CALL: "failed",
  TOO_MANY_TOOL_CALLS: "failed",
  MISSING_THOUGHT_SIGNATURE: "failed",
  OTHER: "failed",
};

/** A stream event has the shape of a whole reply, so this reads both. */
export function readReply(body: JsonObject, reply: Reply): void {
  const candidate = asObject(asArray(body.candidates).find((each) => !asObject(each).index));
  if (asArray(body.candidates).some((each) => asObject(each).index)) reply.hasOtherChoices = true;
  readParts(asArray(asObject(candidate.content).parts), reply);
  const sources = field(candidate, "groundingMetadata") ?? field(candidate, "urlContextMetadata");
  if (Object.keys(asObject(sources)).length > 0) reply.serverActions.push("search");
  setFinish(reply, field(candidate, "finishReason"), FINISHES);
  // When the unexpected call is there to see, the caller can answer it like any call to an unknown tool.
  if (reply.finishReason === "UNEXPECTED_TOOL_CALL" && reply.calls.length > 0) reply.finish = "calls";
  finishCalls(reply);
  const blocked = asString(field(asObject(field(body, "promptFeedback")), "blockReason"));
  if (blocked) setFinish(reply, blocked, { [blocked]: "filtered" });

  const usage = asObject(field(body, "usageMetadata"));
  reply.inputTokens = asNumber(field(usage, "promptTokenCount")) ?? reply.inputTokens;
  reply.outputTokens = asNumber(field(usage, "candidatesTokenCount")) ?? reply.outputTokens;
  reply.time ??= readTime(field(body, "createTime"));
}

export function slotsIn({ candidates }: JsonObject): Slot[] {
  const first = asArray(candidates).findIndex((each) => !asObject(each).index);
  const { parts } = asObject(asObject(asArray(candidates)[first]).content);
  return asArray(parts)
    .map(asObject)
    .flatMap((part, at): Slot[] => {
      const path = ["candidates", first, "content", "parts", at];
      if (part.thought) return [];
      return [
        { path: [...path, "text"], holds: "text" },
        { path: [...path, keyOf(part, "functionCall"), "args"], holds: "arguments" },
      ];
    });
}

export function readParts(parts: unknown[], reply: Reply): void {
  for (const part of parts.map(asObject)) {
    const call = field(part, "functionCall");
    if (typeof part.text === "string") reply[part.thought ? "reasoning" : "text"] += part.text;
    if (isObject(call)) {
      // Streamed arguments come as paths and values, in parts that carry no name.
      const freeForm = Boolean(call.willContinue);
      if (call.name)
        reply.calls.push({ id: asString(call.id), name: textOf(call.name), arguments: textOf(call.args), freeForm });
    } else if (field(part, "inlineData") ?? field(part, "fileData")) reply.hasMedia = true;
    else if (field(part, "executableCode")) reply.serverActions.push("code_execution");
    else if (field(part, "toolCall")) reply.serverActions.push(textOf(asObject(field(part, "toolCall")).toolType));
  }
}
