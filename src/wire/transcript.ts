import { type AssistantTurn, asArray, asObject, asString, type JsonObject, type ModelRequest } from "../core/index.ts";
import { readContent } from "./content.ts";
import { DIALECTS } from "./dialects.ts";
import { guessApi, readExchange, UnreadableRow } from "./recorded.ts";

const ROLES = new Set<unknown>(["system", "developer", "user", "assistant", "model", "tool", "function"]);

/** Reads `{messages, tools?, system?}`, with the messages of any dialect. */
export function readTranscript(row: JsonObject): ModelRequest {
  const { messages, tools, system } = row;
  if (!Array.isArray(messages) || messages.length === 0) {
    throw new UnreadableRow("`messages` must be a list with at least one message");
  }
  const objects = messages.map(asObject);
  const roleless = objects.findIndex((message) => !ROLES.has(message.role) && !isItem(message));
  if (roleless !== -1) {
    throw new UnreadableRow(`message ${roleless + 1} needs a \`role\` of system, user, assistant or tool`);
  }
  const key = objects.some((message) => message.parts) ? "contents" : objects.some(isItem) ? "input" : "messages";
  const foreign = objects.findIndex((message) => isForeign(message, key === "contents"));
  if (foreign !== -1) {
    throw new UnreadableRow(`message ${foreign + 1} is in a framework's own form; log what is sent to the model's API`);
  }
  if (tools !== undefined && tools !== null && !Array.isArray(tools)) {
    throw new UnreadableRow("`tools` must be the list of tools that was sent to the model");
  }
  const body = { [key]: messages, tools };
  const request = DIALECTS[guessApi(body)].readRequest(body, "");
  if (!request) throw new UnreadableRow("`messages` is in no known form");
  if (system) request.turns.unshift({ role: "system", ...readContent(system) });
  const answer = request.turns.at(-1)?.role === "assistant" ? undefined : answerBeside(row, body);
  if (answer) request.turns.push(answer);
  return { ...request, tools: Array.isArray(tools) ? request.tools : undefined };
}

/** Many logs keep the last answer beside the messages, as text or as the API's reply. It must not go unjudged. */
function answerBeside(row: JsonObject, body: JsonObject): AssistantTurn | undefined {
  const response = row.response ?? row.completion ?? row.output ?? row.answer;
  if (typeof response === "string") return { role: "assistant", text: response, calls: [], serverActions: [] };
  if (response === undefined || response === null) return undefined;
  const { reply } = readExchange({ request: body, response, status: row.status });
  if (reply && !reply.finish && !reply.error && !reply.text && reply.calls.length === 0) {
    throw new UnreadableRow("the answer beside `messages` must be its text, or the JSON body that the API returned");
  }
  return reply && { role: "assistant", text: reply.text, calls: reply.calls, serverActions: reply.serverActions };
}

/** Whether a value is one message of a transcript, and not a row that holds some. */
export function isMessage(value: unknown): boolean {
  const object = asObject(value);
  return (typeof object.role === "string" || isItem(object)) && !("messages" in object) && !("request" in object);
}

function isItem({ type }: JsonObject): boolean {
  return /_call(?:_output)?$|^reasoning$/.test(asString(type) ?? "");
}

/** Forms such as the AI SDK's and Bedrock's. Their calls and results would go unseen, and the row would pass. */
function isForeign({ role, content, parts, toolCalls }: JsonObject, isGemini: boolean): boolean {
  if (isGemini ? role === "assistant" || !parts : role === "model") return true;
  const isForeignPart = ({ type, toolUse, toolResult }: JsonObject): boolean =>
    type === "tool-call" || type === "tool-result" || Boolean(toolUse ?? toolResult);
  return asArray(toolCalls).length > 0 || asArray(content).map(asObject).some(isForeignPart);
}
