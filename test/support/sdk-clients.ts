import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { AnthropicVertex } from "@anthropic-ai/vertex-sdk";
import {
  BedrockRuntimeClient,
  ConverseCommand,
  ConverseStreamCommand,
  InvokeModelCommand,
  InvokeModelWithResponseStreamCommand,
} from "@aws-sdk/client-bedrock-runtime";
import { FunctionCallingConfigMode, GoogleGenAI } from "@google/genai";
import { generateText, jsonSchema, type LanguageModel, streamText } from "ai";
import { Ollama } from "ollama";
import OpenAI from "openai";
import type { Api } from "../../src/wire/dialects.ts";
import type { Job, Outcome } from "./sdk-trials.ts";
import { QUESTION, WEATHER } from "./traffic.ts";

type Client = (job: Job, seen: Outcome) => Promise<void>;

const { name, description, parameters } = WEATHER;
const messages = [{ role: "user" as const, content: QUESTION }];
const chatTools = [{ type: "function" as const, function: { name, description, parameters } }];

export const openaiChat: Client = async ({ url, stream, forced }, seen) => {
  const { completions } = new OpenAI({ baseURL: `${url}/v1`, apiKey: "k" }).chat;
  const request = { model: "small", messages, tools: chatTools, tool_choice: forced ? "required" : "auto" };
  let json = "";
  for await (const { choices } of stream
    ? await completions.create({ ...request, stream })
    : [await completions.create(request)]) {
    const part = choices[0]?.delta ?? choices[0]?.message;
    seen.text += part?.content ?? "";
    json += part?.tool_calls?.[0].function.arguments ?? "";
  }
  if (json) seen.calls.push(JSON.parse(json));
};

const openaiResponses: Client = async ({ url, stream, forced }, seen) => {
  const { responses } = new OpenAI({ baseURL: `${url}/v1`, apiKey: "k" });
  const tools = [{ type: "function", name, parameters }];
  const request = { model: "small", input: QUESTION, tools, tool_choice: forced ? "required" : "auto" };
  const take = (item) => item.type === "function_call" && seen.calls.push(JSON.parse(item.arguments));
  if (!stream) {
    const response = await responses.create(request);
    seen.text = response.output_text;
    for (const item of response.output) take(item);
    return;
  }
  for await (const event of await responses.create({ ...request, stream })) {
    if (event.type === "response.output_text.delta") seen.text += event.delta;
    if (event.type === "response.output_item.done") take(event.item);
  }
};

const claude =
  (createAt: (url: string) => (request) => Promise): Client =>
  async ({ url, stream, forced }, seen) => {
    const create = createAt(url);
    const tools = [{ name, input_schema: parameters }];
    const request = {
      model: "small",
      max_tokens: 500,
      messages,
      tools,
      tool_choice: { type: forced ? "any" : "auto" },
    };
    let json = "";
    if (!stream) {
      for (const block of (await create(request)).content) {
        if (block.type === "text") seen.text += block.text;
        else seen.calls.push(block.input);
      }
      return;
    }
    for await (const { delta } of await create({ ...request, stream })) {
      seen.text += delta?.text ?? "";
      json += delta?.partial_json ?? "";
    }
    if (json) seen.calls.push(JSON.parse(json));
  };

export const anthropic = claude(
  (url) => (request) => new Anthropic({ baseURL: url, apiKey: "k" }).messages.create(request),
);

const vertex = claude((url) => (request) => {
  const authClient = { getRequestHeaders: async () => new Headers({ authorization: "Bearer k" }) };
  return new AnthropicVertex({ baseURL: `${url}/v1`, region: "global", projectId: "p", authClient }).messages.create(
    request,
  );
});

/** With a Bedrock API key. */
function aws(endpoint: string) {
  const key = { token: { token: "k" }, authSchemePreference: ["httpBearerAuth"] };
  return new BedrockRuntimeClient({
    endpoint,
    region: "eu-west-1",
    credentials: { accessKeyId: "k", secretAccessKey: "k" },
    ...key,
  });
}

const invoke = claude((url) => async ({ model, stream, ...rest }) => {
  const request = { modelId: model, body: JSON.stringify({ anthropic_version: "bedrock-2023-05-31", ...rest }) };
  const read = (bytes: Uint8Array) => JSON.parse(Buffer.from(bytes).toString());
  if (!stream) return read((await aws(url).send(new InvokeModelCommand(request))).body);
  const { body } = await aws(url).send(new InvokeModelWithResponseStreamCommand(request));
  return (async function* () {
    for await (const { chunk } of body) yield read(chunk.bytes);
  })();
});

