import { asArray, asObject, asString, isObject, type JsonObject } from "../../core/index.ts";
import { chatMessages, type MessageForm, type Part, partsOf } from "./parts.ts";

const KIND = /^(human|ai|system|tool|function|chat|generic|remove)(?:Message(?:Chunk)?)?$/i;
const ROLES: Record<string, string> = { human: "user", ai: "assistant", function: "tool" };

/** LangChain's messages: live, or from `dumpd`, `messages_to_dict` or `model_dump`, or as tracers reword them. */
export const langchain: MessageForm = {
  fits(message) {
    const { role, tool_calls, additional_kwargs } = message;
    if (role === undefined || message.type !== undefined) return kindOf(message) !== undefined;
    const hasFlatCall = asArray(tool_calls).some((call) => asObject(call).name && !asObject(call).function);
    return role === "human" || role === "ai" || isObject(additional_kwargs) || hasFlatCall;
  },
  toChat(message) {
    const fields = fieldsOf(message);
    const kind = asString(fields.role) ?? kindOf(message) ?? "";
    const role = Object.hasOwn(ROLES, kind) ? ROLES[kind] : kind;
    const { content, name, tool_call_id: id } = fields;
    if (role === "remove") return [];
    if (role === "tool") {
      return chatMessages(role, [{ is: "result", id, name, output: content, hasFailed: fields.status === "error" }]);
    }
    const calls = callsOf(fields);
    // The provider's own blocks repeat the calls.
    const parts = partsOf(content, readBlock).filter(({ is }) => is !== "call" || calls.length === 0);
    const { refusal, reasoning_content } = asObject(fields.additional_kwargs);
    const { finish_reason, stop_reason } = asObject(fields.response_metadata);
    const more = { refusal, reasoning_content, finish_reason: finish_reason ?? stop_reason ?? fields.finish_reason };
    return chatMessages(role, [...parts, ...calls]).map((each) => ({ ...each, ...more }));
  },
};

function fieldsOf(message: JsonObject): JsonObject {
  return asObject(message.kwargs ?? ("content" in message ? message : message.data));
}

function kindOf(message: JsonObject): string | undefined {
  const { lc, id, type, lc_id } = message;
  if (!("content" in fieldsOf(message))) return undefined;
  // Older JavaScript classes tell their kind only by their name.
  const name = lc ? asArray(id).at(-1) : (type ?? asArray(lc_id).at(-1));
  return KIND.exec(asString(name) ?? "")?.[1]?.toLowerCase();
}

function callsOf({ tool_calls, invalid_tool_calls, additional_kwargs }: JsonObject): Part[] {
  const parsed = [...asArray(tool_calls), ...asArray(invalid_tool_calls)];
  const { tool_calls: raw, function_call } = asObject(additional_kwargs);
  return (parsed.length > 0 ? parsed : asArray(raw ?? (function_call && [function_call]))).map(asObject).map(callOf);
}

function callOf(call: JsonObject): Part {
  const fields = asObject(call.function ?? call);
  return {
    is: "call",
    id: call.call_id ?? call.id,
    name: fields.name,
    input: fields.args ?? fields.arguments ?? fields.input,
  };
}

/** LangChain's standard blocks, and the providers' own, which it passes through. */
function readBlock(block: JsonObject): Part {
  const type = asString(block.type) ?? "";
  if (/thinking|reasoning/.test(type)) return { is: "thinking" };
  if (typeof block.text === "string") return { is: "text", text: block.text };
  if (type === "refusal") return { is: "text", text: block.refusal };
  if (/^(?:tool_use|(?:invalid_)?tool_call|function_call)$/.test(type)) return callOf(block);
  if (type === "tool_result") {
    return { is: "result", id: block.tool_use_id, output: block.content, hasFailed: block.is_error === true };
  }
  return /_(?:use|call|result)$/.test(type) ? { is: "action", name: block.name ?? type } : { is: "media" };
}
