import { describe, expect, it } from "vitest";
import { checkSources } from "../../src/commands/lint/check.ts";
import type { LintSettings } from "../../src/commands/lint/rule.ts";

/** A source file and its repair, written as a diff: the first two columns of a line are `- `, `+ ` or blank. */
function sidesOf(diff: string) {
  const without = (mark: string) =>
    diff
      .replace(/^\n/, "")
      .split("\n")
      .filter((line) => !line.startsWith(mark))
      .map((line) => line.slice(2))
      .join("\n");
  return { broken: without("+"), repaired: without("-") };
}

/** Each diff, by its file name, breaks `rule` before the repair and no rule at all after it. */
export function lintCatches(rule: string, diffs: Record<string, string>, settings: Partial<LintSettings> = {}) {
  async function problemsIn(path: string, text: string) {
    const [checked] = (await checkSources([{ path, text }], { aliases: [], modelFunctions: [], ...settings })).files;
    expect(checked.unparsed).toBeUndefined();
    return checked.problems;
  }

  describe.each(Object.entries(diffs))(`${rule} in %s`, (path, diff) => {
    const { broken, repaired } = sidesOf(diff);
    it("is caught", async () => {
      expect((await problemsIn(path, broken)).map((problem) => problem.rule)).toContain(rule);
    });
    it("is left alone once repaired", async () => {
      expect(await problemsIn(path, repaired)).toEqual([]);
    });
  });
}
