// The list of safeguards existed, and nothing enforced it.
import { expect, it } from "vitest";
import { EDIT, editorSuite, testSuite } from "../scenarios/support.ts";

it("fails the build for each safeguard that is missing", async () => {
  const flaws = ["in-request", "applies-twice", "two-wordings", "no-date"];
  const strict = {
    script: [{ text: "We open at nine.", delay: 0.3 }, "Doors open at nine."],
    expect: { ...EDIT.expect, maxModelCalls: 0, deadline: { seconds: 0.2, outerTimeout: 30 } },
  };
  const { status, items } = await testSuite(await editorSuite(flaws, strict));
  expect(status).toBe(1);
  expect(items.edit.trials[0].failed).toEqual([
    "maxModelCalls",
    "deadline",
    "oneEffect",
    "agree",
    "everyModelRequestHas",
  ]);
});

it("passes it when all are in place, with no model call in any request", async () => {
  const { status, stdout } = await testSuite(await editorSuite([], { expect: { ...EDIT.expect, maxModelCalls: 0 } }));
  expect(status, stdout).toBe(0);
});