export const converse: Client = async ({ url, stream, forced }, seen) => {
  const request = {
    modelId: "small",
    messages: [{ role: "user", content: [{ text: QUESTION }] }],
    toolConfig: {
      tools: [{ toolSpec: { name, inputSchema: { json: parameters } } }],
      toolChoice: { [forced ? "any" : "auto"]: {} },
    },
  };
  if (!stream) {
    for (const { text = "", toolUse } of (await aws(url).send(new ConverseCommand(request))).output.message.content) {
      seen.text += text;
      if (toolUse) seen.calls.push(toolUse.input);
    }
    return;
  }
  let json = "";
  for await (const { contentBlockDelta } of (await aws(url).send(new ConverseStreamCommand(request))).stream) {
    seen.text += contentBlockDelta?.delta.text ?? "";
    json += contentBlockDelta?.delta.toolUse?.input ?? "";
  }
  if (json) seen.calls.push(JSON.parse(json));
};

const gemini: Client = async ({ url, stream, forced }, seen) => {
  const { models } = new GoogleGenAI({ apiKey: "k", vertexai: false, httpOptions: { baseUrl: url } });
  const config = {
    tools: [{ functionDeclarations: [{ name, parametersJsonSchema: parameters }] }],
    toolConfig: { functionCallingConfig: { mode: FunctionCallingConfigMode[forced ? "ANY" : "AUTO"] } },
  };
  const request = { model: "small", contents: QUESTION, config };
  for await (const each of stream
    ? await models.generateContentStream(request)
    : [await models.generateContent(request)]) {
    for (const part of each.candidates?.[0]?.content?.parts ?? []) {
      seen.text += part.text ?? "";
      if (part.functionCall) seen.calls.push(part.functionCall.args);
    }
  }
};

const ollama: Client = async ({ url, stream }, seen) => {
  const response = await new Ollama({ host: url }).chat({ model: "small", messages, tools: chatTools, stream });
  for await (const { message } of stream ? response : [response]) {
    seen.text += message.content;
    seen.calls.push(...(message.tool_calls ?? []).map((call) => call.function.arguments));
  }
};

/** Read as most programs read it: through `textStream`, which passes over error events. */
const aiSdk =
  (modelAt: (options: { baseURL: string; apiKey: string }) => LanguageModel): Client =>
  async ({ url, stream, forced }, seen) => {
    const request = {
      model: modelAt({ baseURL: `${url}/v1`, apiKey: "k" }),
      prompt: QUESTION,
      tools: { [name]: { inputSchema: jsonSchema(parameters) } },
      toolChoice: forced ? "required" : "auto",
      maxOutputTokens: 500,
      maxRetries: 0,
    };
    if (!stream) {
      const { text, toolCalls } = await generateText(request);
      Object.assign(seen, { text, calls: toolCalls.map((call) => call.input) });
      return;
    }
    const reported = [];
    const result = streamText({ ...request, onError: ({ error }) => void reported.push(error) });
    try {
      for await (const text of result.textStream) seen.text += text;
      seen.calls = (await result.toolCalls).map((call) => call.input);
    } catch (error) {
      throw new Error(JSON.stringify([String(error), ...reported.map((each) => each.message ?? each)]));
    }
  };

export const CLIENTS: [string, Api, Client][] = [
  ["openai Chat", "openai-chat", openaiChat],
  ["openai Responses", "openai-responses", openaiResponses],
  ["Anthropic", "anthropic-messages", anthropic],
  ["Vertex", "vertex-anthropic", vertex],
  ["AWS Converse", "bedrock-converse", converse],
  ["AWS InvokeModel", "bedrock-anthropic", invoke],
  ["Gemini", "gemini", gemini],
  ["ollama", "ollama-chat", ollama],
  ["AI SDK Chat", "openai-chat", aiSdk((options) => createOpenAI(options).chat("small"))],
  ["AI SDK Responses", "openai-responses", aiSdk((options) => createOpenAI(options).responses("small"))],
  ["AI SDK Anthropic", "anthropic-messages", aiSdk((options) => createAnthropic(options)("small"))],
];
