import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { failloud, folderWith, ROOT } from "./support/cli.ts";
import { startRealModel } from "./support/real-model.ts";
import { researchAgent } from "./support/research-agent.ts";

const SUITE = "research.failloud.yaml";

it("the example research agent passes its suite with a real model", async () => {
  const { url, model, stop } = await startRealModel();
  onTestFinished(stop);
  const { options } = await researchAgent({ url, name: model });
  // A copy, so that the recording in the repository stays as it is.
  const folder = folderWith({ [SUITE]: readFileSync(join(ROOT, "examples/research-agent", SUITE)) });
  const { status, stdout } = await failloud(["test", folder, "--record", "--trials", "1", "--text", "--json"], options);
  expect(status, stdout).toBe(0);
  const { items, modelCalls } = JSON.parse(stdout);
  expect(items[0]).toMatchObject({ modelKind: "real", trials: [{ text: expect.stringContaining("7:42") }] });
  expect(modelCalls).toBe(3);
});
