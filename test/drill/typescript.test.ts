import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "rolldown";
import { afterAll } from "vitest";
import { ROOT, TSX } from "../support/cli.ts";
import { drillsTwins } from "./examples.ts";
import { NODE } from "./support.ts";

const example = (name) => join(ROOT, "examples/typescript", name);

// The repaired agent runs once for every fault, and loading the SDK's modules would take most of each run.
const folder = mkdtempSync(join(tmpdir(), "failloud-test-"));
afterAll(() => rmSync(folder, { recursive: true }));
const checked = join(folder, "checked.mjs");
await build({
  input: example("sales-agent-checked.ts"),
  platform: "node",
  output: { file: checked, codeSplitting: false },
});

drillsTwins("the AI SDK agent", [...NODE, TSX, example("sales-agent.ts")], [...NODE, checked]);
