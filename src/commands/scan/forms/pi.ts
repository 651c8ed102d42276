import { asObject, asString, isObject, type JsonObject } from "../../../core/index.ts";
import { chatMessages, type Part, partsOf } from "../../../wire/index.ts";
import { type Entry, type Form, timeOf } from "./form.ts";

export const pi: Form = {
  name: "pi",
  reads: "Sessions in `~/.pi/agent/sessions`",
  hasBookkeeping: true,
  fits: ({ type, message, cwd, summary, customType, timestamp }) =>
    timestamp !== undefined &&
    ((type === "session" && cwd !== undefined) ||
      (type === "message" && isObject(message) && "role" in message) ||
      ((type === "compaction" || type === "branch_summary") && summary !== undefined) ||
      (type === "custom_message" && customType !== undefined)),
  read(line) {
    const entry: Entry = { is: "entry", messages: [], time: timeOf(line.timestamp) };
    if (line.type === "session") return [{ ...entry, thread: asString(line.id) }];
    if (line.type === "message") {
      const message = asObject(line.message);
      return [{ ...entry, model: message.model, messages: toChat(message) }];
    }
    const messages = [{ role: "system", content: line.summary ?? line.content }];
    return [{ ...entry, messages, isSummary: line.summary !== undefined }];
  },
};

function toChat({ role, content, output, stopReason, toolCallId, toolName, isError }: JsonObject): JsonObject[] {
  if (role === "toolResult") {
    const [{ text } = {}] = [content].flat().map(asObject);
    if (isError && /(?:^|\n)(?:Command|Operation) aborted$|^Skipped due to queued user/.test(`${text}`)) return [];
    return [{ role: "tool", tool_call_id: toolCallId, name: toolName, content, is_error: isError }];
  }
  // Such a turn was shown as broken off, and its calls never ran.
  if (stopReason === "aborted" || stopReason === "error") return [];
  return chatMessages(role === "user" || role === "assistant" ? role : "system", partsOf(content ?? output, readPart));
}

function readPart({ type, text, id, name, arguments: input }: JsonObject): Part {
  if (type === "toolCall") return { is: "call", id, name, input };
  return type === "text" ? { is: "text", text } : { is: type === "thinking" ? "thinking" : "media" };
}
