import { expect, test } from "vitest";
import { exchange, user } from "../../../test/support/conversation.ts";
import { brokenStream } from "./broken-stream.ts";

const whole = { terminated: true, callOpen: false, unreadableFrames: 0, strayFragments: 0, unindexedCalls: 0 };
const streamed = (state, reply = {}) =>
  exchange([user("Hi")], { text: "Hello", stream: { ...whole, ...state }, ...reply });

test.each([
  ["neither finish reason nor closing event", streamed({ terminated: false }, { finish: undefined }), ["error"]],
  ["a lost event", streamed({ unreadableFrames: 1 }), ["error"]],
  ["arguments that belong to no call", streamed({ strayFragments: 1 }), ["error"]],
  ["a whole call without its index", streamed({ unindexedCalls: 1 }), ["warning"]],
  ["only a finish reason", streamed({ terminated: false }), []],
  ["only a closing event", streamed({}, { finish: undefined }), []],
  ["an error event, which is the cause", streamed({ terminated: false }, { finish: undefined, error: "busy" }), []],
  ["no stream", exchange([user("Hi")], { text: "Hello", finish: undefined }), []],
])("%s", (_name, given, severities) => {
  expect(brokenStream.check(given, {}).map(({ severity }) => severity)).toEqual(severities);
});
