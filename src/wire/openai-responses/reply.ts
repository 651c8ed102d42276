import {
  asArray,
  asNumber,
  asObject,
  asString,
  type Finish,
  type JsonObject,
  type JsonPath,
  type Reply,
  type ToolCall,
} from "../../core/index.ts";
import { addHosted, finishCalls, readContent, readError, readTime, setFinish, textOf } from "../content.ts";
import type { Slot, StreamedReply } from "../dialect.ts";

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
      reply.text += textOf(part.text ?? part.transcript);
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
  // Some servers leave `output_index` out or never raise it, so a call is known by its id where it has one.
  const byId = new Map<string | undefined, ToolCall>();
  const byIndex = new Map<unknown, ToolCall>();
  const open = new Set<ToolCall>();
  /** The indexes of the messages that have been read, so that the events that repeat them add nothing. */
  const written = new Set<unknown>();
  const itemIds: string[] = [];

  function addCall(item: JsonObject, index: unknown): ToolCall {
    const call = readCall(item);
    reply.calls.push(call);
    if (call.id) byId.set(call.id, call);
    byIndex.set(index, call);
    return call;
  }

  function finishItem(item: JsonObject, index: unknown): void {
    if (item.type === "message" && !written.has(index)) {
      written.add(index);
      readItem(item, reply);
    } else if (isCall(item)) {
      const whole = readCall(item);
      const pending = byIndex.get(index);
      const call = byId.get(whole.id) ?? (pending && open.has(pending) ? pending : addCall(item, index));
      call.name = whole.name;
      call.arguments = whole.arguments || call.arguments;
      open.delete(call);
    }
  }

  /** The closing event repeats the items, or holds none, or holds some that were never streamed. */
  function finishResponse(response: JsonObject): void {
    const [hadText, hadCalls, hadActions] = [written.size, reply.calls.length, reply.serverActions.length];
    for (const item of asArray(response.output).map(asObject)) {
      const wasStreamed = item.type === "message" ? hadText : isCall(item) ? hadCalls : hadActions;
      if (item.type === "reasoning" ? !reply.reasoning : !wasStreamed) readItem(item, reply);
      else if (isCall(item) && byId.has(asString(item.call_id))) finishItem(item, undefined);
    }
    readOutcome(response, reply);
    if (reply.ids?.length === 1) reply.ids = reply.ids.concat(itemIds);
    reply.stream.terminated = true;
    open.clear();
  }

  return (event) => {
    const index = event.output_index ?? 0;
    const item = asObject(event.item);
    const call = byIndex.get(index);
    switch (event.type) {
      case "response.output_text.delta":
      case "response.audio.transcript.delta":
      case "response.refusal.delta":
        reply[event.type === "response.refusal.delta" ? "refusal" : "text"] += textOf(event.delta);
        if (event.delta) written.add(index);
        break;
      case "response.reasoning_text.delta":
      case "response.reasoning_summary_text.delta":
        reply.reasoning += textOf(event.delta);
        break;
      case "response.output_item.added":
        if (isCall(item)) open.add(addCall(item, index));
        else if (item.type !== "message" && item.type !== "reasoning") readItem(item, reply);
        break;
      case "response.function_call_arguments.delta":
        if (call) call.arguments += textOf(event.delta);
        break;
      case "response.function_call_arguments.done":
        if (call) call.arguments = textOf(event.arguments) || call.arguments;
        break;
      case "response.output_item.done":
        finishItem(item, index);
        readHosted(item, reply);
        if (typeof item.id === "string") itemIds.push(item.id);
        break;
      case "response.completed":
      case "response.incomplete":
      case "response.failed":
        finishResponse(asObject(event.response));
        if (event.type === "response.failed") reply.error ??= "the response failed";
    }
    reply.stream.callOpen = open.size > 0;
  };
}

const SLOT_OF_EVENT: Record<string, Slot> = {
  "response.output_text.delta": { path: ["delta"], holds: "text" },
  "response.audio.transcript.delta": { path: ["delta"], holds: "text" },
  "response.output_text.done": { path: ["text"], holds: "text", isRepeat: true },
  "response.content_part.done": { path: ["part", "text"], holds: "text", isRepeat: true },
  "response.function_call_arguments.delta": { path: ["delta"], holds: "arguments" },
  "response.function_call_arguments.done": { path: ["arguments"], holds: "arguments", isRepeat: true },
};

export function slotsIn({ type, item, response, output }: JsonObject): Slot[] {
  const inItem = (each: unknown, path: JsonPath): Slot[] => {
    const { type: kind, content } = asObject(each);
    if (kind !== "message") return [{ path: [...path, "arguments"], holds: "arguments", isRepeat: true }];
    return asArray(content).map((part, at) => ({
      path: [...path, "content", at, asObject(part).transcript ? "transcript" : "text"],
      holds: "text",
      isRepeat: true,
    }));
  };
  if (type === "response.output_item.done") return inItem(item, ["item"]);
  const own = SLOT_OF_EVENT[textOf(type)];
  if (own) return [own];
  const [items, path] = response ? [asObject(response).output, ["response", "output"]] : [output, ["output"]];
  return asArray(items).flatMap((each, at) => inItem(each, [...path, at]));
}

function readOutcome(response: JsonObject, reply: Reply): void {
  const usage = asObject(response.usage);
  reply.inputTokens = asNumber(usage.input_tokens);
  reply.outputTokens = asNumber(usage.output_tokens);
  reply.time = readTime(response.created_at);
  reply.ids = [response, ...asArray(response.output)].flatMap((each) => asString(asObject(each).id) ?? []);
  readError(response, reply);
  setFinish(reply, asObject(response.incomplete_details).reason || response.status, FINISHES);
  if (reply.finish === "paused") reply.isDeferred = true;
  for (const item of asArray(response.output)) readHosted(asObject(item), reply);
  finishCalls(reply);
}

/** A call that has a container, or whose output is in the same reply, is none for the client to run. */
function readHosted(item: JsonObject, reply: Reply): void {
  const { type, call_id, environment } = item;
  const isOutput = textOf(type).endsWith("_call_output");
  if (!isOutput && !textOf(asObject(environment).type).startsWith("container")) return void readHostedStep(item, reply);
  const at = reply.calls.findIndex(({ id }) => id === call_id);
  for (const call of at === -1 ? [] : reply.calls.splice(at, 1)) {
    reply.serverActions.push(call.name);
    addHosted(reply, { call });
  }
  const step = isOutput ? reply.hosted?.findLast(({ call }) => call.id === call_id) : undefined;
  if (step) step.result = { text: textOf(item.output) };
}

/** Reads an item that is a call of the provider's own and its outcome in one. */
export function readHostedStep(item: JsonObject, reply: Reply): void {
  const { type, status, error, output } = item;
  const id = asString(item.id);
  if (!textOf(type).endsWith("_call") || isCall(item) || reply.hosted?.some(({ call }) => id && call.id === id)) return;
  const call = { ...readCall(item), id };
  if (item.code) call.arguments = textOf({ code: item.code });
  const hasFailed = Boolean(error) || status === "failed";
  const shown = type === "mcp_call" ? asString(output) : undefined;
  if (!hasFailed && shown === undefined && status !== "completed") return;
  // What a search found, or a program drew, is not in the reply.
  const good = { text: shown ?? "", hasMedia: shown === undefined };
  const result = hasFailed ? { text: textOf(error) || "Error: the tool failed", flagged: true } : good;
  addHosted(reply, { call, result });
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
