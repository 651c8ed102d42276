import { APIS, type Api, type Exchange } from "../core/exchange.ts";
import { asArray, asNumber, asObject, asString, isObject, type JsonObject, parseJson } from "../core/json.ts";
import { readTime } from "./content.ts";
import type { Dialect } from "./dialect.ts";
import { DIALECTS, dialectAt } from "./dialects.ts";
import type { Framing } from "./frames.ts";
import { readStreamedReply, readWholeReply } from "./read-reply.ts";

/** A log row that is not what it should be. The message says what is wrong and what is expected. */
export class UnreadableRow extends Error {}

/** Reads `{api?, url?, request, status?, response | stream, time?}`. An error status leaves it without a reply. */
export function readExchange(row: JsonObject): Exchange {
  const body = typeof row.request === "string" ? parseJson(row.request) : row.request;
  if (!isObject(body)) throw new UnreadableRow("`request` must be the JSON body that was sent to the model");
  const url = asString(row.url) ?? "";
  const dialect = namedDialect(row.api) ?? dialectAt(url) ?? DIALECTS[guessApi(body, row.response ?? row.stream)];
  const request = dialect.readRequest(body, url);
  if (!request) throw new UnreadableRow(`\`request\` is not a request of the ${dialect.api} API; check \`api\``);

  const time = readTime(row.time);
  const status = asNumber(row.status) ?? Number(row.status ?? 200);
  if (status < 200 || status >= 300) return { request, time };
  if (row.response === undefined && typeof row.stream !== "string") {
    throw new UnreadableRow("an exchange needs `response` (the JSON body) or `stream` (the stream's text)");
  }
  const reply =
    typeof row.stream === "string"
      ? readStreamedReply(dialect, framingOf(dialect, row.stream), [Buffer.from(row.stream)])
      : readWholeReply(dialect, row.response);
  return { request, reply, time: time ?? reply.time };
}

function namedDialect(api: unknown): Dialect | undefined {
  if (api === undefined || api === null) return undefined;
  const known = APIS.find((each) => each === api);
  if (!known) throw new UnreadableRow(`\`api\` must be one of ${APIS.join(", ")}, or be left out`);
  return DIALECTS[known];
}

function framingOf(dialect: Dialect, stream: string): Framing {
  if (dialect.api === "ollama-chat") return "lines";
  return dialect.api === "gemini" && /^\s*\[/.test(stream) ? "array" : "sse";
}

/** Three dialects share `messages`, so the reply decides where it can, and otherwise the request's own marks. */
export function guessApi(request: JsonObject, response?: unknown): Api {
  if (request.contents) return "gemini";
  if (!request.messages) return "openai-responses";
  const start = asString(response)?.slice(0, 2000) ?? "";
  const reply = asObject(response);
  if (reply.choices || start.includes('"choices"')) return "openai-chat";
  if ("done" in reply || /"done":/.test(start)) return "ollama-chat";
  if (reply.type === "message" || "stop_reason" in reply || start.includes("message_start")) {
    return "anthropic-messages";
  }
  const isAnthropicBlock = (block: unknown): boolean => /^tool_(?:use|result)$/.test(`${asObject(block).type}`);
  const hasAnthropicMarks =
    request.system !== undefined ||
    asArray(request.tools).some((tool) => asObject(tool).input_schema) ||
    asArray(request.messages).some((message) => asArray(asObject(message).content).some(isAnthropicBlock));
  return hasAnthropicMarks ? "anthropic-messages" : "openai-chat";
}
