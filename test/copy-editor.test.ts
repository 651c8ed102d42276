import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { failloud, folderWith, ROOT } from "./support/cli.ts";
import { freePort } from "./support/free-port.ts";

const EXAMPLE = "examples/copy-editor";

describe("the example copy editor", () => {
  it("passes failloud lint", async () => {
    const { status, stdout } = await failloud(["lint", "--json", EXAMPLE], { cwd: ROOT });
    const { items, suppressed } = JSON.parse(stdout);
    expect(items.map(({ id }) => id)).toContain(`${EXAMPLE}/routes.ts`);
    expect([status, suppressed, items.flatMap(({ findings }) => findings)]).toEqual([0, 0, []]);
  });

  it("passes its own suite under failloud test", { timeout: 120_000 }, async () => {
    const suite = readFileSync(join(ROOT, EXAMPLE, "editor.failloud.yaml"), "utf8")
      .replaceAll("8126", String(await freePort()))
      .replaceAll(".failloud/copy-editor-suite", join(folderWith(), "work"));
    const folder = folderWith({ "editor.failloud.yaml": suite });
    const { status, stdout, stderr } = await failloud(["test", "--json", folder], { cwd: ROOT });
    expect(status, stdout + stderr).toBe(0);
    expect(JSON.parse(stdout).items).toMatchObject([
      { id: "one-refund-policy", verdict: "pass", trials: [{ model_calls: 1 }] },
      { id: "not-approved", verdict: "pass", trials: [{ failed: ["agree"] }] },
    ]);
  });
});
