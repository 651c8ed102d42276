import { expect, test } from "vitest";
import { Chunks } from "./chunks.ts";

function tapped() {
  const told = [];
  const tap = Object.fromEntries(["pause", "resume", "cancel"].map((name) => [name, () => told.push(name)]));
  return { told, chunks: new Chunks(tap) };
}

test("a slow reader pauses the source until it has caught up", async () => {
  const { told, chunks } = tapped();
  for (const size of [40_000, 30_000]) chunks.push(Buffer.alloc(size));
  expect((await chunks.next()).value.length).toBe(70_000);
  expect(told).toEqual(["pause"]);
  const last = chunks.next();
  expect(told).toEqual(["pause", "resume"]);
  chunks.end();
  expect((await last).done).toBe(true);
});

test("a waiting reader gets a full buffer at once, or a large body would take a turn of the event loop for each", async () => {
  const { chunks } = tapped();
  const turn = new Promise((resolve) => setImmediate(resolve, "the next turn"));
  const read = chunks.next().then(({ value }) => value.length);
  for (const size of [40_000, 30_000]) chunks.push(Buffer.alloc(size));
  expect(await Promise.race([read, turn])).toBe(70_000);
});

test("what arrived before an error is read first, and the error is not lost to a later end", async () => {
  const { chunks } = tapped();
  chunks.push(Buffer.from("half"));
  chunks.end(new Error("reset"));
  chunks.end();
  expect(String((await chunks.next()).value)).toBe("half");
  await expect(chunks.next()).rejects.toThrow("reset");
});

test("leaving early cancels the source, and never passes for the end of the body", async () => {
  const { told, chunks } = tapped();
  chunks.push(Buffer.from("first"));
  for await (const _ of chunks) break;
  expect(told).toEqual(["cancel"]);
  await expect(chunks.next()).rejects.toThrow("not read to its end");
});
