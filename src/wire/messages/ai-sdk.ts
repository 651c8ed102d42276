import { asArray, asObject, asString, isObject, type JsonObject } from "../../core/index.ts";
import { chatMessages, type MessageForm, type Part, partsOf } from "./parts.ts";

const MODEL_PARTS = new Set<unknown>(["tool-call", "tool-result", "tool-approval-response", "reasoning"]);

/** The AI SDK's model messages and UI messages, from version 4 on. */
export const aiSdk: MessageForm = {
  fits: ({ role, content, parts, toolInvocations }) =>
    typeof role === "string" &&
    (Array.isArray(toolInvocations) ||
      (Array.isArray(parts) && (role === "assistant" || parts.some((part) => asObject(part).type))) ||
      asArray(content).some((part) => MODEL_PARTS.has(asObject(part).type))),
  toChat({ role, content, parts, toolInvocations }) {
    if (role === "data") return [];
    if (asArray(parts).length > 0) return chatMessages(role, inSteps(asArray(parts)));
    // Before it had parts, a message kept the text of all its steps together, and the last of them came after the tools.
    return chatMessages(role, [...asArray(toolInvocations).flatMap(invocation), ...partsOf(content, readPart)]);
  },
};

/** A UI message holds a whole run, with each result inside its call. The calls of one step were made at once. */
function inSteps(blocks: unknown[]): Part[] {
  const parts: Part[] = [];
  const results: Part[] = [];
  for (const block of blocks.map(asObject)) {
    if (block.type === "step-start" || block.type === "text") parts.push(...results.splice(0));
    for (const part of readPart(block)) (part.is === "result" ? results : parts).push(part);
  }
  return [...parts, ...results];
}

function readPart(part: JsonObject): Part[] {
  const { toolCallId: id, toolName, providerExecuted } = part;
  const type = asString(part.type) ?? "";
  if (type === "text") return [{ is: "text", text: part.text }];
  if (type.endsWith("reasoning")) return [{ is: "thinking" }];
  if (type === "file" || type === "image") return [{ is: "media" }];
  if (type === "tool-invocation") return invocation(part.toolInvocation);
  if (type.startsWith("tool-approval-") || !(type.startsWith("tool-") || type === "dynamic-tool")) return [];
  const name = toolName ?? type.slice("tool-".length);
  if (providerExecuted) return [{ is: "action", name }];
  if (type === "tool-result") return [{ is: "result", id, name, ...outcomeOf(part) }];
  const call: Part = { is: "call", id, name, input: part.input ?? part.args ?? part.rawInput };
  if (!asString(part.state)?.startsWith("output-")) return [call];
  const hasFailed = part.state !== "output-available";
  return [call, { is: "result", id, name, output: hasFailed ? (part.errorText ?? DENIED) : part.output, hasFailed }];
}

const DENIED = "Tool execution denied.";

function outcomeOf({ output, result, isError }: JsonObject): { output: unknown; hasFailed: boolean } {
  const { type, value, reason } = asObject(output);
  if (type === "execution-denied") return { output: reason ?? DENIED, hasFailed: true };
  if (!isObject(output) || value === undefined) return { output: output ?? result, hasFailed: isError === true };
  return { output: value, hasFailed: asString(type)?.startsWith("error") === true };
}

function invocation(value: unknown): Part[] {
  const { toolCallId: id, toolName: name, args, result } = asObject(value);
  const call: Part = { is: "call", id, name, input: args };
  return result === undefined ? [call] : [call, { is: "result", id, name, output: result }];
}
