import { expect, test } from "vitest";
import { call, exchange, tool, user } from "../../../test/support/conversation.ts";
import { truncatedReply } from "./truncated-reply.ts";

const ask = [user("Is the part in stock?")];
const tools = [tool("read", "", { type: "object", required: ["path"] })];
const calling = (args, reply = {}) =>
  exchange(ask, { calls: [call("read", args)], finish: "calls", ...reply }, { tools, maxTokens: 100 });

test.each([
  ["arguments cut in a string", calling('{"path": "a.t'), ["error"]],
  ["arguments cut between fields", calling('{"path": "a", "lines": [1,'), ["error"]],
  ["a capped call that was closed early", calling({}, { finish: "length" }), ["error"]],
  ["a cap spent on reasoning", exchange(ask, { reasoning: "First", finish: "length" }), ["error"]],
  ["capped text", exchange(ask, { text: "It is", finish: "length" }), ["warning"]],
  ["a whole call at the cap", calling({ path: "a" }, { outputTokens: 100 }), ["warning"]],
  [
    "a capped call to a tool with a broken schema",
    exchange(ask, { calls: [call("read")], finish: "length" }, { tools: [tool("read", "", { $ref: "#/nowhere" })] }),
    ["warning"],
  ],
  ["a whole call", calling({ path: "{[" }), []],
  ["a stray quote", calling('{"path": "a"b"}'), []],
  ["a free-form call", exchange(ask, { calls: [{ ...call("patch", "{ if ("), freeForm: true }] }), []],
  ["a health check", exchange(ask, { finish: "length" }, { maxTokens: 1 }), []],
])("%s", (_name, given, severities) => {
  expect(truncatedReply.check(given, {}).map(({ severity }) => severity)).toEqual(severities);
});
