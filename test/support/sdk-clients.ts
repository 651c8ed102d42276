import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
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

export const anthropic: Client = async ({ url, stream, forced }, seen) => {
  const client = new Anthropic({ baseURL: url, apiKey: "k" });
  const tools = [{ name, input_schema: parameters }];
  const request = { model: "small", max_tokens: 500, messages, tools, tool_choice: { type: forced ? "any" : "auto" } };
  let json = "";
  if (!stream) {
    for (const block of (await client.messages.create(request)).content) {
      if (block.type === "text") seen.text += block.text;
      else seen.calls.push(block.input);
    }
    return;
  }
  for await (const { delta } of await client.messages.create({ ...request, stream })) {
    seen.text += delta?.text ?? "";
    json += delta?.partial_json ?? "";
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
  ["Gemini", "gemini", gemini],
  ["ollama", "ollama-chat", ollama],
  ["AI SDK Chat", "openai-chat", aiSdk((options) => createOpenAI(options).chat("small"))],
  ["AI SDK Responses", "openai-responses", aiSdk((options) => createOpenAI(options).responses("small"))],
  ["AI SDK Anthropic", "anthropic-messages", aiSdk((options) => createAnthropic(options)("small"))],
];
