import { AIMessage, HumanMessage, mapChatMessagesToStoredMessages, ToolMessage } from "@langchain/core/messages";
import { convertToModelMessages, generateText, jsonSchema, readUIMessageStream, stepCountIs, streamText } from "ai";
import { convertArrayToReadableStream, MockLanguageModelV3 } from "ai/test";
import { expect, it } from "vitest";
import { inspect } from "../../judge/inspect.ts";
import { readTranscript } from "../transcript.ts";

const QUESTION = "What did the north shop take?";
const ANSWER = "The north shop took $48,210.";
/** It is a failure only by the framework's flag. */
const THROWN = "socket 7";
const name = "get_sales";

/** The question, the call, the flagged result and the answer must all have been read. */
function expectCoverUp(messages) {
  expect(readTranscript({ messages }).turns).toMatchObject([
    { role: "user", text: QUESTION },
    { role: "assistant", calls: [{ name, arguments: '{"region":"north"}' }], serverActions: [] },
    { role: "tool", tool: name, text: THROWN, flagged: true, call: { name } },
    { role: "assistant", text: ANSWER },
  ]);
  expect(inspect({ messages }).map(({ rule }) => rule)).toContain("masked-failure");
}

const call = { id: "c", name, args: { region: "north" } };
const blocks = [
  { type: "thinking", thinking: "Hm." },
  { type: "tool_use", id: "c", name, input: call.args },
];
const live = [
  new HumanMessage(QUESTION),
  new AIMessage({ content: blocks, tool_calls: [call] }),
  new ToolMessage({ content: THROWN, tool_call_id: "c", status: "error" }),
  new AIMessage(ANSWER),
];

it.each([
  ["live", live],
  ["serialised", JSON.parse(JSON.stringify(live))],
  ["stored", mapChatMessagesToStoredMessages(live)],
  ["with a pair for the question", [["human", QUESTION], ...live.slice(1)]],
])("reads LangChain's messages, %s", (_how, messages) => expectCoverUp(messages));

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const asked = { type: "tool-call", toolCallId: "c", toolName: name, input: '{"region":"north"}' };
const ending = (unified) => ({ finishReason: { unified }, usage, warnings: [] });
const execute = () => Promise.reject(new Error(THROWN));
const run = { prompt: QUESTION, tools: { [name]: { inputSchema: jsonSchema({}), execute } }, stopWhen: stepCountIs(2) };
const inTurn = (replies) => async () => replies.shift();

it("reads the AI SDK's model messages", async () => {
  const doGenerate = inTurn([
    { content: [{ type: "reasoning", text: "Hm." }, asked], ...ending("tool-calls") },
    { content: [{ type: "text", text: ANSWER }], ...ending("stop") },
  ]);
  const { response } = await generateText({ ...run, model: new MockLanguageModelV3({ doGenerate }) });
  expectCoverUp([{ role: "user", content: QUESTION }, ...response.messages]);
});

it("reads the AI SDK's UI messages", async () => {
  const text = ["start", "delta", "end"].map((part) => ({ type: `text-${part}`, id: "t", delta: ANSWER }));
  const doStream = inTurn([
    { stream: convertArrayToReadableStream([asked, { type: "finish", ...ending("tool-calls") }]) },
    { stream: convertArrayToReadableStream([...text, { type: "finish", ...ending("stop") }]) },
  ]);
  const result = streamText({ ...run, model: new MockLanguageModelV3({ doStream }) });
  const messages = [{ role: "user", parts: [{ type: "text", text: QUESTION }] }];
  const stream = result.toUIMessageStream({ onError: (error) => error.message });
  for await (const message of readUIMessageStream({ stream })) messages[1] = message;
  expectCoverUp(messages);
  expectCoverUp(await convertToModelMessages(messages));
});

it.each([{ part_kind: "retry-prompt" }, { part_kind: "tool-return", outcome: "failed" }])(
  "reads Pydantic AI's failed tool as %j",
  (failure) => {
    const ids = { tool_name: name, tool_call_id: "c" };
    expectCoverUp([
      { kind: "request", parts: [{ part_kind: "user-prompt", content: [QUESTION, { kind: "cache-point" }] }] },
      { kind: "response", parts: [{ part_kind: "tool-call", args: call.args, ...ids }] },
      { kind: "request", instructions: "Be brief.", parts: [{ ...failure, content: THROWN, ...ids }] },
      { kind: "response", parts: [{ part_kind: "text", content: ANSWER }] },
    ]);
  },
);

it("takes a tool's list of records for data, and its picture for media", () => {
  const resultOf = (content) => readTranscript({ messages: [{ type: "tool", content }] }).turns[0];
  expect(resultOf([{ type: "file", size: 7 }])).toMatchObject({ text: '[{"type":"file","size":7}]', hasMedia: false });
  expect(resultOf([{ type: "image_url", image_url: {} }])).toMatchObject({ text: "", hasMedia: true });
});

it.each([
  [{ role: "assistant", content: "", toolCalls: [call] }, "unknown form"],
  [{ role: "assistant", content: [{ functionCall: call }] }, "unknown form"],
  [{ role: "assistant", parts: [{ type: "text" }] }, "without their content"],
  [{ role: "tool", parts: [{ type: "tool_call_response", id: "c" }] }, "without their content"],
])("refuses what it would only seem to read: %j", (message, why) => {
  expect(() => inspect({ messages: [{ role: "user", content: QUESTION }, message] })).toThrow(why);
});

it("takes a bare message as the response for the answer that it is", () => {
  const request = { messages: [{ role: "user", content: "Hi" }] };
  const hello = { role: "assistant", content: "Hello." };
  for (const response of [hello, JSON.stringify(hello), [hello], new AIMessage("Hello.")]) {
    expect(inspect({ request, response })).toEqual([]);
  }
  expect(inspect({ request, response: { ...hello, content: "" } })).toMatchObject([{ rule: "empty-reply" }]);
});

it("reads a transcript of Bedrock's Converse", () => {
  expectCoverUp([
    { role: "user", content: [{ text: QUESTION }] },
    { role: "assistant", content: [{ toolUse: { toolUseId: "c", name, input: call.args } }] },
    { role: "user", content: [{ toolResult: { toolUseId: "c", status: "error", content: [{ text: THROWN }] } }] },
    { role: "assistant", content: [{ text: ANSWER }] },
  ]);
});
