import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { createWriteQueue } from "./write-queue.ts";

const SMALL = { record: "{}", exchange: null };
const MEGABYTE = { record: "", exchange: "x".repeat(2 ** 20) };

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

it("writes in batches, 250 ms after the first call", async () => {
  const sizes = [];
  const queue = createWriteQueue(async (batch) => void sizes.push(batch.length));
  for (let count = 0; count < 550; count++) queue.add(SMALL);
  await vi.advanceTimersByTimeAsync(249);
  expect(sizes).toEqual([]);
  await vi.advanceTimersByTimeAsync(1);
  expect(sizes).toEqual([500, 50]);
});

it("counts what it has no room for, and has room again once it has written", async () => {
  const write = vi.fn().mockRejectedValueOnce(new Error("down"));
  const queue = createWriteQueue(write);
  for (let count = 0; count < 70; count++) queue.add(MEGABYTE);
  await vi.advanceTimersByTimeAsync(500);
  expect([queue.length, queue.lost]).toEqual([64, 6]);
  await vi.advanceTimersByTimeAsync(1000);
  queue.add(MEGABYTE);
  expect([queue.length, queue.lost]).toEqual([1, 6]);
});

it("passes over a call whose data is refused, says why once, and counts it once through an outage", async () => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  const stored = new Set();
  let isDown = true;
  const queue = createWriteQueue(async (batch) => {
    const records = batch.map(({ record }) => record);
    if (records.includes("bad")) throw Object.assign(new Error("no equivalent"), { code: "22P05" });
    if (isDown && records.includes("last")) throw Object.assign(new Error("disk full"), { code: "53100" });
    for (const record of records) stored.add(record);
  });
  for (const record of ["first", "bad", "bad", "last"]) queue.add({ record, exchange: null });
  await queue.flush();
  isDown = false;
  await queue.flush();
  expect([[...stored], queue.length, queue.lost]).toEqual([["first", "last"], 0, 2]);
  expect(warn.mock.calls).toEqual([[expect.stringContaining("no equivalent")]]);
  warn.mockRestore();
});

it("gives up closing when the database hangs", async () => {
  const queue = createWriteQueue(() => new Promise(() => {}));
  queue.add(SMALL);
  await Promise.all([queue.close(), vi.advanceTimersByTimeAsync(6000)]);
  expect([queue.length, queue.lost]).toEqual([0, 1]);
});
