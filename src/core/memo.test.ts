import { crc32 } from "node:zlib";
import { expect, test } from "vitest";
import { Memo } from "./memo.ts";

const memoOf = (least, most = least) => new Memo({ least, most }, (key) => crc32(String(key)));

/** Goes round `count` keys of 1,000 characters each, and returns how many the last round missed. */
function missesOf(memo, count, { rounds = 4, from = 0 } = {}) {
  let misses = 0;
  for (let step = 0; step < rounds * count; step++) {
    const key = from + (step % count);
    if (memo.get(key)) continue;
    memo.set(key, true, 800);
    if (step >= (rounds - 1) * count) misses++;
  }
  return misses;
}

test("what is asked for stays, and the rest goes when the room is needed", () => {
  const memo = memoOf(100_000);
  memo.set("wanted", 1, 800);
  for (let key = 0; key < 1000; key++) {
    memo.set(key, key, 800);
    expect(memo.get("wanted")).toBe(1);
  }
  expect([memo.get(999), memo.get(899)]).toEqual([999, undefined]);
});

test("one large entry does not push out the others", () => {
  const memo = memoOf(100_000);
  memo.set("small", 1, 10);
  for (const key of ["a", "b", "c"]) memo.set(key, 2, 40_000);
  expect([memo.get("small"), memo.get("c")]).toEqual([1, undefined]);
});

test("it grows to hold what keeps coming back, up to its limit", () => {
  // It gives room back all the time, so a few still miss.
  expect(missesOf(memoOf(100_000, 2_000_000), 500)).toBeLessThan(10);
  expect(missesOf(memoOf(100_000, 400_000), 500)).toBe(500);
});

test("it does not grow for what never comes back, and shrinks when that is all there is", () => {
  const [fresh, grown] = [memoOf(100_000, 2_000_000), memoOf(100_000, 2_000_000)];
  missesOf(grown, 500, { from: -500 });
  for (const memo of [fresh, grown]) {
    missesOf(memo, 100_000, { rounds: 1 });
    expect([memo.get(99_999), memo.get(99_899)]).toEqual([true, undefined]);
  }
});
