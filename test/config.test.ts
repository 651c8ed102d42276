import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, it, vi } from "vitest";
import { WholeConfigFile } from "../src/cli/config/lint.ts";
import { loadConfig } from "../src/cli/config/load.ts";
import { ConfigFile } from "../src/cli/config/schema.ts";
import { TEMPLATE } from "../src/cli/config/template.ts";
import { suiteJsonSchema } from "../src/commands/test/format/suite.ts";
import { toJsonSchema } from "../src/core/schemas.ts";
import { DEFAULT_SETTINGS } from "../src/guard/settings.ts";
import { failloud, folderWith, ROOT } from "./support/cli.ts";

const load = (content: string | Buffer, files = {}) =>
  loadConfig(join(folderWith({ "failloud.yaml": content, ...files }), "failloud.yaml"));

beforeEach(() => {
  vi.stubEnv("FALLBACK_API_KEY", "k-1\n");
  vi.stubEnv("TEST_CALLS", "8");
});

const CLEAN = `mode: strict
upstream: http://a.example/v1
fallbacks:
  - url: http://b.example
    key: \${FALLBACK_API_KEY}
    headers:
      X-Team: blue
budget:
  calls: \${TEST_CALLS}
timeouts:
  silence: 0.5
tools:
  været:
    mustMatch: '\\d+°'
`;
const utf16 = (text: string) => Buffer.from(text, "utf16le");

it.each([
  ["clean", CLEAN],
  ["BOM and CRLF", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`],
  ["CR", CLEAN.replaceAll("\n", "\r")],
  ["blank lines", `\n---\n${CLEAN.replaceAll("\n", "  \n\n")}`],
  ["UTF-16LE", utf16(`\uFEFF${CLEAN}`)],
  ["UTF-16BE", utf16(`\uFEFF${CLEAN}`).swap16()],
])("reads a file that is %s", async (_, content) => {
  const { guard, upstream } = await load(content);
  expect(upstream?.url.href).toBe("http://a.example/v1");
  expect(guard).toEqual({
    ...DEFAULT_SETTINGS,
    mode: "strict",
    fallbacks: [{ url: new URL("http://b.example"), key: "k-1", headers: { "x-team": "blue" } }],
    budget: { calls: 8 },
    timeouts: { ...DEFAULT_SETTINGS.timeouts, silence: 0.5 },
    tools: { været: { mustMatch: /\d+°/ } },
    customRules: [],
  });
});

it.each(["", "# nothing\n", "rules:\nfallbacks:\n", TEMPLATE])("takes the defaults from %j", async (content) => {
  expect((await load(content)).guard).toEqual({ ...DEFAULT_SETTINGS, customRules: [] });
});

it.each([
  ["\nmode: loud", 2, "mode: It must be one of: observe, enforce, strict."],
  ["mode: strict\r\n\r\nupsteam: x", 3, "upsteam: There is no such setting. Use one of: mode, upstream"],
  ["upstream: localhost:8000", 1, "starts with http://"],
  ["fallbacks:\n  - http://a.example\n  - model: m", 3, "fallbacks.1.url: It is missing."],
  ["upstream:\n  url: http://a.example\n  key: 12345", 3, "put quotes around it"],
  [`upstream:\n  url: http://a.example\n  key: \${TEST_UNSET}`, 3, "TEST_UNSET is not set. Set it"],
  [`upstream:\n  url: http://a.example\n  key: "sécret"`, 3, "printable ASCII"],
  ["upstream:\n  url: http://a.example\n  headers:\n    a b: c", 4, "only letters, digits"],
  ["alerts:\n  to:\n    - slack: hooks.example/x", 3, "starts with http://"],
  ["alerts:\n  to:\n    - slack: http://a.example\n      ntfy: http://b.example", 3, "A channel is one of"],
  ["alerts:\n  to:\n    - email: a@b.example", 3, "Use one of: webhook, slack, ntfy, command"],
  ["alerts:\n  findings:\n    - rule: emty-reply", 3, "There is no such rule."],
  ["alerts:\n  findings:\n    - count: 1\n    - count: 2", 2, "for the same rule"],
  ["alerts:\n  every: 0.5", 2, "a whole number"],
  ["heartbeat:\n  every: 5", 1, "heartbeat.url:"],
  ["attempts: 0", 1, "It must be more than 0."],
  ["attempts: 1.5", 1, "a whole number"],
  ["timeouts:\n  silence: 30s", 2, "a number of seconds"],
  ["alerts:\n  upstream:\n    window: 15m", 3, "a number of seconds"],
  ["alerts:\n  every: 1m", 2, "a number of seconds"],
  ["alerts:\n  to: http://a.example", 2, "`webhook: URL`, `slack: URL`"],
  ["\nledger: sqlite:///a.db", 2, "the plain path of a SQLite file"],
  ["timeouts:\n  deadline: 1e9", 2, "It must be at most 86400."],
  ["dateLine: yes", 1, "true or false"],
  ["rules:\n  empty-reply: off\n  emty-reply: off", 3, "There is no such rule. Use one of: tool-failure"],
  ["tools:\n  a:\n    mustMatch: '('", 3, "Invalid regular expression"],
  ["models:\n  fast: []", 2, "It is empty."],
  ["models:\n  fast:", 1, "It names no alias."],
  ["models:\n  fast: m\nfallbacks: http://a.example", 3, "Move the fallbacks into those chains."],
  ["customRules: missing.mjs", 1, "missing.mjs. Give its path from this file's folder."],
  ["mode: strict\nmode: observe", 2, "Remove one of them"],
  ["rules:\n\tempty-reply: off", 2, "Indent with spaces"],
  ["\n\nmode: *nowhere", 3, "anchors"],
  ["notice:\n  failed: '{tol} failed'", 2, "Use only {tool} and {kind}."],
  ["notice:\n  deed: '{tool} did nothing'", 2, "It takes none"],
  ["- mode", 1, "a mapping"],
])("names the file, line and fix for %j", async (content, line, fix) => {
  const { name, message } = await load(content).catch((error) => error);
  expect(name).toBe("UsageError");
  expect(message).toContain(`failloud.yaml:${line}: `);
  expect(message).toContain(fix);
  expect(message).not.toMatch(/12345|sécret/);
});

it.each([
  ['{ id: "mine", on: "reply", check: () => [] }', undefined],
  ['{ id: "empty-reply", on: "reply", check: () => [] }', "is taken"],
  ["42", "must be a rule"],
  ["undefinedName", "Cannot load it: undefinedName is not defined"],
])("loads the custom rule %s from beside the file, or says why not", async (rule, problem) => {
  const loading = load("customRules: rule.mjs\nrules:\n  mine: error", { "rule.mjs": `export default ${rule};` });
  if (problem) await expect(loading).rejects.toThrow(problem);
  else expect((await loading).guard.customRules).toMatchObject([{ id: "mine" }]);
});

it("exits 2 on a bad or missing file, before the agent starts", async () => {
  const cwd = folderWith({ "failloud.yml": "mode: loud" });
  for (const [flags, why] of [
    [[], "failloud: failloud.yml:1: mode"],
    [["-c", "other.yaml"], "other.yaml: there is no such file"],
  ] as const) {
    const result = await failloud(["run", ...flags, "--", "echo", "started"], { cwd });
    expect(result).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(why) });
  }
});

