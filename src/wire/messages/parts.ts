import { asObject, asString, type JsonObject } from "../../core/index.ts";
import { textOf } from "../content.ts";
import { UnreadableRow } from "../unreadable.ts";

/** The way in which a framework keeps its messages. */
export interface MessageForm {
  fits(message: JsonObject): boolean;
  /** The same in the Chat dialect, where one message may become several. */
  toChat(message: JsonObject): JsonObject[];
}

/** What a message is made of, in every framework. */
export type Part =
  | { is: "text"; text: unknown }
  | { is: "thinking" | "media" }
  | { is: "call"; id: unknown; name: unknown; input: unknown }
  | { is: "result"; id: unknown; name?: unknown; output: unknown; hasFailed?: boolean }
  /** A tool that the provider ran. */
  | { is: "action"; name: unknown };

export const NO_CONTENT = "the messages were logged without their content; turn on the capture of content";

/** A result is a message of its own, so it parts what came before it from what came after. */
export function chatMessages(role: unknown, parts: Part[]): JsonObject[] {
  const messages: JsonObject[] = [];
  let said: Part[] = [];
  const endMessage = (): void => {
    if (said.length > 0) messages.push(messageOf(role === "tool" ? "system" : role, said));
    said = [];
  };
  for (const part of parts) {
    if (part.is !== "result") {
      said.push(part);
      continue;
    }
    endMessage();
    const { id, name, output, hasFailed } = part;
    const content = isContent(output) ? output : textOf(output);
    messages.push({ role: "tool", tool_call_id: id, name, content, is_error: hasFailed });
  }
  endMessage();
  return messages.length === 0 && role === "assistant" ? [{ role, content: "" }] : messages;
}

function messageOf(role: unknown, parts: Part[]): JsonObject {
  const content: JsonObject[] = [];
  const calls: JsonObject[] = [];
  const actions: JsonObject[] = [];
  for (const part of parts) {
    if (part.is === "text") {
      if (part.text === undefined) throw new UnreadableRow(NO_CONTENT);
      content.push({ type: "text", text: textOf(part.text) });
    } else if (part.is === "call") {
      calls.push({ id: part.id, function: { name: part.name, arguments: textOf(part.input) || "{}" } });
    } else if (part.is === "action") actions.push({ type: part.name ?? "tool" });
    else content.push({ type: part.is });
  }
  return { role, content, tool_calls: calls, executed_tools: actions };
}

/** Whether a tool's output is a list of text and media, and not a list of its own data. */
function isContent(output: unknown): boolean {
  const isBlock = ({ type, text }: JsonObject): boolean =>
    type === "text" ? typeof text === "string" : /^(?:input_)?(?:image|media$|audio$|file-)/.test(asString(type) ?? "");
  return Array.isArray(output) && output.length > 0 && output.map(asObject).every(isBlock);
}

/** Content that is a string, or a list of strings and blocks, of which `read` knows the blocks. */
export function partsOf(content: unknown, read: (block: JsonObject) => Part | Part[]): Part[] {
  if (!Array.isArray(content)) return content ? [{ is: "text", text: content }] : [];
  return content.flatMap((block) => (typeof block === "string" ? { is: "text", text: block } : read(asObject(block))));
}
