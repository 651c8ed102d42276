import { expect, it } from "vitest";
import { meetsWant, readCases } from "../bench/accuracy/answers.ts";
import { withGateway } from "../bench/accuracy/gateway.ts";

it.each(await readCases())("$id is $want by the default gateway", async (each) => {
  expect(await withGateway((guarded) => meetsWant(guarded, each))).toBe(true);
});
