// A copy editor for a club's site. It prints its own URL.
import { once } from "node:events";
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

async function chooseModel(): Promise<AgentModel> {
  const { OPENAI_BASE_URL, OPENAI_API_KEY, MODEL } = process.env;
  if (!MODEL) return { url: (await startScriptedModel(standIn)).url, name: "a scripted stand-in" };
  if (OPENAI_BASE_URL) {
    return { url: OPENAI_BASE_URL, name: MODEL, key: OPENAI_API_KEY || undefined, extraBody: { temperature: 0 } };
  }
  throw new Error("Set OPENAI_BASE_URL too, or unset MODEL to use the stand-in. See README.md in this folder.");
}

async function start(): Promise<void> {
  const { values } = parseArgs({
    options: {
      port: { type: "string", default: "8125" },
      folder: { type: "string", default: ".failloud/copy-editor" },
      seconds: { type: "string", default: "40" },
    },
  });
  const pages = join(values.folder, "site");
  if (!existsSync(pages)) writeSite(pages);

  const model = await chooseModel();
  const site = fileTarget(pages, { protect: [/€\d+/] });
  const changes = await openChanges({
    target: site,
    model,
    ledger: join(values.folder, "ledger.db"),
    budget: { calls: 40, seconds: Number(values.seconds) },
  });

  const server = createEditorServer({ site, changes, modelName: model.name });
  try {
    await once(server.listen(Number(values.port), "127.0.0.1"), "listening");
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === "EADDRINUSE" ? "is in use" : `cannot be used (${message})`;
    throw new Error(`Port ${values.port} ${cause}. Choose another with --port.`);
  }
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
}

await start().catch((error: Error) => {
  console.error(error.message);
  process.exit(2);
});
