import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { readLintConfig } from "../src/cli/config/lint.ts";
import { RULES } from "../src/commands/lint/rules/index.ts";
import { folderWith, ROOT } from "./support/cli.ts";
import { lintCatches } from "./support/lint.ts";

const page = (name: string) => readFileSync(join(ROOT, "docs", name), "utf8");

for (const { id, severity } of RULES) {
  const section =
    page("reference/lint.md")
      .split(/^## /m)
      .find((text) => text.startsWith(`${id}\n`)) ?? "";
  const [, path = "missing", diff = ""] = /^```diff (\S+)\n(.*?)^```/ms.exec(section) ?? [];
  lintCatches(id, { [path]: diff }, { aliases: ["fast", "smart"] });

  it(`the page gives the level and blind spots of ${id}`, () => {
    expect(page("reference/lint.md")).toContain(`| [\`${id}\`](#${id}) | \`${severity}\` |`);
    expect(section).toContain("Blind spots: ");
  });
}

it("the config in the manual loads", async () => {
  const [, config] = /^```yaml\n(models:.*?)^```/ms.exec(page("lint.md"));
  const { invariants } = await readLintConfig(join(folderWith({ "failloud.yaml": config }), "failloud.yaml"));
  expect(invariants.map(({ id }) => id)).toEqual(["no-eval", "has-budget"]);
});
