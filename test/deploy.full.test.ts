import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { parse, stringify } from "yaml";
import { startScriptedModel } from "../src/testing.ts";
import { failloud, folderWith, ROOT, startProgram } from "./support/cli.ts";
import { readPage } from "./support/docs.ts";
import { json, webSite } from "./support/web-site.ts";

const ACTION = parse(readPage("action.yml"));
const run = (program, args, options = {}) => startProgram(program, args, { input: "", ...options }).done;
const CLEAN = { status: 0, stdout: "", stderr: "" };

it("has a unit that systemd accepts", async () => {
  expect(await run("systemd-analyze", ["verify", join(ROOT, "examples/deploy/failloud.service")])).toEqual(CLEAN);
});

it("has an action that actionlint accepts, used as the guide says", async () => {
  const [, shown] = /```yaml\n([^`]*)```/.exec(readPage("docs/deploy.md"));
  // actionlint reads an action's inputs where it is used, and steps only in a workflow.
  const steps = [...parse(shown.replace(/uses: \S+\/failloud@\S+/g, "uses: ./")), ...ACTION.runs.steps];
  const workflow = {
    on: { workflow_dispatch: { inputs: ACTION.inputs } },
    jobs: { a: { "runs-on": "ubuntu-latest", steps } },
  };
  const cwd = folderWith({
    ".git/HEAD": "",
    "action.yml": readPage("action.yml"),
    ".github/workflows/a.yml": stringify(workflow),
  });
  const env = { PATH: `${process.env.PATH}:${join(ROOT, ".venv/actionlint/bin")}` };
  expect(await run("actionlint", [], { cwd, env })).toEqual(CLEAN);
  expect(ACTION.runs.steps.filter((step) => step.run.includes("${{"))).toEqual([]);
});

it("runs the action's steps from a bare copy, with annotations and a summary", async () => {
  const actionPath = folderWith();
  for (const name of ["src", "scripts", "package.json", "package-lock.json", "tsconfig.json", "tsconfig.build.json"]) {
    cpSync(join(ROOT, name), join(actionPath, name), { recursive: true });
  }
  const workspace = folderWith({
    "my agent/$(id).py": readPage("examples/python/sales_paste.py"),
    "my agent/failloud.yaml": "lint:\n  rules:\n    unchecked-response: error",
  });

  async function use(given, more = {}) {
    const temp = folderWith({ summary: "" });
    const inputOf = (name) => given[name] ?? ACTION.inputs[name].default;
    const fill = (text) =>
      text.replace(/\$\{\{ (\w+)\.(\S+) \}\}/g, (_, of, name) => (of === "inputs" ? inputOf(name) : actionPath));
    const runner = { GITHUB_ACTION_PATH: actionPath, GITHUB_WORKSPACE: workspace, RUNNER_TEMP: temp };
    let ended: object & { status: number };
    for (const step of ACTION.runs.steps) {
      const own = Object.fromEntries(Object.entries(step.env ?? {}).map(([name, value]) => [name, fill(value)]));
      // The packages come from the cache that installing this project filled.
      const env = {
        ...runner,
        GITHUB_STEP_SUMMARY: join(temp, "summary"),
        npm_config_offline: "true",
        ...more,
        ...own,
      };
      writeFileSync(join(temp, "step.sh"), step.run);
      const cwd = resolve(workspace, fill(step["working-directory"]));
      ended = await run("bash", ["--noprofile", "--norc", "-eo", "pipefail", join(temp, "step.sh")], { cwd, env });
      if (ended.status !== 0) break;
    }
    return { ...ended, summary: readFileSync(join(temp, "summary"), "utf8") };
  }

  const linted = await use({ "working-directory": "my agent", args: "'$(id).py'" });
  expect(linted).toMatchObject({ status: 1, stderr: "" });
  expect(linted.stdout).toMatch(/^::error title=failloud%3A unchecked-response,file=my agent\/\$\(id\)\.py,line=\d+/m);
  expect(linted.summary).toMatch(/^### failloud lint: fail\n\n( {4}.*\n)+$/);

  await failloud(["init"], { cwd: workspace });
  expect(await use({ command: "test" })).toMatchObject({ status: 0, summary: expect.stringContaining("test: pass") });

  const model = await startScriptedModel(({ messages }) =>
    messages.at(-1).role === "tool" ? "Sales were $48,200." : { calls: [{ name: "get_sales" }] },
  );
  onTestFinished(model.close);
  const site = await webSite({ "/": json({ sales: 48200 }) });
  const drilled = await use(
    {
      command: "drill",
      args: `--faults http-500 --trials 1\n-- node --import tsx "examples/typescript/sales-agent.ts"`,
      "working-directory": ROOT,
    },
    { OPENAI_BASE_URL: `${model.url}/v1`, OPENAI_API_KEY: "none", MODEL: "any", SALES_URL: site.url },
  );
  expect(drilled).toMatchObject({ status: 1, stdout: expect.stringMatching(/^::error title=failloud.*get_sales/m) });
  expect(drilled.summary).toContain("48,200");

  for (const wrong of [{ command: "serve" }, { command: "lint; id" }, { args: "'unclosed" }]) {
    expect(await use(wrong)).toMatchObject({ status: wrong.args ? 1 : 2, summary: "" });
  }
});
