// A refresh resubmitted an applied change, and the user read "stale" while looking at the finished change.
import { expect, it } from "vitest";
import { editorSuite, testSuite } from "../scenarios/support.ts";

it("fails a service that has one effect and then denies it", async () => {
  const { status, items } = await testSuite(await editorSuite(["stale-receipt"]));
  expect(status).toBe(1);
  expect(items.edit.findings).toMatchObject([
    {
      kind: "receipt",
      message: expect.stringContaining("second submission lacks the receipt, though the change was made"),
    },
  ]);
});

it("passes it once the second reply tells the truth", async () => {
  const { status, stdout } = await testSuite(await editorSuite([]));
  expect(status, stdout).toBe(0);
});
