import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { RULES } from "./index.ts";

test.each(RULES)("$id has tests, and tells the reference when it fires and what it misses", (rule) => {
  expect(existsSync(new URL(`./${rule.id}.test.ts`, import.meta.url))).toBe(true);
  expect(rule.description).not.toBe("");
  expect(rule.fires).not.toEqual([]);
  expect(rule.blindSpots).not.toEqual([]);
});
