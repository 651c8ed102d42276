import { join } from "node:path";
import { expect, it } from "vitest";
import { readLintConfig } from "../src/cli/config/lint.ts";
import { DEFAULT_CONFIG, lint } from "../src/commands/lint/lint.ts";
import { readSources } from "../src/commands/lint/sources.ts";
import { ROOT } from "./support/cli.ts";

const BROKEN_ON_PURPOSE = {
  "/examples/php/sales_agent.php": ["unchecked-response"],
  "/examples/python/sales_agents.py": ["unchecked-response"],
  "/examples/python/sales_paste.py": ["unchecked-response"],
  "/examples/typescript/sales-agent.ts": ["unchecked-response"],
  "/src/commands/demo/agent.ts": ["unchecked-response"],
};

it.each(Object.entries(BROKEN_ON_PURPOSE))("lint catches %s", async (path, rules) => {
  const config = { ...DEFAULT_CONFIG, levels: { "unchecked-response": "error" as const } };
  const { verdict, items } = await lint(readSources([join(ROOT, path)], []), config);
  expect(items[0].findings.map(({ rule }) => rule).sort()).toEqual(rules);
  expect(verdict).toBe("fail");
});

it("CI lints every other example", async () => {
  const { ignore } = await readLintConfig(join(ROOT, ".ci/lint.yaml"));
  expect(ignore.filter((path) => /example|demo/.test(path))).toEqual(Object.keys(BROKEN_ON_PURPOSE));
});
