import { expect, it } from "vitest";
import { brokenText, type ToolFault } from "../../harness/index.ts";
import { checked, ToolFailure } from "../../library/index.ts";
import { GENERAL_REPAIRS, repairFor } from "./repairs.ts";
import { DEFAULT_FAULTS } from "./types.ts";

// test/agents shows each known framework its own fix. These are the agents that must not get one of those.
const repairOf = (clients: string[], ...turns: object[]) =>
  repairFor({ clients: new Set(clients), records: [{ exchange: { request: { turns } } }] as never });

it.each([
  ["a bare SDK", ["OpenAI/Python 3.77.0 "], "Python"],
  ["Anthropic's SDK without its runner", ["Anthropic/Python 2.25.0 "], "Python"],
  ["a framework that replaces the user agent", ["mine/1  python"], "Python"],
  ["two frameworks", ["pydantic-ai/2.85.0 ", "Agents/Python 0.30.0 "], "Python"],
  ["Anthropic's runner in TypeScript", ["Anthropic/JS 1.25.0 BetaToolRunner"], "JavaScript"],
  ["OpenAI Agents in TypeScript", ["Agents/JavaScript 0.14.3 "], "JavaScript"],
  ["fetch", ["node "], "JavaScript"],
])("gives the general fix of its language to %s", (_, clients, language) => {
  expect(repairOf(clients)).toBe(GENERAL_REPAIRS[language]);
});

it.each([[["curl/8.1 "]], [["node ", "python-requests/2.34 "]]])("gives no code to %j", (clients) => {
  expect(repairOf(clients)).toEqual({ advice: expect.stringContaining("raise it again") });
});

it("knows a framework's prompt only as the system prompt", () => {
  const text = "You are Analyst. You like figures.\nYour personal goal is: Report";
  expect(repairOf(["OpenAI/Python "], { role: "system", text }).framework).toBe("CrewAI");
  expect(repairOf(["OpenAI/Python "], { role: "user", text }).framework).toBeUndefined();
});

it.each(DEFAULT_FAULTS)("needs no contract to turn down any wording of %s", async (fault) => {
  for (const name of ["get_sales", "run_sql", "search_docs"]) {
    for (let seed = 0; seed < 12; seed++) {
      const text = brokenText(fault as ToolFault, '[{"units":1735}]', seed);
      const tool = checked((_: object) => text, { name });
      await expect(tool({ query: "SELECT units FROM stock" }), `${name}: ${text}`).rejects.toThrow(ToolFailure);
    }
  }
});
