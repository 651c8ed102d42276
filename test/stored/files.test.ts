import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { failloud } from "../support/cli.ts";
import { model } from "../support/gateway.ts";
import { fixture, unpacked } from "./support.ts";

const files = fixture("files");
const LINT = ["lint", "--baseline", "lint-baseline.json"];

async function reportOf(args: string[], cwd: string) {
  const { stdout, stderr } = await failloud([...args, "--json"], { cwd });
  expect(stdout, stderr).not.toBe("");
  return JSON.parse(stdout);
}

describe("of the first release", () => {
  it("the config and the suite that init wrote still pass", async () => {
    expect(await reportOf(["test"], unpacked(files.init))).toMatchObject({ verdict: "pass", items: { length: 6 } });
  });

  it("a suite replays its recording, and is compared with its saved report", async () => {
    const { verdict, items, baseline } = await reportOf(["test", "--baseline", "baseline.json"], unpacked(files.test));
    expect([verdict, items.map(({ trials }) => trials.length)]).toEqual(["pass", [4, 4, 1]]);
    const all = { count: 4, total: 4 };
    expect(baseline.scenarios).toMatchObject(
      ["reports-sales", "owns-up"].map((id) => ({ id, before: all, after: all })),
    );
  });

  it("a lint baseline excuses its findings, and no new one", async () => {
    const cwd = unpacked(files.lint);
    const { findings } = JSON.parse(files.lint["lint-baseline.json"].join("\n"));
    appendFileSync(join(cwd, "agent.py"), "\n\neval(input())\n");
    const { items, baselined } = await reportOf(LINT, cwd);
    // A later release may have more rules.
    const known = new Set(findings.map(({ rule }) => rule));
    const fresh = items.flatMap((item) => item.findings).filter(({ rule }) => known.has(rule));
    expect([baselined, fresh]).toMatchObject([findings.length, [{ rule: "no-eval" }]]);
  });
});

it.each([
  ["lint", "lint-baseline.json", [...LINT, "--update-baseline"]],
  ["test", "sales.recording.json", ["test", "--record"]],
  ["test", "baseline.json", ["test", "--baseline", "baseline.json"]],
])("%s refuses a %s of a later version, and leaves it as it is", async (project, name, args) => {
  const later = ['{ "version": 2, "command": "test" }'];
  const cwd = unpacked({ ...files[project], [name]: later });
  const { status, stderr } = await failloud(args, { cwd, env: { MODEL_URL: (await model(() => "Fine.")).url } });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/(?:Update|Upgrade) (?:failloud|it)/)]);
  expect(readFileSync(join(cwd, name), "utf8")).toBe(later[0]);
});
