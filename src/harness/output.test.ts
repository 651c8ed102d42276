import { expect, it } from "vitest";
import { linesOf } from "./output.ts";

it.each([
  ["a whole document", '{"answer":"Mild.","ok":true}', ["Mild.", '"ok": true']],
  ["events", 'event: token\ndata: {"text":"It is"}\n\nid: 2\ndata: {"text":" mild."}\n\ndata: [DONE]', ["It is mild."]],
  ["an error event", "event: error\ndata: No route.", ['"error": true', "No route."]],
  ["two streams", '{"a":{"text":"One "}}\n{"b":{"text":"Other"}}\n{"a":{"text":"text"}}', ["Other", "One text"]],
  ["JSON among plain lines", 'first\n{"text":"second"}\nid: third', ["first", "second", "id: third"]],
  ["a log record", '{"level":30,"msg":"up"}', ['[log] {"level":30,"msg":"up"}']],
])("reads %s", (_, output, lines) => {
  expect(linesOf(output)).toEqual(lines);
});
