import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { define } from "../../src/cli/test.ts";
import { runAgent } from "../../src/index.ts";
import { runSuite, startScriptedModel } from "../../src/testing.ts";
import { failloud, folderWith, startProgram } from "../support/cli.ts";
import { runCommand } from "../support/in-process.ts";
import { userProject } from "../support/library.ts";
import { CONTROLS } from "./support.ts";

describe("failloud test", () => {
  it("passes the suite of init with no key, writes its reports, and sees it get worse", async () => {
    const cwd = folderWith();
    await failloud(["init"], { cwd });
    const path = join(cwd, "example.failloud.yaml");
    const suite = readFileSync(path, "utf8");
    expect(existsSync(resolve(cwd, /\$schema=(.+)/.exec(suite)[1]))).toBe(true);

    const saved = await failloud(["test", "--trials", "12", "--json", "--junit", "j.xml", "--html", "r.html"], { cwd });
    expect(saved.status, saved.stderr).toBe(0);
    expect(JSON.parse(saved.stdout).items.map(({ id, trials }) => `${id} ${trials[0].disposition}`)).toEqual([
      "normal-reply delivered",
      "unknown-tool failed",
      "tool-call-then-text delivered",
      "leaks-internal-text suppressed",
      "list-safely-shaped shaped",
      "shaped-but-still-forbidden suppressed",
    ]);
    expect(readFileSync(join(cwd, "j.xml"), "utf8")).toContain('tests="6" failures="0" errors="0"');
    expect(readFileSync(join(cwd, "r.html"), "utf8")).toContain("list-safely-shaped");

    writeFileSync(join(cwd, "saved.json"), saved.stdout);
    writeFileSync(path, suite.replace("[plain-text]", "[]"));
    const later = await failloud(["test", "--trials", "12", "--json", "--baseline", "saved.json"], { cwd });
    expect(later.status).toBe(1);
    expect(JSON.parse(later.stdout).baseline.scenarios).toContainEqual(
      expect.objectContaining({ id: "list-safely-shaped", change: "worse" }),
    );
  });

  it("fails for a scenario of the baseline that has gone, unless its suite was not asked for", async () => {
    const suite = (...more) => stringify({ scenarios: [...CONTROLS, ...more] });
    const extra = { ...CONTROLS[0], id: "extra" };
    const cwd = folderWith({ "a.failloud.yaml": suite(), "deep/b.failloud.yaml": suite(extra) });
    const test = (...args) => runCommand(define, ["test", ...args], cwd);
    writeFileSync(join(cwd, "saved.json"), (await test("--json")).stdout);
    expect((await test("--baseline", "saved.json", "a.failloud.yaml")).status).toBe(0);

    writeFileSync(join(cwd, "deep/b.failloud.yaml"), suite());
    for (const paths of [[], ["deep"]]) {
      const { status, stdout } = await test("--baseline", "saved.json", ...paths);
      expect([status, stdout]).toEqual([1, expect.stringMatching(/fail extra\s+error +scenario-gone/)]);
    }
  });

  it("says in its page what a failed expectation asked for", async () => {
    const cwd = folderWith({ "a.failloud.yaml": stringify({ scenarios: [{ ...CONTROLS[0], script: ["Go away."] }] }) });
    await runCommand(define, ["test", "--html", "a.html"], cwd);
    expect(readFileSync(join(cwd, "a.html"), "utf8")).toMatch(/expected:.{0,10}contains .{1,6}hello/);
  });

  it("does not pass when it finds no suite", async () => {
    const result = await failloud(["test"], { cwd: folderWith({ "other.yaml": "a: 1" }) });
    expect(result).toMatchObject({ status: 3, stdout: expect.stringContaining("failloud init") });
  });

  it("says so when a command's script lies beside the suite, and not in the working folder", async () => {
    const suite = { target: { command: [process.execPath, "bot.mjs"] }, scenarios: [CONTROLS[0]] };
    const cwd = folderWith({ "bot/a.failloud.yaml": stringify(suite), "bot/bot.mjs": "" });
    const { status, stderr } = await failloud(["test"], { cwd });
    expect([status, stderr]).toEqual([1, expect.stringContaining("which has no bot.mjs. Run this in bot.")]);
  });

  it("wants controls in each suite, tells equal ids apart, and applies the config's rules", async () => {
    const thinking = { ...CONTROLS[0], script: ["<think>Hm.</think> Hello there."] };
    const cwd = folderWith({
      "a.failloud.yaml": stringify({ scenarios: CONTROLS }),
      "deep/b.failloud.yml": stringify({ scenarios: [thinking] }),
      "failloud.yaml": "rules: { reasoning-leak: 'off' }",
    });
    const { status, stdout } = await failloud(["test", "--json"], { cwd });
    const { items, reason } = JSON.parse(stdout);
    expect(status).toBe(3);
    expect(items.map(({ id }) => id)).toEqual(["a.failloud.yaml: good", "bad", "deep/b.failloud.yml: good"]);
    expect(reason).toMatch(/^deep\/b.failloud.yml has no negative control/);
  });
});

it("startScriptedModel takes a reply of text alone, as a suite's script does", async () => {
  const { url, close } = await startScriptedModel(() => ({ text: "Hello." }));
  onTestFinished(() => close());
  expect(await runAgent({ model: { url, name: "m" }, prompt: "Hi" })).toMatchObject({ text: "Hello." });
});

describe("runSuite", () => {
  it("in Vitest gives a report that passed, and rejects with any other", async () => {
    expect((await runSuite({ scenarios: CONTROLS })).items).toHaveLength(2);
    const error = await runSuite({ scenarios: [CONTROLS[0]] }).catch((thrown) => thrown);
    expect(error.message).toMatch(/inconclusive.*no negative\s+control/s);
    expect(error.report.verdict).toBe("inconclusive");
    await expect(runSuite({ scenarios: [{ id: "a", promt: "Hi" }] })).rejects.toThrow("suite.scenarios[0].promt: ");
    await expect(runSuite({ scenarios: CONTROLS }, { trails: 2 })).rejects.toThrow(
      "options.trails: There is no such setting.",
    );
    await expect(runSuite({ scenarios: CONTROLS }, { maxSeconds: 2 ** 32 })).rejects.toThrow("at most 86400");
  });

  it("in node:test fails a test that never looks at the verdict", async () => {
    const cwd = userProject({
      "suite.test.js": `import { test } from "node:test";
        import { runSuite } from "failloud/testing";
        const [good, bad] = ${JSON.stringify(CONTROLS)};
        test("sound", () => runSuite({ scenarios: [good, bad] }));
        test("broken", () => runSuite({ scenarios: [{ ...good, script: ["No."] }, bad] }));`,
    });
    onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
    const { status, stdout } = await startProgram(process.execPath, ["--test-reporter=tap", "suite.test.js"], { cwd })
      .done;
    expect(stdout).toMatch(/^ok 1 - sound.*^not ok 2 - broken.*lacks entry 1/ms);
    expect(status).toBe(1);
  });
});
