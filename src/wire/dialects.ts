import { asArray, asObject, asString, type JsonObject, parseJson } from "../core/index.ts";
import { bedrockAnthropic, vertexAnthropic } from "./anthropic-messages/clouds.ts";
import { anthropicMessages } from "./anthropic-messages/index.ts";
import { bedrockConverse } from "./bedrock-converse/index.ts";
import type { DialectDefinition } from "./dialect.ts";
import { gemini } from "./gemini/index.ts";
import { ollamaChat } from "./ollama-chat/index.ts";
import { openaiChat } from "./openai-chat/index.ts";
import { openaiResponses } from "./openai-responses/index.ts";

const DEFINITIONS = {
  "openai-chat": openaiChat,
  "openai-responses": openaiResponses,
  "anthropic-messages": anthropicMessages,
  "ollama-chat": ollamaChat,
  gemini,
  "vertex-anthropic": vertexAnthropic,
  "bedrock-converse": bedrockConverse,
  "bedrock-anthropic": bedrockAnthropic,
};

export type Api = keyof typeof DEFINITIONS;

export interface Dialect extends DialectDefinition {
  api: Api;
}

export const APIS = Object.keys(DEFINITIONS) as [Api, ...Api[]];
const ALL = APIS.map((api): Dialect => ({ ...DEFINITIONS[api], api }));
export const DIALECTS = Object.fromEntries(ALL.map((dialect) => [dialect.api, dialect])) as Record<Api, Dialect>;

export function withoutQuery(path: string): string {
  const query = path.indexOf("?");
  return query === -1 ? path : path.slice(0, query);
}

export function queryOf(path: string): URLSearchParams {
  return new URLSearchParams(path.slice(withoutQuery(path).length));
}

/** `undefined` for a path that is not a model call: models, embeddings, files. */
export function dialectAt(path: string): Dialect | undefined {
  const pathname = withoutQuery(path);
  return ALL.find((dialect) => dialect.endpoint.test(pathname));
}

/** Only a POST is a model call: a GET of the same path lists stored replies. */
export function dialectOf({ method, path }: RequestLine): Dialect | undefined {
  return method === "POST" ? dialectAt(path) : undefined;
}

type BodyTest = (body: JsonObject) => boolean;

const has =
  (...names: string[]): BodyTest =>
  (body) =>
    names.some((name) => body[name] !== undefined);

const hasModelAnd =
  (...names: string[]): BodyTest =>
  (body) =>
    typeof body.model === "string" && has(...names)(body);

/** A chat page may name a model to its own server too, but the AI SDK's messages have `parts` there. */
const isChat: BodyTest = (body) =>
  hasModelAnd("messages")(body) && !asArray(body.messages).some((message) => asObject(message).parts);

/** How each kind of model call's path ends, and what its body holds. The first path that fits counts. */
const MODEL_CALLS: [RegExp, BodyTest][] = [
  // Azure names the model in the path, and a server with one model needs no name.
  [openaiChat.endpoint, has("messages")],
  [
    openaiResponses.endpoint,
    (body) => hasModelAnd("input", "previous_response_id", "conversation")(body) || has("id")(asObject(body.prompt)),
  ],
  [anthropicMessages.endpoint, isChat],
  [ollamaChat.endpoint, isChat],
  // Also Gemini's tuned models, Vertex's endpoints and Code Assist.
  [/:(?:generateContent|streamGenerateContent)$/, has("contents", "request")],
  // Also other makers' models on Vertex and Bedrock.
  [/(?<!\/count-tokens):(?:rawPredict|streamRawPredict)$/, has("messages", "prompt")],
  [bedrockAnthropic.endpoint, has("messages", "message", "prompt", "inputText")],
  [bedrockConverse.endpoint, has("messages", "promptVariables")],

  // We read none of the rest. They must not pass for checked.
  [/\/(?:deployments\/[^/]+|v1(?:\/agents)?)\/completions$/, has("prompt", "messages")],
  [/\/(?:completions|(?:api|v1)\/generate)$/, hasModelAnd("prompt")],
  [/\/v\d\w*\/interactions$/, (body) => has("input")(body) && has("model", "agent")(body)],
  // Bedrock's agents and knowledge bases.
  [
    /\/agentAliases\/\w+\/sessions\/[^/]+\/text$|\/retrieveAndGenerate(?:Stream)?$/,
    has("inputText", "sessionState", "input"),
  ],
  // Cohere.
  [/\/v[12]\/chat$/, (body) => isChat(body) || hasModelAnd("message")(body) || has("chat_history", "preamble")(body)],
  // OpenAI's Assistants. LangGraph's servers have the same path, with other ids.
  [/\/threads(?:\/[^/]+)?\/runs$/, (body) => asString(body.assistant_id)?.startsWith("asst_") === true],
  [/\/runs\/[^/]+\/submit_tool_outputs$/, has("tool_outputs")],
  // The AI SDK's gateway.
  [/\/language-model$/, has("prompt")],
];

interface RequestLine {
  method: string;
  path: string;
}

function bodyTestFor({ method, path }: RequestLine): BodyTest | undefined {
  const pathname = withoutQuery(path);
  return method === "POST" ? MODEL_CALLS.find(([ending]) => ending.test(pathname))?.[1] : undefined;
}

/** Whether the path is a model call's, in one of our dialects or in another. At a model's base URL that settles it. */
export function hasModelPath(request: RequestLine): boolean {
  return dialectOf(request) !== undefined || bodyTestFor(request) !== undefined;
}

/** Whether a request to any host asks a model for a reply. Applications have paths that end alike, so the body decides. */
export function isModelCall(request: RequestLine, body: string): boolean {
  const test = bodyTestFor(request);
  if (test) return test(asObject(parseJson(body.trimStart())));
  return dialectOf(request)?.readRequest(asObject(parseJson(body.trimStart())), request.path) !== undefined;
}
