import { expect, it, onTestFinished } from "vitest";
import { startProgram } from "./support/cli.ts";
import { researchAgent } from "./support/library.ts";
import { startRealModel } from "./support/real-model.ts";

it("the example research agent finds a fact that only its site knows, with a real model", async () => {
  const { url, model, stop } = await startRealModel();
  onTestFinished(stop);
  const { args, options } = await researchAgent({ url, name: model });
  const { status, stdout, stderr } = await startProgram(process.execPath, args, options).done;
  expect(status, stderr).toBe(0);
  expect(stdout).toContain("7:42");
});
