import { expect, test } from "vitest";
import { call, exchange, tool, user } from "../../../test/support/conversation.ts";
import { unknownTool } from "./unknown-tool.ts";

const ask = [user("Is the part in stock?")];
const calling = (made, request = {}) => exchange(ask, { calls: [made] }, { tools: [tool("get_stock")], ...request });

test.each([
  ["a made-up name", calling(call("check_stock")), ["warning"]],
  ["markup in the name", calling(call("get_stock<|channel|>")), ["warning"]],
  ["no tools on offer", calling(call("get_stock"), { tools: [] }), ["warning"]],
  ["an offered tool", calling(call("get_stock")), []],
  ["a built-in call", calling({ ...call("shell"), freeForm: true }), []],
  ["a log that omits the tools", calling(call("other"), { tools: undefined }), []],
  ["tools kept by the server", calling(call("other"), { tools: [], hiddenHistory: true }), []],
])("%s", (_name, given, severities) => {
  expect(unknownTool.check(given, {}).map(({ severity }) => severity)).toEqual(severities);
});
