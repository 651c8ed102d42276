import fc from "fast-check";
import { expect, test } from "vitest";
import { DIALECTS } from "./dialects.ts";
import { sseFrame } from "./frames.ts";
import { readStreamedReply, readWholeReply } from "./read-reply.ts";

const streamed = (api, ...events) =>
  readStreamedReply(
    DIALECTS[api],
    "sse",
    events.map((event) => Buffer.from(typeof event === "string" ? event : sseFrame(event))),
  );
const delta = (fields, finish_reason = null) => ({ choices: [{ delta: fields, finish_reason }] });
const fragment = (fields, name, args) => delta({ tool_calls: [{ ...fields, function: { name, arguments: args } }] });
const item = (id, args) => ({ type: "function_call", call_id: id, name: "look", arguments: args });
const message = { type: "message", content: [{ text: "Hi" }] };
const completed = (...output) => ({ type: "response.completed", response: { status: "completed", output } });

test("what clients skip does not break a Chat stream", () => {
  const reply = streamed(
    "openai-chat",
    delta({ content: "Hi", tool_calls: [{}] }, "null"),
    "data: null\n\n",
    "data: [DONE]\n\n",
    "data: {cost\n\n",
  );
  expect(reply).toMatchObject({ text: "Hi", calls: [], stream: { terminated: true, unreadableFrames: 0 } });
  expect(reply.finish).toBeUndefined();
});

test("Chat calls that share an index, or have none, are told apart by id", () => {
  for (const index of [0, undefined]) {
    const reply = streamed(
      "openai-chat",
      fragment({ index, id: "a" }, "look", "{"),
      fragment({ index, id: "a" }, "", "}"),
      fragment({ index, id: "b" }, "look", "{}"),
    );
    expect(reply).toMatchObject({
      calls: [
        { id: "a", arguments: "{}" },
        { id: "b", arguments: "{}" },
      ],
      stream: { strayFragments: 0 },
    });
  }
});

test("the first Chat choice is read whatever its index, and a repeated call once", () => {
  const made = { name: "look", arguments: "{}" };
  const choices = [{ index: 1, message: { tool_calls: [{ function: made }], function_call: made } }];
  expect(readWholeReply(DIALECTS["openai-chat"], { choices }).calls).toMatchObject([made]);
});

test("Responses items with no index, all closed at the end, keep their content", () => {
  const opened = (id) => [
    { type: "response.output_item.added", item: item(id, "") },
    { type: "response.function_call_arguments.delta", delta: `{"${id}":1}` },
  ];
  const items = [message, item("a", '{"a":1}'), item("b", "")];
  const closed = items.map((each) => ({ type: "response.output_item.done", item: each }));
  const text = { type: "response.output_text.delta", delta: "Hi" };
  expect(
    streamed("openai-responses", text, ...opened("a"), ...opened("b"), ...closed, completed(...items)),
  ).toMatchObject({
    text: "Hi",
    calls: [
      { name: "look", arguments: '{"a":1}' },
      { name: "look", arguments: '{"b":1}' },
    ],
  });
});

test("a Responses call that only the closing event holds is read", () => {
  const reply = streamed(
    "openai-responses",
    { type: "response.output_text.delta", delta: "Hi" },
    completed(message, item("a", "{}")),
  );
  expect(reply).toMatchObject({ text: "Hi", calls: [{ id: "a" }], finish: "calls" });
});

test("Gemini's reply is read in snake case, and with empty fields beside a call", () => {
  const candidate = {
    content: { parts: [{ text: "", function_call: { name: "look" } }] },
    grounding_metadata: {},
    finish_reason: "STOP",
  };
  expect(
    readWholeReply(DIALECTS.gemini, { candidates: [candidate], usage_metadata: { prompt_token_count: 9 } }),
  ).toMatchObject({ calls: [{ name: "look" }], serverActions: [], finish: "calls", inputTokens: 9 });
});

test("Gemini's unexpected call is a failure only when it is withheld", () => {
  const finish = (parts) =>
    readWholeReply(DIALECTS.gemini, { candidates: [{ content: { parts }, finishReason: "UNEXPECTED_TOOL_CALL" }] })
      .finish;
  expect([finish([]), finish([{ functionCall: { name: "look" } }])]).toEqual(["failed", "calls"]);
});

test.each(["<html>Bad gateway</html>", "upstream gone", '{"detail":"Not found"}', '{"object":"error","message":"No"}'])(
  "%s is an error",
  (body) => {
    expect(readWholeReply(DIALECTS["openai-chat"], body).error).toBeTruthy();
  },
);

test("no reader throws on an odd shape", () => {
  const keys =
    "messages input contents parts content role type tools tool_calls function choices delta message output item response candidates usage error text name toString".split(
      " ",
    );
  const word = fc.constantFrom(
    null,
    0,
    true,
    "",
    "assistant",
    "tool",
    "model",
    "message",
    "tool_use",
    "function_call",
    "response.completed",
  );
  const { object } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, word, fc.array(tie("object"), { maxLength: 2 }), tie("object")),
    object: fc.dictionary(fc.constantFrom(...keys), tie("value"), { maxKeys: 6 }),
  }));
  const property = fc.property(object, fc.constantFrom(...Object.values(DIALECTS)), (body, dialect) => {
    dialect.readRequest(body, "");
    expect(readWholeReply(dialect, body).text + streamed(dialect.api, body).text).toBeTypeOf("string");
  });
  fc.assert(property, { numRuns: 300 });
});
