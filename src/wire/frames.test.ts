import fc from "fast-check";
import { expect, test } from "vitest";
import { cutsOf } from "../../test/support/chunks.ts";
import { Framer } from "./frames.ts";

function framesOf(framing, chunks) {
  const framer = new Framer(framing);
  return [...chunks.flatMap((chunk) => framer.push(chunk)), ...framer.end()];
}

const dataOf = (frames) => frames.flatMap(({ data }) => data ?? []);
const token = fc.constantFrom(
  "\n",
  "\r",
  "\r\n",
  "data: ",
  ":",
  "{",
  "}",
  "[",
  ",",
  '"',
  "\\",
  "x",
  "\xc3\xa9",
  "\xff",
);
const anyStream = fc
  .array(token, { maxLength: 60, size: "max" })
  .chain((tokens) => cutsOf(Buffer.from(tokens.join(""), "latin1")));

test.each(["sse", "lines", "array"])(
  "%s frames add up to the stream, and hold the same data however it is cut",
  (framing) => {
    const property = fc.property(anyStream, (chunks) => {
      const frames = framesOf(framing, chunks);
      expect(Buffer.concat(frames.map(({ bytes }) => bytes))).toEqual(Buffer.concat(chunks));
      expect(dataOf(frames)).toEqual(dataOf(framesOf(framing, [Buffer.concat(chunks)])));
    });
    fc.assert(property, { numRuns: 500 });
  },
);

test.each([
  [
    "sse",
    "\uFEFFdata:1\n\n: note\n\nevent: x\r\ndata: 2\r\ndata: 3\r\n\r\ndata: 4\r\rdata: 5",
    ["1", "2\n3", "4", "5"],
  ],
  ["sse", "event: ping\ndata: 2026-01-01 10:00:00\n\n", []],
  ["lines", "{}\r\n\n[1]", ["{}", "[1]"]],
  ["array", '[{"a":"}\\""}\n,\r\n{"b":{}}]', ['{"a":"}\\""}', '{"b":{}}']],
])("reads %s: %j", (framing, stream, data) => {
  expect(dataOf(framesOf(framing, [Buffer.from(stream)]))).toEqual(data);
});
