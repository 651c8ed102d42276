import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { RULES } from "./index.ts";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

test.each(RULES.map(({ id }) => id))("%s has tests, a page with its blind spots, and a row in the table", (id) => {
  expect(existsSync(new URL(`./${id}.test.ts`, import.meta.url))).toBe(true);
  expect(read(`../../../docs/rules/${id}.md`)).toMatch(new RegExp(`^# \`?${id}\`?\n[^]*\n## Blind spots\n`));
  expect(read("../../../docs/rules/README.md")).toContain(`| [${id}](${id}.md) |`);
});
