import {
  APIS,
  type Api,
  aHeaderValue,
  anObject,
  aUrl,
  type Check,
  fields,
  oneOf,
  someHeaders,
  someText,
  UsageError,
} from "../../core/index.ts";

export interface AgentModel {
  /** The server, with or without `/v1`. */
  url: string;
  name: string;
  key?: string;
  /** `openai-chat` by default. */
  api?: Api;
  headers?: Record<string, string>;
  /** More fields for every request, in the API's own words, such as `temperature`. */
  extraBody?: Record<string, unknown>;
}

/** With one of these replaced, the model would lose its tools or its history. */
const OWN_FIELDS = ["model", "messages", "input", "contents", "system", "systemInstruction", "tools", "stream"];

const anExtraBody: Check = (value, path) => {
  anObject(value, path);
  const own = OWN_FIELDS.find((field) => field in (value as object));
  if (own) throw new UsageError(`${path} must not set ${own}, which runAgent writes itself.`);
};

const MODEL = {
  url: aUrl,
  name: someText,
  key: aHeaderValue,
  api: oneOf(APIS),
  headers: someHeaders,
  extraBody: anExtraBody,
} satisfies Record<keyof AgentModel, Check>;

export const aModel = fields(MODEL, "url", "name");
