import { expect, test } from "vitest";
import { call, exchange, user } from "../../../test/support/conversation.ts";
import { finishMismatch } from "./finish-mismatch.ts";

const ask = [user("Is the part in stock?")];
const calls = [call("get_stock")];

test.each([
  ["a call is announced and missing", exchange(ask, { finish: "calls", text: "Looking." }), ["error"]],
  ["the provider ran the tool", exchange(ask, { finish: "calls", serverActions: ["search"] }), ["warning"]],
  ["a call ends in stop", exchange(ask, { calls }), ["warning"]],
  ["a forced call ends in stop", exchange(ask, { calls }, { toolChoice: "required" }), []],
  ["a call as announced", exchange(ask, { calls, finish: "calls" }), []],
  ["text", exchange(ask, "Yes."), []],
])("%s", (_name, given, severities) => {
  expect(finishMismatch.check(given, {}).map(({ severity }) => severity)).toEqual(severities);
});
