// A harness judged the model's first reply, a tool call, and missed what later filters did to the text.
import { expect, it } from "vitest";
import { CONTROLS, testSuite } from "../scenarios/support.ts";
import { SALES_CALL, SALES_TOOL } from "../support/library.ts";

const withFilter = (dropSentences: string) =>
  testSuite({
    tools: [SALES_TOOL],
    output: { shapers: [{ dropSentences }] },
    scenarios: [
      ...CONTROLS,
      {
        id: "sales",
        prompt: "How were sales?",
        fixtures: { get_sales: { revenue: 1200 } },
        script: [SALES_CALL, "I have looked at the figures for you. Revenue was 1200. Let me know if you need more."],
        expect: { toolsCalled: "get_sales", contains: "1200" },
      },
    ],
  });

it("fails when the first completion is right and a filter then removes the answer", async () => {
  const { status, items } = await withFilter("/\\d/");
  expect(status).toBe(1);
  expect(items.sales.trials).toMatchObject([
    {
      first_completion_kind: "tool_call",
      initial_verdict: "pass",
      shaping_applied: ["drop-sentences"],
      failed: ["contains"],
    },
  ]);
});

it("passes once the filter removes only the filler", async () => {
  const { status, items } = await withFilter("let me know");
  expect([status, items.sales.trials[0].disposition]).toEqual([0, "shaped"]);
});
