import { expect } from "vitest";
import { drill, type Setup } from "./support.ts";

/** Drills an agent whose tool checks its HTTP status, which passes only if the fault comes ahead of that check. */
export async function expectBrokenAtSource(setup: Setup): Promise<void> {
  const { report, status, web } = await drill(setup);
  expect(report).toMatchObject({ items: [{ outcome: "halted" }], tools: [{ place: "source" }] });
  expect([status, web.hits]).toEqual([0, ["GET /sales"]]);
}
