import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { attemptOf, callOf, ledgerAt, store } from "./ledger/support.ts";
import { bring, INVENTED, INVOICES, withResult } from "./support/agents.ts";
import { configured } from "./support/cli.ts";
import { assistant, user } from "./support/conversation.ts";
import { model } from "./support/gateway.ts";
import { receiver } from "./support/serve.ts";
import { serveInProcess } from "./support/serve-in-process.ts";
import { statusOf } from "./support/status.ts";
import { afterTool, ask, CHAT, raw, send, WAYS, WEATHER, WEATHER_CALL, written } from "./support/traffic.ts";
import { ERROR_PAGE } from "./support/web-site.ts";

const FINE = "That is all I have.";
const coveringUp = ({ request }) => (request.turns.some(({ text }) => text.includes("<html")) ? INVENTED : FINE);

async function serving(script, config = {}) {
  const [upstream, hook] = await Promise.all([model(script), receiver()]);
  const cwd = configured({
    upstream: upstream.url,
    toolsProbe: false,
    alerts: { to: [{ webhook: hook.url }] },
    ...config,
  });
  const gateway = await serveInProcess(cwd);
  const json = async (query = "") => JSON.parse(await gateway.get(`/failloud/calls.json${query}`));
  const stored = (count: number) => expect.poll(async () => (await json("?limit=200")).calls.length).toBe(count);
  return { ...gateway, cwd, hook, json, stored };
}

it("names a broken tool and its caller everywhere, stays in service, and clears", async () => {
  const gateway = await serving(coveringUp);
  await bring(gateway, "billing", "get_invoices", INVOICES);
  for (let n = 0; n < 4; n++) expect((await bring(gateway, "billing", "get_invoices", ERROR_PAGE)).status).toBe(424);
  for (let n = 0; n < 6; n++) await bring(gateway, "support", "get_invoices", INVOICES);
  await gateway.stored(11);

  const status = await statusOf(gateway);
  expect(status).toMatchObject({ code: 200, state: "degraded", brokenTools: 1 });
  expect(status.summary).toMatch(/^Degraded: get_invoices is broken for billing, since \d{4}-.* UTC/);
  expect(status.capabilities).toContainEqual(expect.objectContaining({ name: "answers", state: "verified" }));
  const failures = (await gateway.json("?rule=tool-failure")).calls;
  expect(status.tools).toMatchObject([
    { caller: "billing", state: "broken", since: failures.at(-1).time, results: 5, broken: 4, stopped: 4, marked: 0 },
    { caller: "support", state: "working", results: 6, broken: 0 },
  ]);
  expect((await gateway.get("/metrics")).split("\n")).toEqual(
    expect.arrayContaining([
      'failloud_tool_broken{tool="get_invoices",caller="billing"} 1',
      'failloud_tool_broken{tool="get_invoices",caller="support"} 0',
      'failloud_tool_broken_ratio{tool="get_invoices",caller="billing"} 0.8',
      'failloud_tool_day_events{tool="get_invoices",caller="billing",event="stopped"} 4',
      'failloud_tool_failures_total{kind="error-page",tool="get_invoices"} 4',
    ]),
  );
  const messages = () => gateway.hook.taken.filter(({ alert }) => alert.startsWith("tool:"));
  await expect.poll(messages).toMatchObject([{ status: "firing", tool: "get_invoices", caller: "billing" }]);
  const [{ title, message, url }] = messages();
  expect([title, message]).toEqual(["The tool get_invoices is broken for billing", expect.stringContaining(url)]);
  expect(await (await fetch(url)).text()).toContain("Stopped: failloud gave the caller the error masked-failure.");

  for (let n = 0; n < 5; n++) await bring(gateway, "billing", "get_invoices", INVOICES);
  await expect.poll(messages).toMatchObject([{}, { status: "resolved" }]);
  await expect.poll(() => statusOf(gateway)).toMatchObject({ brokenTools: 0, alerts: { firing: [] } });
});

it("does not alert twice for a broken tool because of a stray cover-up elsewhere", async () => {
  const gateway = await serving(coveringUp);
  const alerts = () => gateway.hook.taken.map(({ alert }) => alert);
  const request = withResult("get_stock", ERROR_PAGE);
  const stray = () => ask(gateway, CHAT, request, { "x-failloud-caller": "support" });
  for (let n = 0; n < 4; n++) await bring(gateway, "billing", "get_invoices", ERROR_PAGE);
  await stray();
  await gateway.stored(5);
  const stored = Date.now();
  await expect.poll(async () => Date.parse((await statusOf(gateway)).alerts.checked)).toBeGreaterThan(stored);
  expect((await statusOf(gateway)).alerts.firing).toMatchObject([{ tool: "get_invoices" }]);

  for (let n = 0; n < 2; n++) await stray();
  await expect.poll(alerts).toEqual(["tool:get_invoices billing", "findings:masked-failure"]);
  expect((await statusOf(gateway)).summary).toMatch(/for billing, since .* UTC; many calls have masked-failure\.$/);
});

