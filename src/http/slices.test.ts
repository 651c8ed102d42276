import { randomBytes } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { expect, it } from "vitest";
import { concat, SLICE, textOf } from "./slices.ts";

it("joins chunks of any size into memory of their own", async () => {
  const chunks = [0, 7, 2 * SLICE + 1, SLICE, 3].map((size) => randomBytes(size));
  const whole = await concat(chunks);
  expect([whole.equals(Buffer.concat(chunks)), whole.buffer.byteLength]).toEqual([true, whole.length]);
});

it("gives several large bodies one slice a turn between them, and keeps characters whole", async () => {
  const text = "晴".repeat(SLICE);
  let [turns, isDone] = [0, false];
  const texts = Promise.all([1, 2, 3, 4].map(() => textOf(Buffer.from(text)))).finally(() => {
    isDone = true;
  });
  for (; !isDone; turns++) await setImmediate();
  expect((await texts).map((each) => each === text)).toEqual([true, true, true, true]);
  expect(turns).toBeGreaterThanOrEqual(12);
});
