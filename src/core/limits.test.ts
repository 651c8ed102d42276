import { expect, it } from "vitest";
import { hasTooManyValues } from "./limits.ts";

it.each([
  ["[1,2,3]", false],
  ["[1,2,3,4]", true],
  ["[[[[]]]]", true],
  ['{"a":{"b":"a long text costs one value"}}', false],
  [JSON.stringify({ content: "[{},{}]" }), true],
])("%s has more than three values: %s", (json, expected) => {
  expect([hasTooManyValues(json, 3), hasTooManyValues(Buffer.from(json), 3)]).toEqual([expected, expected]);
});
