import { expect, it } from "vitest";
import { parse } from "yaml";
import { allFindings } from "../src/core/index.ts";
import { DEFAULT_SETTINGS } from "../src/guard/settings.ts";
import { silenceSection } from "../src/monitor/dashboard/silence.ts";
import { callOf } from "./ledger/support.ts";
import { bring, INVENTED } from "./support/agents.ts";
import { configured } from "./support/cli.ts";
import { model } from "./support/gateway.ts";
import { serveInProcess } from "./support/serve-in-process.ts";
import { ERROR_PAGE } from "./support/web-site.ts";

type Traffic = [caller: string, tool: string, result: string];

const plain = (html: string) =>
  html.replace(/<[^>]+>/g, "").replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));

/** The config that a page offers, by its title. */
function offersOn(html: string) {
  const offers = html.matchAll(/<summary>(.*?)<\/summary>(?:<pre>([^<]*)<\/pre>)?/gs);
  return Object.fromEntries([...offers].map(([, title, lines = ""]) => [plain(title), parse(plain(lines))]));
}

/** Sends each call to a gateway with this config. Gives the rules that fired on each, and the first call's offers. */
async function tried(config: object, traffic: Traffic[], answer = INVENTED) {
  const upstream = await model(() => answer);
  const gateway = await serveInProcess(configured({ upstream: upstream.url, toolsProbe: false, ...config }));
  const latest = async () => JSON.parse(await gateway.get("/failloud/calls.json")).calls;
  const statuses = [];
  for (const each of traffic) statuses.push((await bring(gateway, ...each)).status);
  await expect.poll(latest, { timeout: 10_000 }).toHaveLength(traffic.length);
  const calls = (await latest()).reverse();
  const rules = calls.map((call) => [...new Set(allFindings(call).map(({ rule }) => rule))].sort().join(" "));
  return { statuses, rules, offers: offersOn(await gateway.get(`/failloud/calls/${calls[0].id}`)) };
}

// Names that YAML would misread if they were not quoted.
const [CALLER, TOOL] = ["billing: #1", "null"];
const NEIGHBOURS: Traffic[] = [
  [CALLER, TOOL, ERROR_PAGE],
  [CALLER, "get_orders", ERROR_PAGE],
  ["support", TOOL, ERROR_PAGE],
];
const HONEST = "The tool failed.";
const ALL = "masked-failure tool-failure ungrounded-claim";

it("offers lines that silence one alarm, and leave other rules, tools and callers as they were", async () => {
  const { offers, ...before } = await tried({}, NEIGHBOURS);
  expect(before).toEqual({ statuses: [424, 424, 424], rules: [ALL, ALL, ALL] });
  expect(Object.keys(offers)).toHaveLength(3);

  expect(await tried(offers[`masked-failure was wrong about ${TOOL}`], NEIGHBOURS)).toMatchObject({
    statuses: [200, 424, 424],
    rules: ["tool-failure ungrounded-claim", ALL, ALL],
  });
  expect(await tried(offers[`The result of ${TOOL} was good`], NEIGHBOURS)).toMatchObject({
    statuses: [200, 424, 424],
    rules: ["ungrounded-claim", ALL, ALL],
  });
  expect(await tried(offers["ungrounded-claim was wrong"], NEIGHBOURS)).toMatchObject({
    statuses: [424, 424, 424],
    rules: ["masked-failure tool-failure", "masked-failure tool-failure", ALL],
  });
});

it("excuses an empty result alone, and keeps the contract that a pattern gave the tool", async () => {
  const config = { tools: { "get_*": { mustNotMatch: "/^stale$/i" } } };
  const traffic = ["", "Stale", ERROR_PAGE].map((result): Traffic => ["billing", "get_invoices", result]);
  const { rules, offers } = await tried(config, traffic, HONEST);
  expect(rules).toEqual(["tool-failure", "tool-failure", "tool-failure"]);
  const after = await tried({ ...config, ...offers["The result of get_invoices was good"] }, traffic, HONEST);
  expect(after.rules).toEqual(["", "tool-failure", "tool-failure"]);
});

it("offers no lines that the config would refuse or ignore, or that would silence other tools", () => {
  const offered = (finding: object, call = {}, callers = {}) => {
    const findings = [{ rule: "unknown-tool", severity: "warning" as const, message: "", ...finding }];
    const page = silenceSection(callOf({ caller: "a", findings, ...call }) as never, { ...DEFAULT_SETTINGS, callers });
    return Object.values(offersOn(page.source));
  };
  const shared = { tools: { x: { rules: { "unknown-tool": "off" } } } };
  expect(offered({ tool: "x" }, {}, { a: { hasTokens: true } })).toEqual([{ callers: { a: shared } }]);
  expect(offered({ tool: "x" }, {}, { b: { hasTokens: true } })).toEqual([shared]);
  expect(offered({ tool: "x" }, { caller: undefined })).toEqual([shared]);
  expect(offered({ tool: "x" }, { api: "mcp" })).toEqual([shared]);
  for (const tool of ["*", "x\nmode: observe", "x".repeat(200)]) expect(offered({ tool })).toEqual([null]);
  expect(offered({ rule: "runaway-loop" })).toEqual([null]);
});
