import type { Finish, Reply, ToolCall } from "../../core/exchange.ts";
import { asArray, asNumber, asObject, asString, type JsonObject } from "../../core/json.ts";
import { errorIn, finishCalls, readContent, readTime, setFinish, textOf } from "../content.ts";
import type { StreamedReply } from "../dialect.ts";

/** There is no finish reason. These are statuses, and the reasons for an incomplete one. */
const FINISHES: Record<string, Finish> = {
  completed: "stop",
  max_output_tokens: "length",
  incomplete: "length",
  content_filter: "filtered",
  queued: "paused",
  in_progress: "paused",
  failed: "failed",
  cancelled: "failed",
};

const CLIENT_RUNS = new Set([
  "custom_tool_call",
  "computer_call",
  "shell_call",
  "local_shell_call",
  "apply_patch_call",
  "mcp_approval_request",
]);

export function readReply(body: JsonObject, reply: Reply): void {
  for (const item of asArray(body.output)) readItem(asObject(item), reply);
  readOutcome(body, reply);
}

export function readItem(item: JsonObject, reply: Reply): void {
  const type = textOf(item.type);
  if (type === "message") {
    reply.text += asString(item.content) ?? "";
    for (const part of asArray(item.content).map(asObject)) {
      reply.text += textOf(part.text);
      reply.refusal += textOf(part.refusal);
    }
  } else if (type === "reasoning") {
    reply.reasoning += readContent(item.summary).text + readContent(item.content).text;
  } else if (isCall(item)) {
    reply.calls.push(readCall(item));
  } else if (type !== "mcp_list_tools") {
    reply.serverActions.push(asString(item.name) ?? type);
    reply.hasMedia ||= type === "image_generation_call";
  }
}

export function readStream(reply: StreamedReply): (event: JsonObject) => void {
  /** By output index. */
  const openCalls = new Map<unknown, ToolCall>();
  /** Output indexes that have been read, so that the events that repeat an item add nothing. */
  const read = new Set<unknown>();

  function readOnce(index: unknown, item: JsonObject): void {
    if (!read.has(index)) readItem(item, reply);
    read.add(index);
  }

  return (event) => {
    const index = event.output_index ?? 0;
    const item = asObject(event.item);
    const call = openCalls.get(index);
    switch (event.type) {
      case "response.output_text.delta":
        reply.text += textOf(event.delta);
        read.add(index);
        break;
      case "response.refusal.delta":
        reply.refusal += textOf(event.delta);
        read.add(index);
        break;
      case "response.reasoning_text.delta":
      case "response.reasoning_summary_text.delta":
        reply.reasoning += textOf(event.delta);
        break;
      case "response.output_item.added":
        if (isCall(item)) {
          const added = readCall(item);
          reply.calls.push(added);
          openCalls.set(index, added);
          read.add(index);
        } else if (item.type !== "message" && item.type !== "reasoning") readOnce(index, item);
        break;
      case "response.function_call_arguments.delta":
        if (call) call.arguments += textOf(event.delta);
        break;
      case "response.output_item.done":
        if (call) Object.assign(call, readCall(item));
        else if (item.type !== "reasoning") readOnce(index, item);
        openCalls.delete(index);
        break;
      case "response.completed":
      case "response.incomplete":
      case "response.failed": {
        const response = asObject(event.response);
        if (read.size === 0) readReply(response, reply);
        else readOutcome(response, reply);
        if (event.type === "response.failed") reply.error ??= "the response failed";
        reply.stream.terminated = true;
        openCalls.clear();
      }
    }
    reply.stream.callOpen = openCalls.size > 0;
  };
}

function readOutcome(response: JsonObject, reply: Reply): void {
  const usage = asObject(response.usage);
  reply.inputTokens = asNumber(usage.input_tokens);
  reply.outputTokens = asNumber(usage.output_tokens);
  reply.time = readTime(response.created_at);
  reply.error ??= errorIn(response);
  setFinish(reply, asObject(response.incomplete_details).reason || response.status, FINISHES);
  finishCalls(reply);
}

function isCall(item: JsonObject): boolean {
  return item.type === "function_call" || CLIENT_RUNS.has(textOf(item.type)) || item.execution === "client";
}

function readCall(item: JsonObject): ToolCall {
  return {
    id: asString(item.call_id),
    name: asString(item.name) ?? textOf(item.type).replace(/_call$/, ""),
    arguments: textOf(item.arguments ?? item.input ?? item.action ?? item.operation),
    freeForm: item.type !== "function_call",
  };
}
