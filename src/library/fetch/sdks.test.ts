import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { generateText, jsonSchema, stepCountIs, streamText } from "ai";
import OpenAI from "openai";
import { describe, expect, it } from "vitest";
import { model } from "../../../test/support/gateway.ts";
import { callThenSay, SALES_TOOL } from "../../../test/support/library.ts";
import { guardedFetch } from "./guarded-fetch.ts";

const ANSWER = "It is mild in Oslo today.";
const messages = [{ role: "user" as const, content: "What is the weather in Oslo?" }];

const openai = (url, fetch) => new OpenAI({ baseURL: `${url}/v1`, apiKey: "key", fetch });
const anthropic = (url, fetch) => new Anthropic({ baseURL: url, apiKey: "key", fetch });
const aiOpenai = (url, fetch) => createOpenAI({ baseURL: `${url}/v1`, apiKey: "key", fetch }).chat("small");
const aiAnthropic = (url, fetch) => createAnthropic({ baseURL: `${url}/v1`, apiKey: "key", fetch })("claude-haiku-4-5");

async function aiStream(options) {
  let text = "";
  for await (const part of streamText({ ...options, onError() {} }).fullStream) {
    if (part.type === "error") throw new Error(part.error.message);
    if (part.type === "text-delta") text += part.text;
  }
  return text;
}

const chat = { model: "small", messages };
const capped = { ...chat, max_tokens: 100 };
const input = { model: "small", input: messages };
const CLIENTS: Record<string, (url: string, send: typeof fetch) => Promise<string>> = {
  "openai chat": async (...to) => (await openai(...to).chat.completions.create(chat)).choices[0].message.content,
  "openai chat, streamed": (...to) =>
    openai(...to)
      .chat.completions.stream(chat)
      .finalContent(),
  "openai responses": async (...to) => (await openai(...to).responses.create(input)).output_text,
  "openai responses, streamed": async (...to) =>
    (
      await openai(...to)
        .responses.stream(input)
        .finalResponse()
    ).output[0].content[0].text,
  Anthropic: async (...to) => (await anthropic(...to).messages.create(capped)).content[0].text,
  "Anthropic, streamed": (...to) =>
    anthropic(...to)
      .messages.stream(capped)
      .finalText(),
  "AI SDK": async (...to) => (await generateText({ model: aiOpenai(...to), messages, maxRetries: 0 })).text,
  "AI SDK, streamed": (...to) => aiStream({ model: aiOpenai(...to), messages, maxRetries: 0 }),
  "AI SDK for Anthropic, streamed": (...to) => aiStream({ model: aiAnthropic(...to), messages, maxRetries: 0 }),
};

describe.each(Object.entries(CLIENTS))("guardedFetch in %s", (_name, ask) => {
  it("delivers a healthy answer", async () => {
    const upstream = await model(() => ANSWER);
    expect(await ask(upstream.url, guardedFetch({ dateLine: true }))).toBe(ANSWER);
    expect(upstream.calls).toHaveLength(1);
    expect(upstream.calls[0].request.turns[0].text).toContain("Today is");
    expect(JSON.stringify(upstream.calls[0].headers)).toMatch(/"(?:Bearer )?key"/);
  });

  it("raises on an empty reply, and does not retry", async () => {
    const upstream = await model(() => "");
    await expect(ask(upstream.url, guardedFetch())).rejects.toThrow("failloud: empty-reply");
    expect(upstream.calls).toHaveLength(1);
  });

  it("raises on a fault that shows only at the end", async () => {
    const upstream = await model(() => ({ text: `${ANSWER} And tomorrow it`, finish: "length" }));
    const send = guardedFetch({ rules: { "truncated-reply": "error" } });
    await expect(ask(upstream.url, send)).rejects.toThrow("failloud: truncated-reply");
  });

  it("falls back unnoticed", async () => {
    const [primary, fallback] = [await model(() => ""), await model(() => ANSWER)];
    expect(await ask(primary.url, guardedFetch({ fallbacks: [fallback.url] }))).toBe(ANSWER);
  });
});

it("stops a cover-up in the AI SDK's own tool loop", async () => {
  const upstream = await model(callThenSay("Sales in May were $48,200, up 12% on April."));
  const get_sales = { inputSchema: jsonSchema(SALES_TOOL.parameters), execute: () => "Error: 503 Service Unavailable" };
  const options = { tools: { get_sales }, prompt: "How were sales in May?", stopWhen: stepCountIs(3), maxRetries: 0 };
  await expect(aiStream({ ...options, model: aiOpenai(upstream.url, guardedFetch()) })).rejects.toThrow(
    "masked-failure",
  );
  expect(upstream.calls[1].request.turns.at(-1).text).toMatch(/^\[failloud\] This tool call failed/);
});
