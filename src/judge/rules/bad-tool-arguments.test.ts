import { expect, test } from "vitest";
import { call, exchange, tool, user } from "../../../test/support/conversation.ts";
import { badToolArguments } from "./bad-tool-arguments.ts";

const SCHEMA = {
  type: "object",
  properties: { sku: { type: "string" } },
  required: ["sku"],
  additionalProperties: false,
};
const calling = (args, schema = SCHEMA) =>
  exchange([user("Stock?")], { calls: [call("get_stock", args)] }, { tools: [tool("get_stock", "", schema)] });

test.each([
  ["not JSON", calling("{'sku': 'A'}"), ["warning"]],
  ["not an object", calling('"A"'), ["warning"]],
  ["a missing field", calling({}), ["warning"]],
  ["a wrong type", calling({ sku: 7 }), ["warning"]],
  ["a schema that refers to nothing", calling({}, { $ref: "#/nowhere" }), ["warning"]],
  ["good arguments", calling({ sku: "A" }), []],
  ["no arguments for a tool that takes none", calling("", { type: "object" }), []],
  [
    "Gemini's spelling",
    calling({ sku: null }, { type: "OBJECT", properties: { sku: { type: "STRING", nullable: true } } }),
    [],
  ],
  [
    "a pattern, which is never run",
    calling({ sku: `${"a".repeat(64)}!` }, { properties: { sku: { pattern: "^(a+)+$" } } }),
    [],
  ],
])("%s", (_name, given, severities) => {
  expect(badToolArguments.check(given, {}).map(({ severity }) => severity)).toEqual(severities);
});

test("the message quotes nothing that the model wrote", () => {
  const [{ message }] = badToolArguments.check(calling({ sku: "A", hunter2: 1 }), {});
  expect(message).toContain("#/additionalProperties");
  expect(message).not.toContain("hunter2");
});
