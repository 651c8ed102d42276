import { isObject, type JsonObject } from "../../../core/index.ts";
import type { Api } from "../../../wire/index.ts";

// Each value occurs once in its request, so that it can be found again in another dialect. There is no
// `seed`, because a proxy to a provider that has none may refuse the whole request.

const sampling = { temperature: 0.37, top_p: 0.83 };
const STOP = ["HALT_HERE"];
const USER = "echo-user";
const CACHED = { cache_control: { type: "ephemeral" } };
const SCHEMA = {
  type: "object",
  properties: { town: { type: "string", description: "Where the parcel is." } },
  required: ["town"],
  additionalProperties: false,
};
const format = { name: "parcel", strict: true, schema: SCHEMA };
const claude = {
  ...sampling,
  top_k: 41,
  stop_sequences: STOP,
  metadata: { user_id: USER },
  messages: [{ content: [CACHED] }],
};

export const OPTIONS: Partial<Record<Api, JsonObject>> = {
  "openai-chat": {
    ...sampling,
    stop: STOP,
    user: USER,
    response_format: { type: "json_schema", json_schema: format },
    // Gateways to Anthropic's models take this from the Chat API too.
    messages: [CACHED],
  },
  "openai-responses": { ...sampling, metadata: { owner: USER }, text: { format: { type: "json_schema", ...format } } },
  "anthropic-messages": claude,
  "vertex-anthropic": claude,
  "bedrock-anthropic": claude,
  "bedrock-converse": {
    inferenceConfig: { temperature: sampling.temperature, topP: sampling.top_p, stopSequences: STOP },
    requestMetadata: { owner: USER },
  },
  "ollama-chat": {
    options: { ...sampling, stop: STOP, num_ctx: 12_288 },
    format: SCHEMA,
    keep_alive: "7m",
  },
  gemini: {
    generationConfig: {
      temperature: sampling.temperature,
      topP: sampling.top_p,
      stopSequences: STOP,
      responseMimeType: "application/json",
      responseJsonSchema: SCHEMA,
    },
  },
};

function unknownFields(turns: string): JsonObject {
  return {
    echo_field: { nested: ["at-the-top"] },
    [turns]: [{ echo_field: "in-a-turn" }],
    tools: [{ echo_field: "in-a-tool" }],
  };
}

/** Stand for whatever the providers add next. */
export const UNKNOWN_FIELDS: Partial<Record<Api, JsonObject>> = {
  "openai-chat": unknownFields("messages"),
  "openai-responses": unknownFields("input"),
  "anthropic-messages": unknownFields("messages"),
  "ollama-chat": unknownFields("messages"),
  gemini: unknownFields("contents"),
  "vertex-anthropic": unknownFields("messages"),
  "bedrock-anthropic": unknownFields("messages"),
  "bedrock-converse": unknownFields("messages"),
};

/** `extra` laid over `base`: objects by key, and lists by position. */
export function merged(base: unknown, extra: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(extra)) return base.map((item, index) => merged(item, extra[index]));
  if (!isObject(base) || !isObject(extra)) return extra ?? base;
  return {
    ...base,
    ...Object.fromEntries(Object.entries(extra).map(([key, value]) => [key, merged(base[key], value)])),
  };
}
