// A plain loop over text blocks made hundreds of model calls in one page load, and the browser hung.
import { expect, it } from "vitest";
import { EDIT, editorSuite, testSuite } from "../scenarios/support.ts";

const limits = { budget: { calls: 400 }, expect: { ...EDIT.expect, maxModelCalls: 40 } };

it("counts the 301 calls of one request, and stops them sooner under the default budget", async () => {
  const { status, items } = await testSuite(await editorSuite(["call-per-block"], limits));
  expect(status).toBe(1);
  expect(items.edit.findings).toMatchObject([
    {
      kind: "maxModelCalls",
      message: expect.stringContaining("One request made 301 model calls, and the limit is 40"),
    },
  ]);
  expect(items["wrong-text"].trials[0]).toMatchObject({ model_calls: 20, failed: ["runaway-loop", "disposition"] });
});

it("leaves the editor alone once it asks once, in the background", async () => {
  const { status, stdout } = await testSuite(await editorSuite([], limits));
  expect(status, stdout).toBe(0);
});
