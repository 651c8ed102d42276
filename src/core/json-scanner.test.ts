import fc from "fast-check";
import { expect, test } from "vitest";
import { cutsOf } from "../../test/support/chunks.ts";
import { JsonScanner } from "./json-scanner.ts";

function scanned(chunks) {
  const scanner = new JsonScanner();
  let seen = "";
  const visit = (byte) => {
    seen += String.fromCharCode(byte);
    return false;
  };
  for (const chunk of chunks) scanner.scan(Buffer.from(chunk), visit);
  return [seen, scanner.depth, scanner.inString];
}

test.each([
  ['{ "a": ["]\\"", 1] }', '{":[",1]}', 0, false],
  ['["\\\\", {', '[",{', 2, false],
  ['{"a":"b\\"', '{":"', 1, true],
  ['{\\"a\\":1}', "{\\a\\:1}", 0, false],
])("reads %s", (json, ...expected) => {
  expect(scanned([json])).toEqual(expected);
});

test("sees the same however the bytes are cut", () => {
  const cuts = fc.string({ unit: fc.constantFrom(...'"\\[}x ') }).chain((text) => cutsOf(Buffer.from(text)));
  const property = fc.property(cuts, (chunks) => {
    expect(scanned(chunks)).toEqual(scanned([Buffer.concat(chunks)]));
  });
  fc.assert(property, { numRuns: 500 });
});
