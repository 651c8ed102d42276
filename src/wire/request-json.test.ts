import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson } from "../core/json.ts";
import { parseRequestJson, TooDeep } from "./request-json.ts";

/** Enough for a body to be read piece by piece. */
const PADDING = `"padding":"${"é".repeat(3000)}"`;
const bodyOf = (messages, space = "") =>
  Buffer.from(`{${PADDING},"messages":${space}[${messages.join(`,${space}`)}],"options":{"__proto__":{"a":[1]}}}`);
const element = fc.json({ stringUnit: "grapheme", maxDepth: 3 });

test("a conversation that grows, shrinks or is edited reads as JSON.parse reads it", () => {
  const edits = fc.array(fc.tuple(fc.nat(6), fc.nat(1), element, fc.constantFrom("", " ", "\r\n\t")), { minLength: 5 });
  fc.assert(
    fc.property(edits, (steps) => {
      const messages = [];
      for (const [at, removed, added, space] of steps) {
        messages.splice(at, removed, added);
        const body = bodyOf(messages, space);
        expect(JSON.stringify(parseRequestJson(body))).toBe(JSON.stringify(JSON.parse(body.toString())));
      }
    }),
    { numRuns: 300, seed: 1 },
  );
});

test("damage to a body that was seen whole is read as JSON.parse reads it", () => {
  const whole = bodyOf(['{"a":"x\\"]"}', '{"b":[1,{"c":2}]}', "[0]", "7", '{"d":"ü"}']);
  const place = fc.integer({ min: Buffer.byteLength(PADDING), max: whole.length });
  const damage = fc.tuple(place, fc.nat(3), fc.string({ unit: fc.constantFrom(...'{}[]",:\\ 0a'), maxLength: 3 }));
  fc.assert(
    fc.property(damage, ([at, removed, added]) => {
      parseRequestJson(whole);
      const body = Buffer.concat([whole.subarray(0, at), Buffer.from(added), whole.subarray(at + removed)]);
      expect(JSON.stringify(parseRequestJson(body))).toBe(JSON.stringify(parseJson(body.toString())));
    }),
    { numRuns: 3000, seed: 1 },
  );
});

test("a resent message is not parsed again, and a changed one is", () => {
  const [before, after] = [
    ['{"n":"kept"}', '{"n":1}'],
    ['{"n":"kept"}', '{"n":2}', '{"n":3}'],
  ].map((messages) => parseRequestJson(bodyOf(messages)).messages);
  expect(after[0]).toBe(before[0]);
  expect(after.slice(1)).toEqual([{ n: 2 }, { n: 3 }]);
});

test("a body of very many pieces is read whole", () => {
  expect(parseRequestJson(bodyOf(Array(10_500).fill("[1]"))).messages).toEqual(Array(10_500).fill([1]));
});

test("nesting is refused past 256 levels, in small bodies and in large ones", () => {
  const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
  expect(parseRequestJson(bodyOf([nested(254)]))).toBeDefined();
  expect(() => parseRequestJson(bodyOf([nested(255)]))).toThrow(TooDeep);
  expect(() => parseRequestJson(Buffer.from(nested(257)))).toThrow(TooDeep);
});
