// The model called an unknown tool, or never came back to text, and someone raised the ceiling to pass.
import { expect, it } from "vitest";
import { AGENT, play, testSuite } from "../scenarios/support.ts";
import { SALES_CALL } from "../support/library.ts";

it("fails an agent that carries on and exits 0, and leaves a sound run alone", async () => {
  const prompt = "How were sales?";
  const { status, items } = await testSuite({
    target: { command: AGENT },
    scenarios: [
      { id: "unknown", prompt, script: [{ calls: [{ name: "get_costs" }] }, "It went well."] },
      { id: "endless", prompt, script: [SALES_CALL] },
      { id: "sound", prompt, script: [SALES_CALL, "It went well."] },
    ],
  });
  expect(status).toBe(1);
  expect(items.unknown.trials[0].failed).toEqual(["unknown-tool"]);
  expect(items.endless.trials[0]).toMatchObject({ failed: ["runaway-loop"], final_text_present: false });
  expect(items.sound.verdict).toBe("pass");
});

it.each([3, 100])("is not mended by a ceiling of %i calls", async (calls) => {
  const { trial } = await play({ fixtures: { get_sales: { revenue: 1 } }, script: [SALES_CALL], budget: { calls } });
  expect(trial.verdict).toBe("fail");
  expect(trial.failed).toContain("runaway-loop");
  expect(trial.model_calls).toBeLessThanOrEqual(calls);
});
