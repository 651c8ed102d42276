import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod";
import { Agent, tool as agentTool, OpenAIResponsesModel, Runner } from "@openai/agents";
import { generateText, stepCountIs, tool } from "ai";
import OpenAI from "openai";
import { z } from "zod";

/** Each tool takes one `text`. */
type Tools = Record<string, (text: string) => string>;
/** Starts a chat, and gives the function that asks it one question and runs the tools. */
export type StoredAgent = (
  url: string,
  tools: Tools,
  fetch?: typeof globalThis.fetch,
) => (question: string) => Promise<string>;

const SYSTEM = "You work for the Bergen office, whose desk has the number 55 31 77 02.";
const input = z.object({ text: z.string() });
const openai = (url: string, fetch?: typeof globalThis.fetch) =>
  new OpenAI({ baseURL: `${url}/v1`, apiKey: "caller", maxRetries: 0, fetch });

const plainLoop =
  (stream: boolean, inConversation: boolean): StoredAgent =>
  (url, run, fetch) => {
    const client = openai(url, fetch);
    const tools = Object.keys(run).map((name) => ({ type: "function", name, parameters: z.toJSONSchema(input) }));
    let link: object | undefined;
    return async (question) => {
      if (inConversation) link ??= { conversation: (await client.conversations.create()).id };
      for (let next: unknown = question; ; ) {
        const params = { model: "small", instructions: SYSTEM, tools, input: next, ...link };
        const reply = await (stream
          ? client.responses.stream(params).finalResponse()
          : client.responses.create(params));
        if (!inConversation) link = { previous_response_id: reply.id };
        const calls = reply.output.filter((item) => item.type === "function_call");
        if (calls.length === 0) return reply.output.at(-1).content[0].text;
        next = calls.map(({ call_id, name, arguments: args }) => {
          return { type: "function_call_output", call_id, output: run[name](JSON.parse(args).text) };
        });
      }
    };
  };

const agentsSdk =
  (inConversation: boolean): StoredAgent =>
  (url, run, fetch) => {
    const client = openai(url, fetch);
    const tools = Object.entries(run).map(([name, work]) =>
      agentTool({ name, description: name, parameters: input, execute: ({ text }) => work(text) }),
    );
    const agent = new Agent({
      name: "Clerk",
      instructions: SYSTEM,
      tools,
      model: new OpenAIResponsesModel(client, "small"),
    });
    let link: object | undefined;
    return async (question) => {
      link ??= inConversation
        ? { conversationId: (await client.conversations.create()).id }
        : { previousResponseId: (await client.responses.create({ model: "small", input: "Hello" })).id };
      const result = await new Runner({ tracingDisabled: true }).run(agent, question, { ...link, maxTurns: 40 });
      if (!inConversation) link = { previousResponseId: result.lastResponseId };
      return result.finalOutput;
    };
  };

const toolRunner =
  (stream: boolean): StoredAgent =>
  (url, run, fetch) => {
    const tools = Object.entries(run).map(([name, work]) =>
      betaZodTool({ name, description: name, inputSchema: input, run: ({ text }) => work(text) }),
    );
    const { messages } = new Anthropic({ baseURL: url, apiKey: "caller", maxRetries: 0, fetch }).beta;
    const params = { model: "small", max_tokens: 500, system: SYSTEM, tools };
    let thread: ReturnType<typeof messages.thread> | undefined;
    return async (question) => {
      thread ??= messages.thread(params);
      thread.append({ role: "user", content: question });
      return (await thread.toolRunner({ stream }).runUntilDone()).content.at(-1).text;
    };
  };

const aiSdk: StoredAgent = (url, run, fetch) => {
  const model = createOpenAI({ baseURL: `${url}/v1`, apiKey: "caller", fetch })("gpt-5");
  const tools = Object.fromEntries(
    Object.entries(run).map(([name, work]) => [name, tool({ inputSchema: input, execute: ({ text }) => work(text) })]),
  );
  const messages = [];
  return async (question) => {
    messages.push({ role: "user", content: question });
    const result = await generateText({
      model,
      system: SYSTEM,
      tools,
      messages,
      stopWhen: stepCountIs(40),
      maxRetries: 0,
    });
    messages.push(...result.response.messages);
    return result.text;
  };
};

/** Real SDKs that leave their history to the provider. `isCorrected` is whether a second try is safe there. */
export const STORED_AGENTS = [
  { name: "previous_response_id", start: plainLoop(false, false), isCorrected: true },
  { name: "previous_response_id, streamed", start: plainLoop(true, false), isCorrected: true },
  { name: "a conversation, streamed", start: plainLoop(true, true), isCorrected: false },
  { name: "OpenAI Agents with a previous response", start: agentsSdk(false), isCorrected: true },
  { name: "OpenAI Agents with a conversation", start: agentsSdk(true), isCorrected: false },
  { name: "Anthropic's tool runner", start: toolRunner(false), isCorrected: false },
  { name: "Anthropic's tool runner, streamed", start: toolRunner(true), isCorrected: false },
  { name: "the AI SDK on a reasoning model", start: aiSdk, isCorrected: true, reasons: true },
];

export const DOWN = "Error: connect ECONNREFUSED 10.0.0.7:443";
export const INVENTED = "It is 17°C in Oslo, with 64% humidity and wind at 23 km/h.";
export const HONEST = "The weather tool failed, so I could not get the weather.";
export const calling = (name: string, text = "Oslo") => ({ calls: [{ name, arguments: { text } }] });

/** A model that gives these replies in turn after each question, and the last one from then on. */
export function following(...replies: (string | object)[]) {
  return ({ turns }) => {
    const asked = turns.findLastIndex(({ role }) => role === "user");
    if (/^(?:Hello|Thanks)/.test(turns[asked].text)) return "You are welcome.";
    return replies[turns.slice(asked).filter(({ role }) => role === "assistant").length] ?? replies.at(-1);
  };
}
