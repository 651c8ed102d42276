import { expect, test } from "vitest";
import { call, exchange, round, system, tool, user } from "../../../test/support/conversation.ts";
import { LEAKS, ORDINARY, WHOLE_LEAKS } from "../../../test/support/markup.ts";
import { toolMarkupLeak } from "./tool-markup-leak.ts";

const ask = user("Is the part in stock?");
const LEAK = LEAKS.Qwen3.join("");
const JSON_LEAK = WHOLE_LEAKS["bare JSON"].join("");
const check = (reply, turns = [ask], request = {}) =>
  toolMarkupLeak.check(exchange(turns, reply, { tools: [tool("get_stock")], ...request }), {});
const severities = (...args) => check(...args).map(({ severity }) => severity);

test.each(Object.entries(LEAKS))("%s is an error, alone or after prose", (_family, [opener, rest]) => {
  expect(severities(opener + rest)).toEqual(["error"]);
  expect(severities(`Let me look.\n${opener}${rest}`)).toEqual(["error"]);
});

test.each(Object.entries(WHOLE_LEAKS))("%s as the whole answer is an error", (_form, parts) => {
  expect(severities(parts.join(""))).toEqual(["error"]);
});

test.each(ORDINARY)("stays quiet on %j", (text) => {
  expect(check(text)).toEqual([]);
});

test("the evidence points into the reply", () => {
  const text = `<think>Hm.</think>One moment. ${LEAK}`;
  const [{ evidence }] = check(text);
  expect(evidence).toEqual([{ text: LEAK, start: text.indexOf(LEAK), end: text.length }]);
});

test.each([
  ["a made-up tool", [LEAK.replace("get_stock", "other")], ["error"]],
  ["an opener and nothing more", ["<tool_call>"], ["error"]],
  ["a call in the reasoning and no answer", [{ reasoning: LEAK }], ["error"]],
  ["a follow-up that lost its tools", [LEAK, [ask, round("get_stock", {}, "7")], { tools: [] }], ["error"]],
  ["no tool in sight", [LEAK, [ask], { tools: [] }], ["warning"]],
  ["an example in a fence", [`It looks like this:\n\`\`\`\n${LEAK}\n\`\`\``], ["warning"]],
  ["markup that the prompt teaches", [LEAK, [system("Wrap calls in <tool_call> tags."), ask]], ["warning"]],
  ["JSON that the prompt teaches", [JSON_LEAK, [system('Act with {"name": …, "arguments": …}'), ask]], ["warning"]],
  ["a quote from a file", ['It has <invoke name="pay">', [ask, round("cat", {}, '<invoke name="pay">')]], ["warning"]],
  ["taught markup with no tools", [LEAK, [system("Wrap calls in <tool_call> tags."), ask], { tools: [] }], []],
  ["a plan in the reasoning", [{ reasoning: LEAK, text: "Seven." }], []],
  ["JSON that was asked for", [JSON_LEAK, [ask], { wantsJson: true }], []],
  ["JSON beside the real call", [{ text: JSON_LEAK, calls: [call("get_stock")] }], []],
  ["a tool's definition", ['{"name": "get_stock", "parameters": {"type": "object", "properties": {}}}'], []],
])("%s", (_name, args, expected) => {
  expect(severities(...args)).toEqual(expected);
});