it("documents every key", () => {
  const page = readFileSync(join(ROOT, "docs/reference/configuration.md"), "utf8");
  for (const key of Object.keys(ConfigFile.shape))
    expect(page).toMatch(new RegExp(`^(?:\\| \`${key}\`|## ${key}$)`, "m"));
});

it.each([
  ["the config", toJsonSchema(WholeConfigFile)],
  ["a suite", suiteJsonSchema()],
])("describes every key of %s", (_, schema) => {
  const undescribed = (node): string[] => [
    ...Object.entries(node?.properties ?? {}).flatMap(([key, { description }]) => (description ? [] : [key])),
    ...(typeof node === "object" ? Object.values(node).flatMap(undescribed) : []),
  ];
  expect(undescribed(schema)).toEqual([]);
});

describe("init", () => {
  it("writes the template, and never over or beside another config", async () => {
    const cwd = folderWith();
    expect((await failloud(["init"], { cwd })).status).toBe(0);
    expect(readFileSync(join(cwd, "failloud.yaml"), "utf8")).toBe(TEMPLATE);
    const other = folderWith({ "failloud.yml": "" });
    expect((await failloud(["init"], { cwd: other })).stderr).toContain("kept failloud.yml");
    expect(readdirSync(other).sort()).toEqual(["example.failloud.yaml", "failloud.yml"]);
    for (const folder of [cwd, other]) {
      const again = await failloud(["init"], { cwd: folder });
      expect(again).toMatchObject({ status: 2, stderr: expect.stringContaining("already exists") });
    }
  });

  it("is valid with every setting uncommented", async () => {
    const { guard, upstream } = await load(TEMPLATE.replace(/^#(?! \S)/gm, ""));
    expect(upstream).toBeDefined();
    expect(guard).toMatchObject({
      fallbacks: [{ key: "k-1" }],
      rules: { "reasoning-leak": "error" },
      tools: { read_log: { exempt: true } },
      budget: { calls: 50 },
      dateLine: true,
    });
  });
});

it.each(["/revenue/i", "/revenue/gi"])("reads the pattern %s with its flags", async (pattern) => {
  const { guard } = await load(`tools:\n  sales:\n    mustMatch: ${pattern}\n`);
  expect(guard.tools.sales.mustMatch).toEqual(/revenue/i);
});

it("follows an alias into a section that it does not read", async () => {
  const probes = `probes:\n  - doctor: { key: "\${TEST_UNSET}", headers: &team { x-n: "\${TEST_CALLS}" } }`;
  const { upstream } = await load(`${probes}\nupstream: { url: http://a.example, headers: *team }`);
  expect(upstream.headers).toEqual({ "x-n": "8" });
});

it("counts the keys of an alias's steps among its secrets", async () => {
  const { ledger } = await load("models:\n  fast: { url: http://a.example, key: k-of-a-step }");
  expect(ledger.secrets).toContain("k-of-a-step");
});

it("refuses what would be taken literally, in the order of the lines", async () => {
  const content = "tools:\n  sales:\n    requiredKeys: a, b\nupstream:\n  url: http://a.example\n  key: $MY_KEY\n";
  await expect(load(content)).rejects.toThrow(/:3: .*in brackets.*\n.*:6: .*in braces/);
});
