import {
  asArray,
  asObject,
  asString,
  blankReply,
  type Exchange,
  isObject,
  type JsonObject,
  type ModelRequest,
  parseJson,
  type Reply,
} from "../core/index.ts";
import { readContent, readTime, setFinish } from "./content.ts";
import { type Api, DIALECTS } from "./dialects.ts";
import { isFromModel, isItem, isMessage, isWireMessage, toWire } from "./messages/forms.ts";
import { readWholeReply } from "./read-reply.ts";
import { guessApi, readExchange, type Sent } from "./recorded.ts";
import { liftReply, liftRequest } from "./text-calls/lift.ts";
import { UnreadableRow } from "./unreadable.ts";

/** A log's row, read. A transcript has a `reply` only if it keeps its last answer beside the messages. */
export interface Recording extends Exchange {
  sent: Sent;
  /** For each assistant turn of a transcript, the index of the last message that is part of it. */
  origins: number[];
}

/** Reads an exchange or a transcript. `options` are the other fields of the request that a transcript's log kept. */
export function readRow(row: JsonObject, options: JsonObject = {}): Recording {
  const read = readAsSent(row, options);
  const sources: number[] = [];
  const request = liftRequest(read.request, {}, sources);
  if (request === read.request) return read;
  const origins = sources.map((source) => read.origins[source] ?? 0);
  return { ...read, request, reply: read.reply && liftReply(request, read.reply), origins };
}

function readAsSent(row: JsonObject, options: JsonObject): Recording {
  if (row.request === undefined || row.request === null) return readMessages(row, options);
  const said = asString(row.response)?.includes('"role"') ? parseJson(`${row.response}`) : row.response;
  const exchange = { ...readExchange(isSaid(said) ? { ...row, response: {} } : row), origins: [] };
  return isSaid(said) && exchange.reply && !row.stream ? { ...exchange, reply: replyIn(said) } : exchange;
}

/** Reads `{messages, tools?, system?}`, with the messages of any dialect or framework. */
export function readTranscript(row: JsonObject): ModelRequest {
  const { request, reply } = readMessages(row, {});
  if (reply && request.turns.at(-1)?.role !== "assistant") {
    const { text, refusal, calls, serverActions } = reply;
    request.turns.push({ role: "assistant", text: text || refusal, calls, serverActions });
  }
  return liftRequest(request);
}

function readMessages(row: JsonObject, options: JsonObject): Recording {
  const { messages, tools, system } = row;
  if (!Array.isArray(messages) || messages.length === 0) {
    throw new UnreadableRow("`messages` must be a list with at least one message");
  }
  if (tools !== undefined && tools !== null && !Array.isArray(tools)) {
    throw new UnreadableRow("`tools` must be the list of tools that was sent to the model");
  }
  const wire = messages.flatMap((each, index) => toWire(each).map((message) => ({ message, index })));
  const objects = wire.map(({ message }) => message);
  const isResponses = objects.some(isItem) || Boolean(options.previous_response_id ?? options.conversation);
  const key = objects.some((message) => message.parts) ? "contents" : isResponses ? "input" : "messages";
  const api = guessApi({ [key]: objects, tools });
  const origins: number[] = [];
  let isInTurn = false;
  for (const { message, index } of wire) {
    if (!isWireMessage(message)) {
      throw new UnreadableRow(`message ${index + 1} needs a \`role\` of system, user, assistant or tool`);
    }
    if (isForeign(message, api)) {
      throw new UnreadableRow(`message ${index + 1} is in an unknown form; log what is sent to the model's API`);
    }
    if (message.type === "reasoning") continue;
    if (isFromModel(message)) origins[origins.length - (isInTurn ? 1 : 0)] = index;
    isInTurn = isFromModel(message);
  }
  const body = { ...options, [key]: objects, tools: toolsFor(api, tools) };
  const request = DIALECTS[api].readRequest(body, "");
  if (!request) throw new UnreadableRow("`messages` is in no known form");
  if (system) request.turns.unshift({ role: "system", ...readContent(system) });
  return {
    request: { ...request, tools: body.tools && request.tools },
    reply: answerBeside(row, body, request),
    time: readTime(row.time),
    sent: { dialect: DIALECTS[api], body },
    origins,
  };
}

