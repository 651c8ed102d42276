import { anthropicMessages } from "./anthropic-messages/index.ts";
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

/** `undefined` for a path that is not a model call: models, embeddings, files. */
export function dialectAt(path: string): Dialect | undefined {
  const pathname = withoutQuery(path);
  return ALL.find((dialect) => dialect.endpoint.test(pathname));
}

/** Only a POST is a model call: a GET of the same path lists stored replies. */
export function dialectOf({ method, path }: { method: string; path: string }): Dialect | undefined {
  return method === "POST" ? dialectAt(path) : undefined;
}

/** Model calls in dialects that we do not read. They must not pass for checked. */
const OTHER_MODEL_CALL =
  /\/completions$|\/api\/generate$|\/v\d\w*\/interactions$|\/model\/.+\/(?:converse|invoke)(?:-[\w-]+)?$/;

/** Whether a request asks a model for a reply, in one of our dialects or in another. */
export function isModelCall(request: { method: string; path: string }): boolean {
  return (
    dialectOf(request) !== undefined || (request.method === "POST" && OTHER_MODEL_CALL.test(withoutQuery(request.path)))
  );
}
