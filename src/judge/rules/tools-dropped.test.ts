import { expect, test } from "vitest";
import { call, exchange, round, tool, user } from "../../../test/support/conversation.ts";
import { toolsDropped } from "./tools-dropped.ts";

const ask = [user("Is the part in stock?")];
const tools = [tool("get_stock", "Look up a part", { type: "object", properties: { sku: { type: "string" } } })];
const builtIn = [{ name: "web_search", builtIn: true }];
const forced = { tools, toolChoice: "required" };

test.each([
  ["prose despite a forced call", exchange(ask, "Yes.", forced), ["error"]],
  ["a forced tool of the provider's", exchange(ask, "Yes.", { ...forced, tools: builtIn }), ["warning"]],
  ["a count of the messages alone", exchange(ask, { text: "Yes.", inputTokens: 14 }, { tools }), ["warning"]],
  ["a follow-up without tools", exchange([ask, round("get_stock", {}, "7")], "Seven."), ["warning"]],
  ["a forced call", exchange(ask, { calls: [call("get_stock")] }, forced), []],
  ["a refused call", exchange(ask, { refusal: "No." }, forced), []],
  ["a call capped before it began", exchange(ask, { finish: "length" }, forced), []],
  ["a count with room for the schemas", exchange(ask, { text: "Yes.", inputTokens: 45 }, { tools }), []],
  ["a count of zero", exchange(ask, { text: "Yes.", inputTokens: 0 }, { tools }), []],
  ["tools that are turned off", exchange(ask, { text: "Yes.", inputTokens: 14 }, { tools, toolChoice: "none" }), []],
  ["a log that omits the tools", exchange([ask, round("get_stock", {}, "7")], "Seven.", { tools: undefined }), []],
])("%s", (_name, given, severities) => {
  expect(toolsDropped.check(given, {}).map(({ severity }) => severity)).toEqual(severities);
});
