import {
  asArray,
  asObject,
  asString,
  type Exchange,
  isObject,
  type JsonObject,
  type ModelRequest,
  parseJson,
  type Reply,
} from "../core/index.ts";
import { readTime, textOf } from "./content.ts";
import { APIS, type Api, DIALECTS, type Dialect, dialectAt } from "./dialects.ts";
import type { Framing } from "./frames.ts";
import { readStreamedReply, readWholeReply } from "./read-reply.ts";
import { UnreadableRow } from "./unreadable.ts";

/** A request as its dialect has it. */
export interface Sent {
  dialect: Dialect;
  body: JsonObject;
}

/** Reads `{api?, url?, request, status?, response | stream, time?}`. An error status leaves it without a reply. */
export function readExchange(row: JsonObject): Exchange & { sent: Sent } {
  // OpenAI's batch results, and many HTTP logs, wrap the body together with its status.
  const { body: wrapped, status_code = asObject(row.response).status } = asObject(row.response);
  if (wrapped && typeof status_code === "number")
    return readExchange({ ...row, status: status_code, response: wrapped });

  const body = typeof row.request === "string" ? parseJson(row.request) : row.request;
  if (!isObject(body)) throw new UnreadableRow("`request` must be the JSON body that was sent to the model");
  const url = asString(row.url) ?? "";
  const dialect = namedDialect(row.api) ?? dialectAt(url) ?? DIALECTS[guessApi(body, row.response || row.stream)];
  const request = dialect.readRequest(body, url);
  if (!request) throw new UnreadableRow(`\`request\` is not a request of the ${dialect.api} API; check \`api\``);

  const time = readTime(row.time);
  const status = Number.parseInt(textOf(row.status ?? 200), 10);
  if (Number.isNaN(status)) throw new UnreadableRow("`status` must be the HTTP status, such as 200, or be left out");
  if (status < 200 || status >= 300) return { request, time, sent: { dialect, body } };
  const reply = readRecordedReply(dialect, request, row);
  return { request, reply, time: time ?? reply.time, sent: { dialect, body } };
}

function readRecordedReply(dialect: Dialect, request: ModelRequest, { response, stream }: JsonObject): Reply {
  const isRecorded = response !== undefined && response !== null;
  // Logs with one field for the body keep a stream there too. Those with both leave the unused one empty.
  const hasStream = typeof stream === "string" && (stream !== "" || !isRecorded);
  const text = hasStream ? stream : isStream(dialect, request, response) ? response : undefined;
  if (text !== undefined) return readStreamedReply(dialect, framingOf(dialect, text), [Buffer.from(text)]);
  if (isObject(response) || typeof response === "string") return readWholeReply(dialect, response);
  throw new UnreadableRow("an exchange needs `response` (the JSON body) or `stream` (the stream's text)");
}

function isStream(dialect: Dialect, request: ModelRequest, body: unknown): body is string {
  if (typeof body !== "string") return false;
  const framing = framingOf(dialect, body);
  if (framing === "lines" && dialect.api !== "ollama-chat") return request.stream && parseJson(body) === undefined;
  if (framing === "lines") return request.stream && asObject(parseJson(body)).done !== true;
  return framing === "array" || /^\s*(?:data|event|id|retry)?:/.test(body);
}

function namedDialect(api: unknown): Dialect | undefined {
  if (api === undefined || api === null) return undefined;
  const known = APIS.find((each) => each === api);
  if (!known) throw new UnreadableRow(`\`api\` must be one of ${APIS.join(", ")}, or be left out`);
  return DIALECTS[known];
}

function framingOf(dialect: Dialect, stream: string): Framing {
  if (dialect.framing("") === "events") {
    if (!stream.includes("\0")) return /^\s*\{/.test(stream) ? "lines" : "sse";
    throw new UnreadableRow("Bedrock's binary stream does not survive as text; log its events, one JSON object a line");
  }
  // A log may lack the query that chose between an array and events.
  const framing = dialect.framing("");
  return framing === "array" && !/^\s*\[/.test(stream) ? "sse" : framing;
}

/** Several dialects share `messages`, so the reply decides where it can, and otherwise the request's own marks. */
export function guessApi(request: JsonObject, response?: unknown): Api {
  if (request.contents) return "gemini";
  if (!request.messages) return "openai-responses";
  if (asString(request.anthropic_version)?.startsWith("bedrock")) return "bedrock-anthropic";
  const start = asString(response)?.slice(0, 2000) ?? "";
  const reply = asObject(response);
  if (reply.choices || start.includes('"choices"')) return "openai-chat";
  if ("done" in reply || /"done":/.test(start)) return "ollama-chat";
  if (reply.type === "message" || "stop_reason" in reply || start.includes("message_start")) {
    return "anthropic-messages";
  }
  const messages = asArray(request.messages).map(asObject);
  if (messages.some(({ role, tool_calls }) => role === "tool" || asArray(tool_calls).length > 0)) return "openai-chat";
  const isConverseBlock = ({ type, text, toolUse, toolResult }: JsonObject): boolean =>
    Boolean(toolUse ?? toolResult ?? (reply.output && !type && text));
  const hasConverseBlocks = messages.some(({ content }) => asArray(content).map(asObject).some(isConverseBlock));
  if (hasConverseBlocks || request.toolConfig || request.inferenceConfig) return "bedrock-converse";
  const isAnthropicBlock = (block: unknown): boolean => /tool_(?:use|result)$/.test(textOf(asObject(block).type));
  const hasAnthropicMarks =
    request.system !== undefined ||
    asArray(request.tools).some((tool) => asObject(tool).input_schema) ||
    messages.some(({ content }) => asArray(content).some(isAnthropicBlock));
  return hasAnthropicMarks ? "anthropic-messages" : "openai-chat";
}
