import { join } from "node:path";
import { expect, it } from "vitest";
import { folderWith } from "../../../test/support/cli.ts";
import { readLintConfig } from "./lint.ts";
import { loadConfig } from "./load.ts";

const saved = (text: string) => join(folderWith({ "failloud.yaml": text }), "failloud.yaml");
const invariant = (...lines: string[]) =>
  ["lint:\n  invariants:\n    mine:\n      message: No.", ...lines].join("\n      ");

it("takes the names of the aliases, and asks for no secret", async () => {
  const file = saved(`upstream: \${TEST_UNSET}
models:
  fast:
    - key: \${TEST_UNSET}
  smart: big
lint:
  rules: { no-date: off, raw-model-name: warning }
  ignore: generated/
  outerTimeout: 60
  modelFunctions: [ask, llm.ask]
`);
  expect(await readLintConfig(file)).toEqual({
    aliases: ["fast", "smart"],
    levels: { "no-date": "off", "raw-model-name": "warning" },
    ignore: ["generated/"],
    outerTimeout: 60,
    modelFunctions: ["ask", "llm.ask"],
    invariants: [],
  });
});

it("is nothing to the other commands", async () => {
  expect((await loadConfig(saved(`lint:\n  outerTimeout: \${TEST_UNSET}`))).guard).not.toHaveProperty("lint");
});

it.each([
  ["\nlnit:\n  ignore: a", 2, "There is no such setting."],
  ["lint:\n  ignores: a", 2, "Use one of: rules, ignore, outerTimeout"],
  ["lint:\n  rules:\n    no-data: off", 3, "There is no such rule. Use one of: unchecked-response"],
  ["lint:\n  rules:\n    no-date: warn", 3, "off, warning, error"],
  ["lint:\n  rules:\n    raw-model-name: error", 3, "Name them under `models`"],
  ["models: [fast]", 1, "a mapping"],
  ["lint:\n  outerTimeout: 60s", 2, "a number of seconds"],
  ["lint:\n  modelFunctions: ask()", 2, "just the name"],
  ["lint:\n  ignore: a, b", 2, "in brackets"],
  ["lint:\n  ignore: '*.{js,ts}'", 2, "List each."],
  [invariant("forbid: f()"), 3, "language"],
  [invariant("language: php"), 3, "either `forbid` or `require`"],
  [invariant("language: php", "forbid: f()", "require: g()"), 3, "either `forbid` or `require`"],
  [invariant("language: php", "forbid: eval($X"), 6, "could match nothing in php"],
  [invariant("language: [typescript, python]", "require: new Budget($$$)"), 6, "could match nothing in python"],
  [invariant("language: php", "forbid: f()").replace("mine", "no-date"), 3, "This id is taken."],
])("names the file, line and fix for %j", async (text, line, fix) => {
  const { name, message } = await readLintConfig(saved(text)).catch((error) => error);
  expect(name).toBe("UsageError");
  expect(message).toContain(`failloud.yaml:${line}: `);
  expect(message).toContain(fix);
});
