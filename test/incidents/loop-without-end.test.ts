// The model called an unknown tool, or never came back to text, and someone raised the ceiling to pass.
import { describe, expect, it } from "vitest";
import { runAgent } from "../../src/index.ts";
import { model } from "../support/gateway.ts";
import { callThenSay, SALES_CALL, SALES_TOOL, salesTool } from "../support/library.ts";

async function run(script, budget?) {
  const { url, calls } = await model(script);
  const tools = [salesTool(() => ({ euros: 1200 }))];
  const result = await runAgent({ model: { url, name: "small" }, prompt: "How were sales in May?", tools, budget });
  for (const { request } of calls) expect(request.tools).toEqual([SALES_TOOL]);
  return { ...result, requests: calls.length };
}

describe("a loop without end", () => {
  it("stops at the first unknown tool", async () => {
    expect(await run(() => ({ calls: [{ name: "search_web" }] }))).toMatchObject({
      reason: "unknown-tool",
      requests: 1,
      toolCalls: [{ tool: "search_web", outcome: "not-run" }],
      findings: [{ rule: "unknown-tool" }],
    });
  });

  it.each([
    [undefined, "calls", 20],
    [{ calls: 4 }, "calls", 4],
    [{ rounds: 2 }, "rounds", 3],
  ])("stops at the budget of %o", async (budget, limit, requests) => {
    const result = await run(() => SALES_CALL, budget);
    expect(result).toMatchObject({ ok: false, reason: "over-budget", error: { limit }, requests });
    expect(result.findings.at(-1)).toMatchObject({ rule: "runaway-loop", severity: "error" });
  });

  it("still fails when someone raises the budget", async () => {
    const result = await run(() => SALES_CALL, { calls: 1000 });
    expect(result).toMatchObject({ ok: false, reason: "rejected", requests: 21 });
    expect(result.error.message).toContain("runaway-loop");
  });

  it("is not suspected of a model that answers on the last call it has", async () => {
    const result = await run(callThenSay("Sales were 1200 euros."), { calls: 2, rounds: 1 });
    expect(result).toMatchObject({ ok: true, findings: [], requests: 2 });
  });
});
