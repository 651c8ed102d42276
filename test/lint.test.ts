import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { define } from "../src/cli/lint.ts";
import { failloud, folderWith, ROOT } from "./support/cli.ts";
import { runCommand } from "./support/in-process.ts";

const LOOP = `from openai import OpenAI

client = OpenAI()

def proofread(blocks):
    return [client.responses.create(model="gpt-4o", input=block) for block in blocks]
`;

const TOOL = '@tool\ndef add(a, b):\n    """Adds."""\n';

const INVARIANTS = `lint:
  ignore: ./generated
  rules:
    strict: warning
  invariants:
    no-eval:
      language: [php, python]
      forbid: eval($CODE)
      message: "100% unsafe:\\n::error::never"
    strict:
      language: php
      files: app/
      require: declare(strict_types=1);
      message: Declare strict types.
`;

async function json(cwd: string, ...args: string[]) {
  const { status, stdout } = await runCommand(define, ["lint", "--json", ...args], cwd);
  return { status, ...JSON.parse(stdout) };
}

it("shows where, why and the fix, and fails", async () => {
  const config = "lint:\n  rules:\n    unbounded-model-calls: error";
  const cwd = folderWith({ "src/a.py": LOOP, "b.ts": "f();", "failloud.yaml": config });
  const { status, stdout } = await failloud(["lint"], { cwd });
  expect(stdout).toMatch(
    /^src\/a\.py:6:\d+ error unbounded-model-calls\n {2}\S.*\n {2}6 │ {5}return .*\n +│ +\^+\n {2}Why: .+\n {2}Fix: ./,
  );
  expect(stdout).toContain("FAIL  2 files: 1 failed, 0 inconclusive, 1 passed (1 error, 0 warnings)");
  expect(status).toBe(1);
});

it("takes levels, aliases and the user's own functions from the config, and counts what is suppressed", async () => {
  const cwd = folderWith({
    "failloud.yaml": `models:\n  fast:\n    key: \${UNSET}\nlint:\n  modelFunctions: consult\n  toolFunctions: []\n  rules:\n    unbounded-model-calls: warning`,
    "a.py": LOOP.replace("blocks]", "blocks]  # failloud-ignore raw-model-name: not behind the gateway"),
    "b.py": "from oracle import consult\nfor line in open('questions'):\n    print(consult(line))\n",
  });
  const findings = [{ rule: "unbounded-model-calls", severity: "warning" }];
  const items = ["a.py", "b.py"].map((id) => ({ id, verdict: "pass", findings }));
  expect(await json(cwd)).toMatchObject({ status: 0, version: 1, command: "lint", suppressed: 1, items });
});

it("checks invariants in the chosen files, and puts no source in JSON, SARIF or annotations", async () => {
  const cwd = folderWith({
    "failloud.yaml": INVARIANTS,
    ".gitignore": "tmp/",
    "app/a, b#é%.php": "<?php\r\n/* 😀 */ eval('hunter2');\r\n",
    "app/fine.php": "<?php declare(strict_types=1);",
    "cut.py": "def (:",
    "generated/b.py": "eval(x)",
    "tmp/c.py": "eval(x)",
  });
  const report = await json(cwd, "--sarif", "out/lint.sarif");
  expect(report.items).toMatchObject([
    {
      id: "app/a, b#é%.php",
      findings: [
        { rule: "strict", severity: "warning", message: "Declare strict types.", line: 1, column: 1 },
        { rule: "no-eval", severity: "error", line: 2, column: 10, endLine: 2, endColumn: 25 },
      ],
    },
    { id: "app/fine.php", verdict: "pass" },
    { id: "cut.py", verdict: "inconclusive", reason: expect.stringContaining("line 1") },
  ]);

  const sarif = readFileSync(join(cwd, "out/lint.sarif"), "utf8");
  const [{ tool, results, invocations }] = JSON.parse(sarif).runs;
  expect(tool.driver.rules[results[1].ruleIndex].id).toBe("no-eval");
  expect(results[1].locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: "app/a%2C%20b%23%C3%A9%25.php", uriBaseId: "%SRCROOT%" },
    region: { startLine: 2, startColumn: 10, endLine: 2, endColumn: 25 },
  });
  expect(invocations).toMatchObject([
    { executionSuccessful: true, toolExecutionNotifications: [{ level: "warning" }] },
  ]);

  const { status, stdout } = await failloud(["lint", "--github"], { cwd, env: { GITHUB_WORKSPACE: join(cwd, "app") } });
  expect(stdout.split("\n").filter((line) => line.startsWith("::"))).toEqual([
    expect.stringMatching(/^::warning title=failloud%3A strict,/),
    "::error title=failloud%3A no-eval,file=a%2C b#é%25.php,line=2,endLine=2,col=10,endColumn=25::app/a, b#é%25.php:2:10: 100%25 unsafe: ::error::never",
    expect.stringMatching(/^::error title=failloud%3A inconclusive,file=..\/cut.py::/),
  ]);
  expect(status).toBe(1);
  expect(JSON.stringify(report) + sarif + stdout).not.toContain("hunter2");
});

