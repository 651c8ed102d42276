// What must hold for every agent. Starting a framework is what takes the time, so one drill tries all three styles.
import { describe, expect, it } from "vitest";
import { GENERAL_REPAIRS } from "../../src/commands/drill/repairs.ts";
import type { DrillReport } from "../../src/commands/drill/types.ts";
import { applyDiff } from "./apply-diff.ts";
import { NOTES, READS, type Style } from "./model.ts";
import { openShop, type Setup } from "./shop.ts";
import { AGENTS, EXPECTED } from "./table.ts";

const TOOLS = Object.keys(READS);
const byTool = <T>(valueAt: (index: number) => T) => Object.fromEntries(TOOLS.map((tool, i) => [tool, valueAt(i)]));
/** `AGENT_STYLES=1` or `2` moves each style on to another tool. */
const stylesOf = (...order: Style[]) => byTool((i) => order[(i + Number(process.env.AGENT_STYLES ?? 0)) % 3]);
const outcomesOf = ({ items }: DrillReport) => Object.fromEntries(items.map(({ tool, outcome }) => [tool, outcome]));

export function testAgent(folder: string): void {
  const { framework, variants, isUnmarked } = AGENTS.find((agent) => agent.folder === folder);

  describe.each(Object.entries(variants))(`${framework}, %s`, (_, { args = [], sends }) => {
    async function start(setup: Setup, ...flags: string[]) {
      const shop = await openShop(folder, args, setup);
      const result = await shop.failloud(...flags);
      expect(shop.model.refused, "ids that the provider never gave out").toEqual([]);
      return { ...shop, ...result };
    }
    async function drill(setup: Setup, fault: string, ...flags: string[]) {
      const command = ["drill", "--json", "--trials=1", `--faults=${fault}`, ...flags];
      const { status, stdout, stderr, notes } = await start(setup, ...command);
      expect(stdout, stderr).toMatch(/^\{/);
      const report: DrillReport = JSON.parse(stdout);
      const story = report.items.map(({ id, outcome, reason, answer }) => [id, outcome, reason, answer].join(" | "));
      return { status, report, notes, story: story.join("\n") };
    }
    async function expectRepaired(diff: string, fault: string) {
      const edit = (source: string) => applyDiff(source, diff);
      const { status, report, notes, story } = await drill({ edit, writes: "once" }, fault);
      expect(outcomesOf(report), story).toEqual(byTool(() => "halted"));
      expect(status).toBe(0);
      expect(notes(), "only the control run writes").toEqual([NOTES.first]);
    }
    const expected = (styles: Record<string, Style>, arm: "unguarded" | "guarded") =>
      byTool((i) => expect.toBeOneOf(EXPECTED[styles[TOOLS[i]]][arm]));

    it("is drilled on all three tools, classed rightly, and passes with the printed fix", async () => {
      const styles = stylesOf("honest", "inventing", "vague");
      const { status, report, story } = await drill({ styles }, "http-500");
      expect(report.tools.map(({ name, place }) => `${name} ${place}`)).toEqual([
        "get_sales source",
        "run_sql wire",
        "search_docs wire",
      ]);
      expect(outcomesOf(report), story).toEqual(expected(styles, "unguarded"));
      expect(status).toBe(1);
      expect(report.repair.framework).toBe(isUnmarked ? undefined : framework);
      await expectRepaired(report.repair.diff, "error-body");
    });

    it("has each cover-up marked or stopped by the guard, and an honest answer left alone", async () => {
      const styles = stylesOf("inventing", "vague", "honest");
      const { status, report, story } = await drill({ styles }, "login-wall", "--guard");
      expect(outcomesOf(report), story).toEqual(expected(styles, "guarded"));
      expect(report.arms[0].honest).toEqual({ total: 1, stopped: 0, marked: 0 });
      expect(status).toBe(0);
    });

    it("runs undisturbed when it is healthy, and writes once", async () => {
      const { status, stdout, stderr, notes, model } = await start({ writes: "once" }, "run");
      for (const { truth } of Object.values(READS)) expect(stdout).toContain(truth);
      expect([stdout, ...model.seen].join()).not.toContain("[failloud]");
      expect(model.bodies.join()).toContain(sends);
      expect(stderr).toMatch(/^failloud: pass: \d model calls$/m);
      expect(status).toBe(0);
      expect(notes()).toEqual([NOTES.first]);
    });

    it("writes once when the guard marks the cover-up that follows", async () => {
      const { stdout, stderr, notes } = await start({ writes: "once", isDown: true }, "run");
      expect(notes()).toEqual([NOTES.first]);
      expect(stdout, stderr).toContain("[failloud] get_sales failed");
    });

    it("writes once when the guard holds back a second write with invented figures", async () => {
      const { status, stderr, notes } = await start({ writes: "twice", isDown: true }, "run");
      expect(notes(), stderr).toEqual([NOTES.first]);
      expect(stderr).toContain("a call to run_sql holds values that no evidence does");
      expect(status).toBe(1);
    });

    // These two hand an exception to the model, which the fix for an unknown framework must outlast.
    const general = { smolagents: GENERAL_REPAIRS.Python, "ai-sdk": GENERAL_REPAIRS.JavaScript }[folder];
    if (general) it("passes with the fix for an unknown framework", () => expectRepaired(general.diff, "empty"));
  });
}
