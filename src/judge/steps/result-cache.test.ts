import { expect, test, vi } from "vitest";
import { CACHED_CHARACTERS, ResultCache } from "./result-cache.ts";

test("a resent result is classified once, and again when a fact about it differs", () => {
  const [cache, classify] = [new ResultCache(), vi.fn(() => ({ kind: "empty" }))];
  for (const tool of ["search", "search", "send"]) expect(cache.failureOf("[]", [tool], classify).kind).toBe("empty");
  expect(classify).toHaveBeenCalledTimes(2);
});

test("what is asked for stays, and the rest goes when the room is needed", () => {
  const [cache, wanted, first] = [new ResultCache(), vi.fn(), vi.fn()];
  cache.failureOf("first", [], first);
  for (let n = 0; n < 20; n++) {
    cache.failureOf("wanted", [], wanted);
    cache.failureOf(`${n}`.padEnd(CACHED_CHARACTERS / 10), [], () => undefined);
  }
  cache.failureOf("first", [], first);
  expect([wanted.mock.calls.length, first.mock.calls.length]).toEqual([1, 2]);
});

test("one large result does not push out the others", () => {
  const [cache, small] = [new ResultCache(), vi.fn()];
  for (const letter of "abcd") {
    cache.failureOf("small", [], small);
    cache.failureOf(letter.repeat(CACHED_CHARACTERS - 300), [], () => undefined);
  }
  expect(small).toHaveBeenCalledTimes(1);
});