it("is inconclusive about what it could not check", async () => {
  const cwd = folderWith({ "big.js": "f();\n".repeat(300_000), "fine.js": "", "notes.txt": "" });
  symlinkSync("nothing", join(cwd, "gone.py"));
  const { status, items } = await json(cwd, ".", "notes.txt");
  expect(Object.fromEntries(items.map(({ id, reason }) => [id, reason]))).toEqual({
    "big.js": expect.stringContaining("larger than 1 MB"),
    "gone.py": expect.stringContaining("cannot be read"),
    "notes.txt": expect.stringContaining("Its name"),
    "fine.js": undefined,
  });
  expect(status).toBe(3);
});

it("is inconclusive when it checked no file, or none for an invariant", async () => {
  const nothing = await json(folderWith({ "package.json": "{}", "a.min.js": "f()" }));
  expect(nothing).toMatchObject({ status: 3, items: [], reason: expect.stringContaining("No TypeScript") });
  const cwd = folderWith({ "failloud.yaml": INVARIANTS, "ap/a.php": "<?php f();" });
  expect(await json(cwd)).toMatchObject({ status: 3, reason: expect.stringContaining("for strict.") });
  expect(await json(cwd, "./ap/a.php")).toMatchObject({ status: 0, items: [{ id: "./ap/a.php" }] });
});

it("is inconclusive about a project with model calls and no tool, until the config says what its tools are", async () => {
  const files = { "src/a.py": LOOP.replace("blocks]", "blocks[:9]]"), "src/b.py": "def tides(): pass" };
  const told = (names: string) => folderWith({ ...files, "failloud.yaml": `lint:\n  toolFunctions: ${names}` });
  const { status, stdout } = await runCommand(define, ["lint", "src"], folderWith(files));
  expect([status, stdout]).toEqual([3, expect.stringContaining("Model calls were found, but no tool")]);
  expect(await json(told("[tydes]"))).toMatchObject({ status: 3, reason: expect.stringContaining("No function has") });
  expect(await json(told("[tides]"))).toMatchObject({ status: 0 });
  expect(await json(told("[]"))).toMatchObject({ status: 0 });
  expect(await json(folderWith({ ...files, "tools.py": TOOL }))).toMatchObject({ status: 0 });
  expect(await json(folderWith(files), "src/a.py")).toMatchObject({ status: 0 });
});

it("leaves out a minified bundle of any name, but not a long prompt or an inline source map", async () => {
  const { items } = await json(
    folderWith({
      "bundle.js": "f();".repeat(2000),
      "prompt.js": `const prompt = "${"word ".repeat(200)}";`,
      "mapped.js": `f();\n//# sourceMappingURL=data:${"A".repeat(8000)}`,
    }),
  );
  expect(items.map(({ id }) => id).sort()).toEqual(["mapped.js", "prompt.js"]);
});

it("passes with a baseline, from any folder", async () => {
  const cwd = folderWith({ "src/a.py": LOOP, "src/tools.py": TOOL });
  expect(await json(cwd, "--baseline", "ci/known.json", "--update-baseline")).toMatchObject({ status: 0 });
  expect(await json(join(cwd, "src"), "--baseline", "../ci/known.json")).toMatchObject({ status: 0, baselined: 1 });
});

it.each([
  [["nowhere"], "no such file or folder"],
  [["--baseline", "none.json"], "Add --update-baseline"],
  [["--update-baseline"], "needs --baseline"],
])("%j is wrong usage", async (args, message) => {
  expect(await runCommand(define, ["lint", ...args])).toEqual({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

it("alone needs ast-grep, and says how to get it", async () => {
  const cwd = folderWith({
    "failloud.yaml": INVARIANTS,
    "calls.jsonl": '{"messages":[{"role":"user","content":"Hi"},{"role":"assistant","content":"Hello"}]}',
    "register.mjs": 'import { register } from "node:module"; register("./hooks.mjs", import.meta.url);',
    "hooks.mjs": `export function resolve(name, context, next) {
      if (name.includes("ast-grep")) throw new Error("not installed");
      return next(name, context);
    }`,
  });
  const built = readdirSync(join(ROOT, "dist"), { recursive: true, encoding: "utf8" });
  const scripts = built.filter((name) => name.endsWith(".js"));
  const loadsIt = (name: string) => /^import .*"@ast-grep/m.test(readFileSync(join(ROOT, "dist", name), "utf8"));
  expect([scripts.includes("index.js"), scripts.filter(loadsIt)]).toEqual([true, []]);

  const env = { NODE_OPTIONS: "--import ./register.mjs" };
  expect(await failloud(["scan", "calls.jsonl"], { cwd, env })).toMatchObject({ status: 0 });
  const linted = await failloud(["lint"], { cwd, env });
  expect(linted).toMatchObject({ status: 2, stderr: expect.stringContaining("npm install @ast-grep/napi") });
});