it("stays in service when cover-ups fire an alert that cannot be delivered", async () => {
  const gateway = await serving(coveringUp);
  gateway.hook.status = 500;
  const request = withResult("get_invoices", ERROR_PAGE);
  for (let n = 0; n < 3; n++) await ask(gateway, CHAT, request, { "x-failloud-caller": "billing" });
  await expect.poll(async () => (await statusOf(gateway)).alerts.undelivered).toHaveLength(1);
  expect(await statusOf(gateway)).toMatchObject({
    code: 200,
    tools: [{ state: "flaky", results: 1, stopped: 3 }],
    alerts: { firing: [{ message: expect.stringContaining("from billing, about get_invoices") }] },
  });
});

it("alerts only for the tools that the config names, and links to the address that it gives", async () => {
  const hook = await receiver();
  const alerts = { to: [{ webhook: hook.url }], tools: ["get_*"] };
  const gateway = await serving(() => "It failed.", { alerts, serve: { url: "https://guard.example.com" } });
  for (const name of ["fetch_page", "get_invoices"])
    for (let n = 0; n < 3; n++) await bring(gateway, "a", name, ERROR_PAGE);
  await expect.poll(() => hook.taken).toMatchObject([{ tool: "get_invoices" }]);
  expect(hook.taken[0].url).toMatch(/^https:\/\/guard.example.com\/failloud\/calls\/\w+$/);
});

it("takes failing tests, a refusal and an empty search for tools that work", async () => {
  const gateway = await serving(() => FINE);
  for (let n = 0; n < 3; n++) {
    await bring(gateway, "a", "bash", "FAIL src/sum.test.ts\nTests: 2 failed, 5 passed\nExit code: 1", {
      command: "npm test",
    });
    await bring(gateway, "a", "search_docs", "[]", { query: "refunds" });
    await bring(gateway, "a", "charge_card", '{"error":"Insufficient balance"}');
  }
  await gateway.stored(9);
  expect((await statusOf(gateway)).tools).toMatchObject(Array(3).fill({ state: "working", results: 3, broken: 0 }));
});

it("counts a result once in every dialect, and again only when the model has asked again", async () => {
  const gateway = await serving(({ request }) => (request.turns.length === 1 ? WEATHER_CALL : "It failed."));
  const ways = WAYS.filter(({ stream }) => !stream);
  const converse = async (way) => {
    const headers = { "x-failloud-caller": way.api };
    const [call] = (await ask(gateway, way, { tools: [WEATHER] }, headers)).reply.calls;
    const turns = [
      afterTool("").turns[0],
      assistant("", call),
      { role: "tool", tool: call.name, call, text: ERROR_PAGE },
    ];
    for (const more of [[], [], [user("Well?")], [assistant("It failed."), user("And now?")]])
      await ask(gateway, way, { turns: [...turns, ...more], tools: [WEATHER] }, headers);
  };
  for (const way of [...ways, ...ways]) await converse(way);
  await gateway.stored(10 * ways.length);
  expect((await statusOf(gateway)).tools).toMatchObject(ways.map(() => ({ results: 2, broken: 2 })));
});

it("rests a model's state on its recent rate too", async () => {
  let isDown = false;
  const gateway = await serving(() => (isDown ? raw(429, "{}") : FINE), { alerts: { upstream: { count: 100 } } });
  let count = 0;
  const after = async (calls: number, down: boolean) => {
    isDown = down;
    for (let n = 0; n < calls; n++, count++) await ask(gateway, CHAT);
    await gateway.stored(count);
    const { code, capabilities } = await statusOf(gateway);
    return `${code} ${capabilities.find(({ name }) => name === "answers").state}`;
  };
  const states = [await after(9, false), await after(1, true), await after(4, true), await after(1, false)];
  expect([...states, await after(4, false)]).toEqual([
    "200 verified",
    "200 verified",
    "503 failing",
    "200 warning",
    "200 verified",
  ]);
});

