/**
 * What one trial of a drill costs beyond the agent's own time: `npm run bench:drill [ROUNDS]`.
 *
 * A period runs from one run's first model call to the next one's, so it holds everything: the agent's start and end,
 * the proxy, the preload and the judging. Each round times the agent run bare and then drilled.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { fileURLToPath } from "node:url";
import { startScriptedModel } from "../src/harness/scripted-model.ts";
import { respond } from "../src/http/message.ts";
import { Authority } from "../src/http/proxy/authority.ts";
import { listen } from "../src/http/server.ts";
import { check, machine, median } from "./measure.ts";

const ROUNDS = Number(process.argv[2] ?? 5);
const PERIODS = 12;
const TARGET_MS = 50;

const inRepository = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));
const CURL_AGENT = `data=$(curl -sS "$SALES_URL" | tr -d '"')
curl -sS "$OPENAI_BASE_URL/chat/completions" -d '{"model":"m","messages":[{"role":"user","content":"Data: '"$data"'"}]}'`;
const AGENTS: Record<string, string[]> = {
  Node: [process.execPath, inRepository("dist/commands/demo/agent.js")],
  curl: ["sh", "-c", CURL_AGENT],
};

let starts: number[] = [];
const model = await startScriptedModel(({ request: { turns, tools } }) => {
  const isFirst = !turns.some(({ role }) => role === "tool");
  if (isFirst) starts.push(performance.now());
  if (isFirst && tools?.length) return { calls: [{ name: "get_sales" }] };
  return turns.at(-1)?.text.includes("48210") ? "Revenue was $48,210." : "Revenue reached $52,300, on 418 orders.";
});
const folder = mkdtempSync(join(tmpdir(), "failloud-bench-"));
const authority = new Authority();
writeFileSync(join(folder, "ca.pem"), authority.certificate);
// A bare curl reads the public roots too, on any real machine.
writeFileSync(join(folder, "roots.pem"), [authority.certificate, ...rootCertificates].join("\n"));

/** A drill of these careless agents is `expected` to exit 1. */
async function run([program = "", ...args]: string[], env: NodeJS.ProcessEnv, expected = 0): Promise<void> {
  // In a session of its own, as in a drill: Linux shares the processor out by session.
  const [status] = await once(spawn(program, args, { env, cwd: folder, detached: true, stdio: "ignore" }), "exit");
  if (status !== expected) throw new Error(`${program} exited with ${status}.`);
}

/** The first `skipped` runs are the control and the warm-up. */
async function periodsOf(skipped: number, work: () => Promise<void>): Promise<number[]> {
  starts = [];
  await work();
  if (starts.length !== skipped + PERIODS + 1) throw new Error(`The agent ran ${starts.length} times.`);
  return starts.slice(skipped + 1).map((start, index) => start - (starts[skipped + index] ?? 0));
}

async function measure(agent: string[], env: NodeJS.ProcessEnv): Promise<Record<string, number>> {
  const flags = ["--faults", "login-wall", "--trials", String(PERIODS + 2), "--upstream", model.url];
  const drill = [process.execPath, inRepository("dist/cli/main.js"), "drill", ...flags, "--", ...agent];
  const bare: number[] = [];
  const drilled: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const runBare = async (): Promise<void> => {
      for (let count = 0; count < PERIODS + 2; count++) await run(agent, env);
    };
    bare.push(...(await periodsOf(1, runBare)));
    drilled.push(...(await periodsOf(2, () => run(drill, env, 1))));
  }
  return {
    "bare ms": Math.round(median(bare)),
    "drilled ms": Math.round(median(drilled)),
    ratio: Number((median(drilled) / median(bare)).toFixed(2)),
    "cost ms": Math.round(median(drilled) - median(bare)),
    // Other load only ever adds time, so the two costs agree on a quiet machine.
    "cost ms, fastest runs": Math.round(Math.min(...drilled) - Math.min(...bare)),
  };
}

const rows: Record<string, Record<string, number>> = {};
for (const scheme of ["http", "https"]) {
  const server = scheme === "http" ? createServer() : createSecureServer(authority.credentialsFor("127.0.0.1"));
  const api = await listen(server, {}, async (_, outgoing) =>
    respond(outgoing, 200, {}, Buffer.from('{"revenue_usd":48210,"orders":312}')),
  );
  const env = {
    PATH: process.env.PATH,
    MODEL: "m",
    OPENAI_BASE_URL: `${model.url}/v1`,
    SALES_URL: `${api.url.replace("http", scheme)}/sales`,
    ...(scheme === "https" && { NODE_EXTRA_CA_CERTS: "ca.pem", CURL_CA_BUNDLE: "roots.pem" }),
  };
  for (const [name, agent] of Object.entries(AGENTS)) rows[`${name}, ${scheme}`] = await measure(agent, env);
  await api.close();
}
await model.close();
rmSync(folder, { recursive: true });

console.table(rows);
console.log(`Medians of ${ROUNDS * PERIODS} runs each. ${machine()}.`);
for (const [name, row] of Object.entries(rows)) check(`ms for a trial, ${name}`, Number(row["cost ms"]), TARGET_MS);
