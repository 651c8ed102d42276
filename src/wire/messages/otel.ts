import { asArray, asObject, type JsonObject } from "../../core/index.ts";
import { UnreadableRow } from "../unreadable.ts";
import { chatMessages, type MessageForm, NO_CONTENT, type Part, partsOf } from "./parts.ts";

/** The messages of OpenTelemetry's GenAI conventions. */
export const otel: MessageForm = {
  fits: ({ role, parts }) =>
    typeof role === "string" &&
    asArray(parts)
      .map(asObject)
      .some(({ type, content }) => content !== undefined || /tool_call|^(?:uri|blob)$/.test(`${type}`)),
  toChat: ({ role, parts, finish_reason }) =>
    chatMessages(role === "model" ? "assistant" : role, partsOf(parts, readPart)).map((message) => ({
      ...message,
      finish_reason,
    })),
};

function readPart(part: JsonObject): Part {
  const { type, id, name } = part;
  if (type === "text" || type === "refusal") return { is: "text", text: part.content };
  if (type === "reasoning" || type === "thinking") return { is: "thinking" };
  if (part.builtin || `${type}`.startsWith("server_tool_call")) return { is: "action", name };
  if (type === "tool_call") return { is: "call", id, name, input: part.arguments };
  if (type !== "tool_call_response") return { is: "media" };
  // The conventions say `response`, and Pydantic AI writes `result`.
  if (!("response" in part || "result" in part)) throw new UnreadableRow(NO_CONTENT);
  return { is: "result", id, name, output: part.response ?? part.result };
}
