import {
  asArray,
  asNumber,
  asObject,
  asString,
  type Finish,
  type JsonObject,
  type Reply,
  type ToolCall,
} from "../../core/index.ts";
import { addHosted, readContent, setFinish, textOf } from "../content.ts";
import type { Slot, StreamedReply } from "../dialect.ts";

export const FINISHES: Record<string, Finish> = {
  end_turn: "stop",
  stop_sequence: "stop",
  tool_use: "calls",
  max_tokens: "length",
  model_context_window_exceeded: "length",
  refusal: "filtered",
  pause_turn: "paused",
  compaction: "paused",
  server_timeout: "paused",
  schema_enforcement_failed: "failed",
};

export function readReply(body: JsonObject, reply: Reply): void {
  for (const block of asArray(body.content)) readBlock(asObject(block), reply);
  if (typeof body.id === "string") reply.ids = [body.id];
  readStop(body, reply);
  readUsage(asObject(body.usage), reply);
}

export function readBlock(block: JsonObject, reply: Reply): void {
  const type = asString(block.type) ?? "";
  if (type === "text") reply.text += textOf(block.text);
  else if (type === "thinking") reply.reasoning += textOf(block.thinking);
  else if (type === "tool_use") {
    reply.calls.push(readCall(block));
  } else if (type.endsWith("_result")) {
    readHostedResult(block, reply);
  } else if (type !== "redacted_thinking") {
    reply.serverActions.push(asString(block.name) ?? type);
    if (type.endsWith("_tool_use")) addHosted(reply, { call: { ...readCall(block), freeForm: true } });
  }
}

function readCall(block: JsonObject): ToolCall {
  return { id: asString(block.id), name: textOf(block.name), arguments: textOf(block.input) };
}

function readHostedResult({ type, tool_use_id, content, is_error }: JsonObject, reply: Reply): void {
  let step = reply.hosted?.findLast(({ call }) => call.id === tool_use_id);
  if (!step) {
    // The call was in the reply before a pause.
    step = { call: { name: textOf(type).replace(/_tool_result$/, ""), arguments: "", freeForm: true } };
    addHosted(reply, step);
  }
  const { error_code, stdout, stderr, return_code } = asObject(content);
  // The caller set that limit, so nothing broke.
  if (error_code === "max_uses_exceeded") return;
  if (error_code) step.result = { text: `Error: ${textOf(error_code)}`, flagged: true };
  else if (type === "mcp_tool_result") step.result = { ...readContent(content), flagged: is_error === true };
  else if (stdout !== undefined) step.result = { text: textOf({ stdout, stderr, exit_code: return_code }) };
  // Pages and search results come encrypted, or as documents.
  else step.result = { text: "", hasMedia: true };
}

export function readStream(reply: StreamedReply): (event: JsonObject) => void {
  /** By block index. `input` collects fragments, which replace the `{}` that the block starts with. */
  const openCalls = new Map<unknown, { call: ToolCall; input: string }>();

  return (event) => {
    const delta = asObject(event.delta);
    switch (event.type) {
      case "message_start":
        readReply(asObject(event.message), reply);
        break;
      case "content_block_start": {
        const block = asObject(event.content_block);
        readBlock(block, reply);
        const call = block.type === "tool_use" ? reply.calls.at(-1) : reply.hosted?.at(-1)?.call;
        if (call && textOf(block.type).endsWith("tool_use")) openCalls.set(event.index, { call, input: "" });
        break;
      }
      case "content_block_delta": {
        reply.text += textOf(delta.text);
        reply.reasoning += textOf(delta.thinking);
        const open = openCalls.get(event.index);
        if (open && delta.partial_json) {
          open.input += textOf(delta.partial_json);
          open.call.arguments = open.input;
        }
        break;
      }
      case "content_block_stop":
        openCalls.delete(event.index);
        break;
      case "message_delta":
        readStop(delta, reply);
        readUsage(asObject(event.usage), reply);
        break;
      case "message_stop":
        reply.stream.terminated = true;
    }
    reply.stream.callOpen = [...openCalls.values()].some(({ call }) => !call.freeForm);
  };
}

export function slotsIn({ content }: JsonObject): Slot[] {
  if (!Array.isArray(content)) {
    return [
      { path: ["delta", "text"], holds: "text" },
      { path: ["delta", "partial_json"], holds: "arguments" },
    ];
  }
  return content.flatMap((_, at): Slot[] => [
    { path: ["content", at, "text"], holds: "text" },
    { path: ["content", at, "input"], holds: "arguments" },
  ]);
}

/** A reply that reached a limit is paused if a token continues it, and cut if none does. */
function readStop({ stop_reason, stop_details }: JsonObject, reply: Reply): void {
  setFinish(reply, stop_reason, FINISHES);
  const { type } = asObject(asObject(stop_details).resumption);
  if (type === "available") reply.finish = "paused";
  else if (type === "unavailable" && stop_reason === "server_timeout") reply.finish = "length";
}

function readUsage(usage: JsonObject, reply: Reply): void {
  const counts = [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens].map(asNumber);
  if (counts[0] !== undefined) {
    // A closing event may repeat `input_tokens` without the cache fields.
    const total = counts.reduce<number>((sum, count) => sum + (count ?? 0), 0);
    reply.inputTokens = Math.max(reply.inputTokens ?? 0, total);
  }
  reply.outputTokens = asNumber(usage.output_tokens) ?? reply.outputTokens;
}
