import type { ModelRequest } from "../core/exchange.ts";
import { asObject, type JsonObject } from "../core/json.ts";
import { DIALECTS } from "./dialects.ts";
import { guessApi, UnreadableRow } from "./recorded.ts";

const ROLES = new Set(["system", "developer", "user", "assistant", "model", "tool", "function"]);

/** Reads `{messages, tools?, system?}`, with the messages of any dialect. */
export function readTranscript(row: JsonObject): ModelRequest {
  const { messages, tools, system } = row;
  if (!Array.isArray(messages) || messages.length === 0) {
    throw new UnreadableRow("`messages` must be a list with at least one message");
  }
  const objects = messages.map(asObject);
  const isItem = (message: JsonObject): boolean => /_call(?:_output)?$|^reasoning$/.test(`${message.type}`);
  const stranger = objects.findIndex((message) => !ROLES.has(`${message.role}`) && !isItem(message));
  if (stranger !== -1) {
    throw new UnreadableRow(`message ${stranger + 1} needs a \`role\` of system, user, assistant or tool`);
  }
  const key = objects.some((message) => message.parts) ? "contents" : objects.some(isItem) ? "input" : "messages";
  const body = { [key]: messages, tools, system };
  const request = DIALECTS[guessApi(body)].readRequest(body, "");
  if (!request) throw new UnreadableRow("`messages` is in no known form");
  return { ...request, tools: Array.isArray(tools) ? request.tools : undefined };
}
