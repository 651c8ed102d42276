import { asArray, asObject, type JsonObject } from "../../core/index.ts";
import { chatMessages, type MessageForm, type Part, partsOf } from "./parts.ts";

const NEVER_RAN = new Set<unknown>(["interrupted", "skipped"]);

/** What Pydantic AI's `all_messages_json()` holds. */
export const pydanticAi: MessageForm = {
  fits: ({ kind, parts }) => (kind === "request" || kind === "response") && Array.isArray(parts),
  toChat({ kind, parts, instructions, finish_reason, state }) {
    const all = asArray(parts).map(asObject);
    if (kind === "response") {
      if (state === "interrupted" && !all.some(({ part_kind }) => part_kind === "tool-call")) return [];
      return chatMessages("assistant", all.flatMap(said)).map((message) => ({ ...message, finish_reason }));
    }
    // Every request repeats the instructions.
    const opens = instructions && all.some(({ part_kind }) => part_kind === "user-prompt");
    return [...(opens ? [{ role: "system", content: instructions }] : []), ...all.flatMap(sent)];
  },
};

function said({ part_kind, content, transcript, tool_call_id: id, tool_name: name, args }: JsonObject): Part[] {
  if (part_kind === "text" || part_kind === "speech") return [{ is: "text", text: content ?? transcript ?? "" }];
  if (part_kind === "tool-call") return [{ is: "call", id, name, input: args }];
  if (part_kind === "builtin-tool-call") return [{ is: "action", name }];
  return part_kind === "thinking" ? [{ is: "thinking" }] : part_kind === "file" ? [{ is: "media" }] : [];
}

function sent({
  part_kind,
  content,
  tool_call_id: id,
  tool_name: name,
  outcome = "success",
}: JsonObject): JsonObject[] {
  if (name) {
    const hasFailed = part_kind === "retry-prompt" || outcome !== "success";
    return NEVER_RAN.has(outcome) ? [] : chatMessages("tool", [{ is: "result", id, name, output: content, hasFailed }]);
  }
  const read = ({ kind, content: text }: JsonObject): Part[] =>
    kind === "cache-point" ? [] : [text === undefined ? { is: "media" } : { is: "text", text }];
  // A demand to try again is the framework's, and starts no new request.
  return part_kind === "user-prompt"
    ? chatMessages("user", partsOf(content, read))
    : chatMessages("system", content ? [{ is: "text", text: content }] : []);
}
