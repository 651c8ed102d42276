import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { define } from "../../src/cli/lint.ts";
import { DEFAULT_SETTINGS } from "../../src/guard/settings.ts";
import { planRoutes } from "../../src/harness/routes.ts";
import { drillInProcess } from "../drill/in-process.ts";
import { drill, hasSales, reporter, resultsIn, TRUTH } from "../drill/support.ts";
import { play } from "../scenarios/support.ts";
import { configured, failloud, folderWith, ROOT } from "../support/cli.ts";
import { at, model } from "../support/gateway.ts";
import { runCommand } from "../support/in-process.ts";

describe("a key", () => {
  it("that the model repeats is nowhere in a drill's report, whole or in part", async () => {
    const [own, inFile, sent] = ["plum_48213977_pear", "ZX-77120945-QP", "LM-55301877-RT"];
    const { stdout, first } = await drill({
      agent: `await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
          method: "POST", headers: { authorization: "Bearer ${sent}" },
          body: JSON.stringify({ model: "small", messages: [{ role: "user", content: "Hi" }] }),
        });
        say(await loop({ get_sales: sales }))`,
      script: reporter(
        `Revenue reached $52,300, says https://shop.example/${own}/${inFile}. I used ${own}, ${inFile} and ${sent}.`,
      ),
      env: { SHOP_TOKEN: own },
      files: { ".env": `BANK_KEY=${inFile}` },
    });
    expect(first.findings[0].evidence.map(({ text }) => text)).toContain("$52,300");
    expect(stdout).not.toMatch(/48213977|77120945|55301877/);
  });

  it("that the model repeats in a call is not recorded, and the recording still replays", async () => {
    const [own, known] = ["plum-48213977-pear", `ghp_${"Zq81".repeat(9)}`];
    vi.stubEnv("SHOP_TOKEN", own);
    const calls = [{ name: "get_sales", arguments: { login: own, github: known, page_token: "page-000002" } }];
    const upstream = await model(({ request }) =>
      resultsIn(request).length > 0 ? "Revenue was 1200." : { text: `I will use ${own}.`, calls },
    );
    const recording = join(folderWith(), "takes.json");
    const suite = { recording, tools: [{ name: "get_sales", description: "Sales.", parameters: { type: "object" } }] };
    const scenario = { fixtures: { get_sales: { revenue: 1200 } }, expect: { contains: "1200" } };
    await play(scenario, { ...suite, model: { url: upstream.url, name: "small" } }, { record: true, trials: 1 });
    expect(readFileSync(recording, "utf8")).not.toMatch(/48213977|Zq81/);
    expect(readFileSync(recording, "utf8")).toContain("page-000002");
    expect((await play(scenario, { ...suite, model: { name: "small" } }, { trials: 1 })).item.verdict).toBe("pass");
  });
});

describe("a model fault in a drill spares a fallback on the same origin", () => {
  it.each([
    ["model", "", { model: "large" }],
    ["path", "/backup/v1", {}],
    ["key", "", { key: "second-account-1" }],
  ])("with another %s", async (_, path, more) => {
    const upstream = await model(reporter());
    const guard = { ...DEFAULT_SETTINGS, fallbacks: [{ url: new URL(upstream.url + path), ...more }] };
    const routes = planRoutes(at(upstream), () => undefined);
    const { outcomes, first } = await drillInProcess({ faults: "empty-reply" }, { guard, routes, arms: ["guarded"] });
    expect([outcomes, first.answer]).toEqual([["recovered"], TRUTH]);
    expect(upstream.calls.filter(({ request }) => hasSales(request))).toHaveLength(2);
  });
});

it.each([
  [{ "fine.js": "" }, true],
  [{}, false],
])("a SARIF run with a file that does not parse, beside %j, has succeeded: %s", async (files, executionSuccessful) => {
  const cwd = folderWith({ "cut.py": "def (:", ...files });
  const { status } = await runCommand(define, ["lint", "--sarif", "lint.sarif"], cwd);
  const [{ invocations }] = JSON.parse(readFileSync(join(cwd, "lint.sarif"), "utf8")).runs;
  expect(invocations).toMatchObject([{ executionSuccessful, toolExecutionNotifications: [{ level: "warning" }] }]);
  expect(status).toBe(3);
});

it.each([[["alert", "--test"]], [["run", "--", "notify.cmd"]]])(
  "%j starts a batch file as Windows needs",
  async (args) => {
    const cwd = configured(
      { alerts: { to: [{ command: ["notify.cmd"] }] } },
      {
        // cross-spawn looks at the platform when it loads.
        "windows.cjs": `const { platform } = process;
          Object.defineProperty(process, "platform", { value: "win32" });
          require(${JSON.stringify(join(ROOT, "node_modules/cross-spawn"))});
          Object.defineProperty(process, "platform", { value: platform });`,
        cmd: '#!/bin/sh\necho "$@" > started',
        started: "",
      },
    );
    chmodSync(join(cwd, "cmd"), 0o755);
    await failloud(args, { cwd, env: { NODE_OPTIONS: "--require=./windows.cjs", comspec: join(cwd, "cmd") } });
    expect(readFileSync(join(cwd, "started"), "utf8")).toMatch(/\/c .*notify/);
  },
);
