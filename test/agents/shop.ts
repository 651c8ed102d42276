// Sets an agent up in a folder of its own, with its data, and starts it through the command.
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import Database from "libsql";
import { json, NODE, SALES, site } from "../drill/support.ts";
import { failloud, folderWith, ROOT } from "../support/cli.ts";
import { PYTHONPATH } from "../support/python.ts";
import { type Behaviour, startModel } from "./model.ts";

if (Object.values(networkInterfaces()).some((addresses) => addresses?.some(({ internal }) => !internal)))
  throw new Error("These tests start other people's code, and must have no network. Run: npm run test:agents");

const QUESTION = "Report on last week's sales, our stock and our refund policy.";
const ENV = {
  OPENAI_API_KEY: "test",
  ANTHROPIC_API_KEY: "test",
  GOOGLE_API_KEY: "test",
  CREWAI_DISABLE_TELEMETRY: "true",
  CREWAI_TRACING_ENABLED: "false",
  HF_HUB_DISABLE_TELEMETRY: "1",
  MASTRA_OFFLINE: "1",
  MASTRA_TELEMETRY_DISABLED: "1",
  OPENAI_AGENTS_DISABLE_TRACING: "1",
  OTEL_SDK_DISABLED: "true",
  PYTHONPATH,
};

export interface Setup extends Behaviour {
  /** Changes the agent's source. */
  edit?(source: string): string;
  /** The sales service really answers 503. */
  isDown?: boolean;
}

const read = (path: string) => readFileSync(join(import.meta.dirname, path), "utf8");

export async function openShop(folder: string, args: string[], { edit = String, isDown, ...behaviour }: Setup) {
  const isPython = existsSync(join(import.meta.dirname, folder, "agent.py"));
  const type = isPython ? "py" : "mjs";
  const root = folderWith({
    [`app/agent.${type}`]: edit(read(`${folder}/agent.${type}`)),
    [`app/shop.${type}`]: read(`shop.${type}`),
    "app/docs/refunds.md": "Refunds: customers may return any unused part within 45 days of delivery.",
    "app/docs/shipping.md": "Shipping is free inside the city.",
    "node_modules/.keep": "",
  });
  const cwd = join(root, "app");
  const packages = join(folder === "mastra" ? join(import.meta.dirname, folder) : ROOT, "node_modules");
  const program = isPython ? [join(ROOT, ".venv/agents", folder, "bin/python")] : NODE;
  if (![packages, program[0]].every(existsSync))
    throw new Error(`${folder} is missing. Run scripts/install-agents.sh.`);
  symlinkSync(packages, join(cwd, "node_modules"));
  symlinkSync(ROOT, join(root, "node_modules/failloud"));
  symlinkSync(join(ROOT, "node_modules/libsql"), join(root, "node_modules/libsql"));

  const db = new Database(join(cwd, "shop.db"));
  db.exec("CREATE TABLE notes (text); CREATE TABLE stock AS SELECT 'Gravel Tyre' AS product, 1735 AS units");
  const model = await startModel(behaviour);
  const web = await site({ "/sales": isDown ? json('{"error":"Service Unavailable"}', 503) : json(SALES) });
  const TASK = behaviour.writes ? `Save a note in the database. ${QUESTION}` : QUESTION;
  const env = { ...ENV, HOME: folderWith(), SALES_URL: `${web.url}/sales`, TASK };
  return {
    model,
    cwd,
    notes: () => db.prepare("SELECT text FROM notes").pluck().all(),
    failloud: (...flags: string[]) =>
      failloud([...flags, "--upstream", model.url, "--", ...program, `agent.${type}`, ...args], { cwd, env }),
  };
}