/** Frameworks list their tools flat. A list that the dialect cannot read is unknown, which is not the same as empty. */
function toolsFor(api: Api, tools: unknown): unknown[] | undefined {
  if (!Array.isArray(tools)) return undefined;
  const all = tools.map(asObject);
  if (api === "gemini") return all.some((tool) => tool.function ?? tool.name) ? undefined : all;
  if (api === "bedrock-converse") return undefined;
  if (api !== "openai-chat") return all.some((tool) => tool.function) ? undefined : all;
  return all.map((tool) => {
    const parameters = tool.parameters ?? tool.input_schema ?? tool.inputSchema;
    return tool.name && !tool.function ? { function: { ...tool, parameters } } : tool;
  });
}

/** Many logs keep the last answer beside the messages: as text, as a message or as the API's reply. */
function answerBeside(row: JsonObject, body: JsonObject, { turns }: ModelRequest): Reply | undefined {
  const response = row.response ?? row.completion ?? row.output ?? row.answer;
  if (response === undefined || response === null) return undefined;
  if (typeof response === "string") return { ...blankReply(), text: response, fromTranscript: true };
  if (isSaid(response)) return replyIn(response);
  const api = apiOfReply(asObject(response));
  if (api) return readWholeReply(DIALECTS[api], response);
  if (turns.at(-1)?.role === "assistant") return undefined;
  const reply = isObject(response) ? readExchange({ request: body, response, status: row.status }).reply : blankReply();
  if (reply && !reply.finish && !reply.error && !reply.text && reply.calls.length === 0) {
    throw new UnreadableRow("the answer beside `messages` must be its text, a message, or the API's JSON body");
  }
  return reply;
}

/** A proxy may log a reply in another dialect than its request. */
export function apiOfReply(body: JsonObject): Api | undefined {
  if (body.choices) return "openai-chat";
  if (body.candidates) return "gemini";
  if (Array.isArray(body.output)) return "openai-responses";
  if ("stop_reason" in body) return "anthropic-messages";
  if ("stopReason" in body && body.output) return "bedrock-converse";
  return "done" in body ? "ollama-chat" : undefined;
}

/** Whether a value is what the model said, as one message or several, without the API's body around it. */
export function isSaid(value: unknown): boolean {
  return Array.isArray(value)
    ? value.length > 0 && value.every(isMessage)
    : isMessage(value) && !apiOfReply(asObject(value));
}

function replyIn(said: unknown): Reply {
  const messages = [said].flat();
  const turn = readMessages({ messages }, {}).request.turns.findLast(({ role }) => role === "assistant");
  const reply: Reply = { ...blankReply(), fromTranscript: true };
  if (turn?.role !== "assistant") return reply;
  const { finish_reason: reason } = toWire(messages.at(-1)).at(-1) ?? {};
  // Of the ways to finish, only these mean the same in every framework.
  setFinish(reply, reason, { length: "length", max_tokens: "length", content_filter: "filtered" });
  return { ...reply, text: turn.text, calls: turn.calls, serverActions: turn.serverActions };
}

/** Calls and results that the dialect does not know would go unseen, and the row would pass. */
function isForeign(message: JsonObject, api: Api): boolean {
  const { role, content, parts } = message;
  if (api === "gemini" ? role === "assistant" || !parts : role === "model") return true;
  const isCallList = (key: string): boolean =>
    key !== "tool_calls" && /^tool_?(?:call|invocation|result|use)s$/i.test(key) && asArray(message[key]).length > 0;
  const isToolPart = (part: JsonObject): boolean =>
    api !== (part.type ? "anthropic-messages" : "bedrock-converse") &&
    /tool|function/i.test(asString(part.type) ?? Object.keys(part).join());
  return Object.keys(message).some(isCallList) || asArray(content).map(asObject).some(isToolPart);
}
