// A copy editor for a club's site. It prints its own URL.
import { existsSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { AgentModel } from "failloud";
import { fileTarget, openChanges } from "failloud/changes";
import { startScriptedModel } from "failloud/testing";
import { createEditorServer } from "./server.ts";
import { writeSite } from "./site.ts";
import { standIn } from "./stand-in.ts";

const { values } = parseArgs({
  options: { port: { type: "string", default: "8125" }, folder: { type: "string", default: ".failloud/copy-editor" } },
});

async function chooseModel(): Promise<AgentModel> {
  const { OPENAI_BASE_URL, OPENAI_API_KEY, MODEL } = process.env;
  if (!MODEL) return { url: (await startScriptedModel(standIn)).url, name: "a scripted stand-in" };
  if (OPENAI_BASE_URL) {
    return { url: OPENAI_BASE_URL, name: MODEL, key: OPENAI_API_KEY || undefined, extraBody: { temperature: 0 } };
  }
  console.error("Set OPENAI_BASE_URL too, or unset MODEL to use the stand-in. See README.md in this folder.");
  process.exit(2);
}

const pages = join(values.folder, "site");
if (!existsSync(pages)) writeSite(pages);

const model = await chooseModel();
const site = fileTarget(pages, { protect: [/€\d+/] });
const changes = await openChanges({
  target: site,
  model,
  ledger: join(values.folder, "ledger.db"),
  budget: { calls: 40, seconds: 40 },
});

const server = createEditorServer({ site, changes, modelName: model.name });
server.listen(Number(values.port), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
