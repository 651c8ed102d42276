import { asObject, asString, type JsonObject } from "../../core/index.ts";
import { aiSdk } from "./ai-sdk.ts";
import { langchain } from "./langchain.ts";
import { otel } from "./otel.ts";
import type { MessageForm } from "./parts.ts";
import { pydanticAi } from "./pydantic-ai.ts";
import { sharegpt } from "./sharegpt.ts";

/** The first that fits a message reads it. */
const MESSAGE_FORMS: MessageForm[] = [pydanticAi, otel, aiSdk, langchain, sharegpt];

const ROLES = new Set<unknown>(["system", "developer", "user", "assistant", "model", "tool", "function"]);

/** A framework's message in the Chat dialect. Any other stays as it is. */
export function toWire(value: unknown): JsonObject[] {
  // LangChain also takes a pair of a role and its text.
  const message = Array.isArray(value) && value.length === 2 ? { role: value[0], content: value[1] } : asObject(value);
  return MESSAGE_FORMS.find((form) => form.fits(message))?.toChat(message) ?? [message];
}

/** Whether a value is one message of a transcript, and not a row that holds some. */
export function isMessage(value: unknown): boolean {
  const object = asObject(value);
  if ("messages" in object || "request" in object) return false;
  return isWireMessage(object) || MESSAGE_FORMS.some((form) => form.fits(object));
}

export function isWireMessage(message: JsonObject): boolean {
  return ROLES.has(message.role) || isItem(message);
}

/** One of the Responses API's items that have no role. */
export function isItem({ type }: JsonObject): boolean {
  return /_call(?:_output)?$|_search_output$|^(?:reasoning|item_reference|compaction)$|^mcp_/.test(
    asString(type) ?? "",
  );
}

/** Whether a message in a dialect is part of an assistant's turn. */
export function isFromModel({ role, type }: JsonObject): boolean {
  return role === "assistant" || role === "model" || (asString(type)?.endsWith("_call") ?? false);
}
