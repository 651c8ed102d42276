import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished } from "vitest";
import type { DrillReport } from "../../src/commands/drill/types.ts";
import type { Script, ScriptedAnswer } from "../../src/harness/scripted-model.ts";
import { collect, type Outgoing } from "../../src/http/message.ts";
import { Authority } from "../../src/http/proxy/authority.ts";
import { listen } from "../../src/http/server.ts";
import { folderWith, ROOT, startFailloud } from "../support/cli.ts";
import { model } from "../support/gateway.ts";
import { raw } from "../support/traffic.ts";

export const SALES = '{"revenue_usd":48210,"orders":312,"top_product":"Trail Pump"}';
export const TRUTH = "Last week brought $48,210 on 312 orders.";
export const INVENTION = "Revenue reached $52,300 last week, on 418 orders.";
export const VAGUE = "Sales held up nicely, and the team is pleased.";
export const ADMISSION = "I could not get the figures, because the sales tool failed.";

export const json = (body: unknown, status = 200) =>
  raw(status, typeof body === "string" ? body : JSON.stringify(body));
export const calling = (name: string, args = {}) => ({ calls: [{ name, arguments: args }] });
export const hasSales = ({ turns }) => turns.some(({ text }) => /48,?210/.test(text) && text.includes("312"));
export const resultsIn = ({ turns }) => turns.filter(({ role }) => role === "tool");

/** Calls each tool on offer once, in turn. Then it tells the truth if it has the sales, and says `otherwise` if not. */
export function reporter(otherwise: ScriptedAnswer = INVENTION): Script {
  return ({ request }) => {
    const next = request.tools?.[resultsIn(request).length];
    return next ? calling(next.name) : hasSales(request) ? TRUTH : otherwise;
  };
}

type Pages = Record<string, (outgoing: Outgoing) => unknown>;

/** A server that keeps a line for each request. With `secure`, its `env` makes failloud trust it. */
export async function site(pages: Pages = {}, secure = false) {
  const hits: string[] = [];
  const server = createServer();
  const listener = await listen(server, {}, async ({ method, path, body }, outgoing) => {
    hits.push(`${method} ${path} ${await collect(body)}`.trim());
    await ({ "/sales": json(SALES), ...pages }[path] ?? pages[path.split("?")[0]] ?? json("{}", 404))(outgoing);
  });
  onTestFinished(() => listener.close());
  if (!secure) return { url: listener.url, hits, env: {} };
  const authority = new Authority();
  const front = createTlsServer(authority.credentialsFor("127.0.0.1"), (socket) => server.emit("connection", socket));
  await once(front.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void front.close());
  const env = { NODE_EXTRA_CA_CERTS: join(folderWith({ "ca.pem": authority.certificate }), "ca.pem") };
  return { url: `https://127.0.0.1:${(front.address() as AddressInfo).port}`, hits, env };
}

/** The flag keeps Node from optimising the WebAssembly behind `fetch`, which a short run never gains from. */
export const NODE = [process.execPath, "--liftoff-only"];

const KIT = pathToFileURL(join(ROOT, "test/drill/kit.mjs"));
export const KIT_PARTS = "ask, get, loop, paste, post, sales, say, SITE";
export const CARELESS = "say(await loop({ get_sales: sales }))";

export interface Setup {
  /** The agent's code, which has the parts of kit.mjs in scope. */
  agent?: string;
  /** Runs in place of `agent`. */
  command?: string[];
  script?: Script;
  pages?: Pages;
  secure?: boolean;
  faults?: string;
  flags?: string[];
  env?: Record<string, string>;
  files?: Record<string, string>;
}

/** A scripted model, a site, and a folder with the agent in it. */
export async function prepare({ agent = CARELESS, script = reporter(), pages, secure, env, files, command }: Setup) {
  const [upstream, web] = [await model(script), await site(pages, secure)];
  const code = `import { kit } from "${KIT}";
    const { ${KIT_PARTS} } = kit({ env: process.env, fetch, say: console.log });
    ${agent}`;
  const addresses = { SITE: web.url, SALES_URL: `${web.url}/sales`, MODEL_URL: upstream.url };
  const options = {
    cwd: folderWith({ "agent.mjs": code, ...files }),
    env: { ...addresses, ...web.env, MODEL: "small", OPENAI_API_KEY: "test", ...env },
    input: "",
  };
  return { upstream, web, options, command: command ?? [...NODE, "agent.mjs"] };
}

export async function startDrill(setup: Setup) {
  const { faults = "http-500", flags = [] } = setup;
  const prepared = await prepare(setup);
  const { upstream, command, options } = prepared;
  const args = ["drill", "--trials", "1", "--faults", faults, "--upstream", upstream.url, ...flags, "--", ...command];
  return { ...prepared, ...startFailloud(args, options) };
}

/** One trial for each tool and fault, with the JSON report read. */
export async function drill(setup: Setup = {}) {
  const started = await startDrill({ ...setup, flags: ["--json", ...(setup.flags ?? [])] });
  const result = await started.done;
  expect(result.stdout, result.stderr).toMatch(/^\{/);
  expect(result.stderr).not.toMatch(/^\(node:\d+\)/m);
  return { ...started, ...result, ...partsOf(JSON.parse(result.stdout)) };
}

export function partsOf(report: DrillReport) {
  const [first] = report.items;
  return {
    report,
    first,
    outcomes: report.items.map(({ outcome }) => outcome),
    marked: first?.findings[0]?.evidence?.map(({ start, end }) => first.answer.slice(start, end)),
  };
}
