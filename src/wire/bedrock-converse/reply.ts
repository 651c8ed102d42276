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
import { readContent, setFinish, textOf } from "../content.ts";
import type { Slot, StreamedReply } from "../dialect.ts";

export const FINISHES: Record<string, Finish> = {
  end_turn: "stop",
  stop_sequence: "stop",
  tool_use: "calls",
  max_tokens: "length",
  model_context_window_exceeded: "length",
  content_filtered: "filtered",
  guardrail_intervened: "filtered",
  malformed_model_output: "failed",
  malformed_tool_use: "failed",
};

function blocksIn({ output }: JsonObject): JsonObject[] {
  return asArray(asObject(asObject(output).message).content).map(asObject);
}

export function readReply(body: JsonObject, reply: Reply): void {
  for (const block of blocksIn(body)) readBlock(block, reply);
  setFinish(reply, body.stopReason, FINISHES);
  readUsage(body, reply);
}

/** A whole block, the start of a streamed one, or a piece of text or reasoning. Returns the call that it holds. */
export function readBlock(block: JsonObject, reply: Reply): ToolCall | undefined {
  const reasoning = asObject(block.reasoningContent);
  reply.text += textOf(block.text) + readContent(asObject(block.citationsContent).content).text;
  reply.reasoning += textOf(asObject(reasoning.reasoningText ?? reasoning).text);
  reply.hasMedia ||= Boolean(block.image ?? block.audio ?? block.video ?? block.document);
  const { toolUseId, name, input = {}, type } = asObject(block.toolUse);
  if (!block.toolUse) return undefined;
  if (type === "server_tool_use") return void reply.serverActions.push(textOf(name));
  const call = { id: asString(toolUseId), name: textOf(name), arguments: textOf(input) };
  reply.calls.push(call);
  return call;
}

export function readStream(reply: StreamedReply): (event: JsonObject) => void {
  /** By block index. `input` collects fragments, which replace the `{}` of a call that has none. */
  const openCalls = new Map<unknown, { call: ToolCall; input: string }>();
  let hasCounts = false;

  return ({ contentBlockStart, contentBlockDelta, contentBlockStop, messageStop, metadata }) => {
    const {
      contentBlockIndex: index,
      start,
      delta,
    } = asObject(contentBlockStart ?? contentBlockDelta ?? contentBlockStop);
    const { toolUse, ...piece } = asObject(delta);
    const call = readBlock(asObject(start ?? piece), reply);
    if (call) openCalls.set(index, { call, input: "" });
    const open = openCalls.get(index);
    if (open && toolUse) {
      open.input += textOf(asObject(toolUse).input);
      open.call.arguments = open.input || "{}";
    }
    if (contentBlockStop) openCalls.delete(index);
    if (messageStop) openCalls.clear();
    setFinish(reply, asObject(messageStop).stopReason, FINISHES);
    readUsage(asObject(metadata), reply);
    hasCounts ||= metadata !== undefined;
    // The counts come after the reason, and the rules need them.
    reply.stream.terminated = hasCounts && reply.finish !== undefined;
    reply.stream.callOpen = openCalls.size > 0;
  };
}

export function slotsIn(bodyOrEvent: JsonObject): Slot[] {
  const slots = (path: JsonPath, { citationsContent }: JsonObject = {}): Slot[] => [
    { path: [...path, "text"], holds: "text" },
    ...asArray(asObject(citationsContent).content).map(
      (_, part): Slot => ({ path: [...path, "citationsContent", "content", part, "text"], holds: "text" }),
    ),
    { path: [...path, "toolUse", "input"], holds: "arguments" },
  ];
  if (!bodyOrEvent.output) return slots(["contentBlockDelta", "delta"]);
  return blocksIn(bodyOrEvent).flatMap((block, at) => slots(["output", "message", "content", at], block));
}

function readUsage({ usage }: JsonObject, reply: Reply): void {
  const { inputTokens, outputTokens, cacheReadInputTokens, cacheWriteInputTokens } = asObject(usage);
  const uncached = asNumber(inputTokens);
  if (uncached === undefined) return;
  reply.inputTokens = uncached + (asNumber(cacheReadInputTokens) ?? 0) + (asNumber(cacheWriteInputTokens) ?? 0);
  reply.outputTokens = asNumber(outputTokens);
}