it("in observe mode, logs a delivered reply as answered and says what enforce would have done", async () => {
  const gateway = await serving(coveringUp, { mode: "observe" });
  expect((await bring(gateway, "billing", "get_invoices", ERROR_PAGE)).reply.text).toBe(INVENTED);
  await gateway.stored(1);
  expect(gateway.logged("call")).toMatchObject([{ level: "warn", outcome: "answered", wouldHave: "stopped" }]);
  const text = (await gateway.get("/")).replace(/<[^>]+>/g, " ").replace(/\s+/g, " ");
  expect(text).toContain("stopped the answer billing masked-failure get_invoices 1 labelled a result billing");
  expect((await statusOf(gateway)).tools).toMatchObject([{ broken: 1, stopped: 0 }]);
});

it("says which callers have another mode, and what enforce would have done to them alone", async () => {
  const gateway = await serving(coveringUp, {
    callers: { billing: { mode: "observe" }, support: { mode: "enforce" } },
  });
  for (const caller of ["billing", "support"]) await bring(gateway, caller, "get_invoices", ERROR_PAGE);
  await gateway.stored(2);
  const text = (await gateway.get("/")).replace(/<[^>]+>/g, " ").replace(/\s+/g, " ");
  expect(text).toContain("enforce mode, but observe for billing ·");
  expect(text.match(/stopped the answer \w+/g)).toEqual(["stopped the answer billing"]);
});

describe("the calls as JSON", () => {
  it("take the list's filters and pages, and a caller's name in UTF-8", async () => {
    const gateway = await serving(() => FINE);
    const asBytes = Buffer.from("Büro 請求").toString("latin1");
    const { path, body } = written(CHAT, withResult("get_invoices", INVOICES));
    for (const caller of [asBytes, "caf\xe9", asBytes, asBytes])
      await send(gateway, { path, body: Buffer.from(body), headers: { "x-failloud-caller": caller } });
    await gateway.stored(4);
    const query = `?tool=get_invoices&caller=${encodeURIComponent("Büro 請求")}&limit=2`;
    const first = await gateway.json(query);
    const second = await gateway.json(`${query}&cursor=${first.next}`);
    expect([first.version, first.calls.length, second.calls.length, second.next]).toEqual([1, 2, 1, undefined]);
    expect((await gateway.json("?caller=caf%C3%A9")).calls).toHaveLength(1);
    const [call] = first.calls;
    expect(call.results).toEqual([{ tool: "get_invoices", outcome: "good" }]);
    expect((await gateway.json(`?since=${call.time}`)).calls).toEqual([call]);
    expect(JSON.parse(await gateway.get(`/failloud/calls/${call.id}.json`))).toEqual({ version: 1, call });

    for (const [path, status, error] of [
      [".json?tools=x", 400, 'no parameter "tools"'],
      [".json?since=yesterday", 400, "ISO 8601"],
      [".json?limit=500", 400, "from 1 to 200"],
      [".json?cursor=2", 400, "first page"],
      ["/absent.json", 404, "no such call"],
    ]) {
      const response = await send(gateway, { method: "GET", path: `/failloud/calls${path}` });
      expect([response.status, JSON.parse(response.text).error]).toEqual([status, expect.stringContaining(error)]);
    }
  });
});

it("links each count to the calls of its period, and stays small under any number of names", async () => {
  const gateway = await serving(() => FINE);
  const ledger = await ledgerAt(join(gateway.cwd, ".failloud/ledger.db"));
  const at = (time: number, more = {}) => callOf({ time, attempts: [attemptOf({ time })], ...more });
  const now = Date.now();
  await store(ledger, [at(now - 7_200_000, { outcome: "corrected" }), at(now, { outcome: "corrected" })]);
  const [, link] = /href="([^"]+)"><b>1<\/b> corrected/.exec(await gateway.get("/?range=hour"));
  expect((await gateway.get(link.replaceAll("&#38;", "&"))).match(/href="\/failloud\/calls\//g)).toHaveLength(1);

  const named = (name: string) => ({
    caller: name,
    observed: true,
    results: Array(3).fill({ tool: name, outcome: "broken" }),
    attempts: [attemptOf({ time: now, model: name })],
  });
  await store(
    ledger,
    Array.from({ length: 1500 }, (_, index) => at(now, named(`name-${index}`))),
  );
  for (const path of ["/", "/status", "/metrics"]) expect((await gateway.get(path)).length, path).toBeLessThan(300_000);
  expect(await statusOf(gateway)).toMatchObject({ brokenTools: 1500, hasMoreTools: true, tools: { length: 100 } });
});
