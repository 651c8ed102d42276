import { expect, test } from "vitest";
import { Memo } from "./memo.ts";

test("what is asked for stays, and the rest goes when the room is needed", () => {
  const memo = new Memo(100_000);
  memo.set("wanted", 1, 800);
  for (let key = 0; key < 1000; key++) {
    memo.set(key, key, 800);
    expect(memo.get("wanted")).toBe(1);
  }
  expect([memo.get(999), memo.get(899)]).toEqual([999, undefined]);
});

test("one large entry does not push out the others", () => {
  const memo = new Memo(100_000);
  memo.set("small", 1, 10);
  for (const key of ["a", "b", "c"]) memo.set(key, 2, 40_000);
  expect([memo.get("small"), memo.get("c")]).toEqual([1, undefined]);
});
