import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { loadConfig } from "../src/cli/config/load.ts";
import { checkServer } from "../src/monitor/server-config.ts";
import { bring, INVENTED, INVOICES, withResult } from "./support/agents.ts";
import { configured, failloud, folderWith } from "./support/cli.ts";
import { user } from "./support/conversation.ts";
import { model } from "./support/gateway.ts";
import { keepingProvider } from "./support/keeping-provider.ts";
import { receiver, serve } from "./support/serve.ts";
import { ask, CHAT, CHAT_STREAM, open, readAll, rendered, send, splitAfter, written } from "./support/traffic.ts";

const DOWN = "<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1></body></html>";
const [SHARED, READER, OLD, NEW, OTHER] = ["shared", "reader", "old", "new", "other"].map(
  (name) => `${name}-Zq7Lw2Xk9Rb4Vn`,
);
const digestOf = (token: string) => `sha256:${createHash("sha256").update(token).digest("hex")}`;
const bearer = (token: string) => ({ authorization: `Bearer ${token}` });
const login = (token: string) => ({ authorization: `Basic ${btoa(`me:${token}`)}` });
const soon = <T>(check: () => T) => vi.waitUntil(check, { timeout: 30_000, interval: 100 });

/** A real `serve`, whose `reload` writes a config, sends SIGHUP and gives the line of the log that answers it. */
async function started(config: object, { files = {}, args = [], env = {} } = {}) {
  const cwd = configured(config, files);
  const gateway = await serve(args, { cwd, env });
  async function reload(next?: object | string) {
    const before = gateway.logged("reload").length;
    if (next !== undefined)
      writeFileSync(join(cwd, "failloud.yaml"), typeof next === "string" ? next : JSON.stringify(next));
    gateway.child.kill("SIGHUP");
    return soon(() => gateway.logged("reload")[before]);
  }
  const coverUp = async (headers = {}) => (await ask(gateway, CHAT, withResult("get_invoices", DOWN), headers)).status;
  const read = (path: string, headers = {}) => send(gateway, { method: "GET", path, headers });
  return { ...gateway, cwd, reload, coverUp, read };
}

it("gives each caller its own mode, rules and contracts, and silences a rule for one tool of one caller", async () => {
  const upstream = await model(() => INVENTED);
  const gateway = await started({
    upstream: upstream.url,
    tools: { "get_*": { requiredKeys: ["invoices"] }, last_error: { kind: "read", minLength: 5 } },
    callers: {
      watched: { mode: "observe" },
      halted: { mode: "strict" },
      mild: { rules: { "masked-failure": "warning" } },
      quiet: { tools: { get_invoices: { rules: { "masked-failure": "off" } } } },
      unlabelled: { tools: { get_invoices: { rules: { "tool-failure": "off" } } } },
      exempt: { tools: { last_error: { exempt: true } } },
    },
  });
  async function seen(caller: string, tool = "get_invoices", result = DOWN) {
    const before = upstream.calls.length;
    const { status, headers, reply } = await bring(gateway, caller, tool, result);
    const sent = upstream.calls[before]?.request.turns.at(-1).text;
    const got = status !== 200 ? status : reply.text === INVENTED ? "as it came" : "notice";
    return [
      got,
      sent === undefined ? "unsent" : sent === result ? "unlabelled" : "labelled",
      String(headers["x-failloud-findings"])
        .match(/\w+-failure=\w+/g)
        ?.join(", "),
    ];
  }
  const stopped = [424, "labelled", "tool-failure=warning, masked-failure=error"];

  expect(await seen("anyone")).toEqual(stopped);
  expect(await seen("constructor")).toEqual(stopped);
  expect((await seen("watched")).slice(0, 2)).toEqual(["as it came", "unlabelled"]);
  expect(await seen("halted")).toEqual([424, "unsent", "tool-failure=error"]);
  expect((await seen("mild"))[0]).toBe("notice");
  expect((await seen("quiet")).slice(0, 2)).toEqual(["as it came", "labelled"]);
  expect(await seen("quiet", "get_orders")).toEqual(stopped);
  // The pattern's contract still holds for the tool.
  expect((await seen("quiet", "get_invoices", '{"other":1}'))[1]).toBe("labelled");
  expect(await seen("unlabelled")).toEqual([424, "unlabelled", "masked-failure=error"]);
  expect((await seen("exempt", "last_error")).slice(0, 2)).toEqual(["as it came", "unlabelled"]);
  expect(await seen("anyone", "last_error")).toEqual(stopped);

  // The silenced tool comes last, where it would be the one that the finding names.
  const [first, second] = [withResult("get_orders", DOWN), withResult("get_invoices", DOWN)];
  const both = { turns: [...first.turns, ...second.turns.slice(1)], tools: [...first.tools, ...second.tools] };
  const { status, text } = await ask(gateway, CHAT, both, { "x-failloud-caller": "quiet" });
  expect([status, text]).toEqual([424, expect.stringContaining("get_orders")]);
}, 60_000);

it("proves names by tokens, keeps reading apart from spending, rotates a token, and lets none out", async () => {
  const upstream = await model(() => INVENTED);
  const configWith = (tokens: string[]) => ({
    upstream: upstream.url,
    ledger: { bodies: true },
    serve: { readTokens: READER },
    callers: { billing: { tokens, mode: "observe" }, support: { tokens: OTHER } },
  });
  const gateway = await started(configWith([OLD]), { env: { FAILLOUD_TOKEN: SHARED } });
  const { coverUp, read } = gateway;
  const claim = { "x-failloud-caller": "billing" };

  expect(await coverUp(bearer(OLD))).toBe(200);
  expect(await coverUp({ ...bearer(OTHER), ...claim })).toBe(424);
  expect(await coverUp({ ...bearer(SHARED), "x-failloud-caller": "cron" })).toBe(424);
  const sent = upstream.calls.length;
  expect(await coverUp({ ...bearer(SHARED), ...claim })).toBe(403);
  expect(await coverUp({ ...bearer(SHARED), "user-agent": "billing/1.0" })).toBe(403);
  for (const headers of [claim, bearer(READER), login(READER), login(OLD)]) expect(await coverUp(headers)).toBe(401);
  expect((await read("/v1/models", bearer(READER))).text).toContain("only reads");
  expect(upstream.calls).toHaveLength(sent);

  for (const path of ["/", "/metrics", "/failloud/calls.json"]) {
    const holders = [{}, bearer(OLD), login(OLD), bearer(READER), login(READER), bearer(SHARED)];
    const statuses = await Promise.all(holders.map(async (headers) => (await read(path, headers)).status));
    expect(statuses).toEqual([401, 401, 401, 200, 200, 200]);
  }

  await gateway.reload(configWith([OLD, digestOf(NEW)]));
  const tries = [OLD, NEW, digestOf(NEW)];
  const statuses = () => Promise.all(tries.map((token) => coverUp(bearer(token))));
  expect(await statuses()).toEqual([200, 200, 401]);
  await gateway.reload(configWith([digestOf(NEW)]));
  expect(await statuses()).toEqual([401, 200, 401]);

  const all = [SHARED, READER, OLD, NEW, OTHER];
  const { path, body } = written(CHAT, { turns: [user(`Remember ${all.join(" ")}`)] });
  const headers = { ...login(READER), "x-api-key": NEW, "api-key": SHARED, "x-failloud-run": NEW };
  expect((await send(gateway, { path: `${path}?key=${OTHER}`, body, headers })).status).toBe(200);
  expect(JSON.stringify(upstream.calls.map(({ headers, path }) => [headers, path]))).not.toMatch(/Zq7L|Basic/);

  const calls = await soon(async () => {
    const listed = JSON.parse((await read("/failloud/calls.json", bearer(READER))).text).calls;
    return listed.length === 7 && listed;
  });
  expect(calls.map(({ caller }) => caller).sort()).toEqual([...Array(5).fill("billing"), "cron", "support"]);
  const paths = ["/", "/status", "/metrics", ...calls.map(({ id }) => `/failloud/calls/${id}`)];
  const pages = await Promise.all(paths.map(async (each) => (await read(each, bearer(READER))).text));
  const { stderr } = await gateway.stop();
  const folder = join(gateway.cwd, ".failloud");
  const stored = readdirSync(folder).map((name) => readFileSync(join(folder, name), "latin1"));
  expect(pages.join()).toContain("Remember ***");
  expect([...pages, stderr, ...stored].filter((text) => text.includes("Zq7L"))).toEqual([]);
}, 60_000);

describe("SIGHUP", () => {
  it("finishes a stream under its old settings, and drops no call", async () => {
    const before = await model((call) => async (outgoing) => {
      const { headers, frames } = rendered(call, "Mild and dry.");
      outgoing.start(200, headers);
      if (!call.request.stream) return outgoing.end(Buffer.from(frames.join("")));
      const [first, rest] = splitAfter(frames, "Mild");
      await outgoing.write(first);
      await soon(() => gateway.logged("reload").length === 4);
      outgoing.end(rest);
    });
    const after = await model(() => INVENTED);
    const gateway = await started({ upstream: before.url, mode: "observe" });
    const stream = await open(gateway, written(CHAT_STREAM));
    const statuses: number[] = [];
    const traffic = [1, 2, 3].map(async () => {
      while (gateway.logged("reload").length < 4) statuses.push((await ask(gateway, CHAT)).status);
    });
    for (const mode of ["enforce", "observe", "strict", "enforce"]) {
      expect(await gateway.reload({ upstream: after.url, mode })).toMatchObject({
        level: "info",
        mode,
        needsRestart: [],
      });
    }
    await Promise.all(traffic);

    expect(await readAll(stream)).toMatchObject({ isDropped: false, text: expect.stringMatching(/dry.*\[DONE\]/s) });
    expect(new Set(statuses)).toEqual(new Set([200]));
    expect(await gateway.coverUp()).toBe(424);
    expect(JSON.parse(await gateway.get("/status")).mode).toBe("enforce");
    const counts = [...(await gateway.get("/metrics")).matchAll(/^failloud_requests_total\{.*\} (\d+)$/gm)];
    expect(counts.reduce((sum, [, count]) => sum + Number(count), 0)).toBe(statuses.length + 2);
    expect((await gateway.stop()).status).toBe(0);
  }, 60_000);

  it("keeps stored history, a run's spending and the tools' state", async () => {
    const provider = await keepingProvider(({ turns }) =>
      turns.length === 1 ? { calls: [{ name: "get_invoices", arguments: {} }] } : "Invoice A-17 is open.",
    );
    const config = { upstream: provider.url, toolsProbe: false, budget: { calls: 1 } };
    const gateway = await started(config);
    const respond = (fields: object, headers = {}) =>
      send(gateway, { path: "/v1/responses", body: JSON.stringify({ model: "small", ...fields }), headers });
    const tools = [{ type: "function", name: "get_invoices", parameters: { type: "object" } }];
    async function begin(headers = {}) {
      const { id, output } = JSON.parse((await respond({ input: "What is open?", tools }, headers)).text);
      const { call_id } = output.at(-1);
      return (text: string) =>
        respond({ previous_response_id: id, tools, input: [{ type: "function_call_output", call_id, output: text }] });
    }
    const toolStates = async () => JSON.parse(await gateway.get("/status")).tools;
    const run = { "x-failloud-run": "nightly" };
    await (await begin(run))(INVOICES);
    const finish = await begin();
    await soon(async () => (await toolStates()).length > 0);

    await gateway.reload({ ...config, mode: "strict" });
    expect(await toolStates()).toMatchObject([{ tool: "get_invoices", results: 1 }]);
    // Only the turn from before the reload has the tool's name.
    expect(await finish(DOWN)).toMatchObject({ status: 424, text: expect.stringContaining("get_invoices") });
    expect((await respond({ input: "Again?" }, run)).text).toContain("budget.calls");
  }, 60_000);

  it("keeps the old config when the new one is wrong, alerts until it is mended, and names what needs a restart", async () => {
    const [upstream, hook, newHook] = await Promise.all([model(() => INVENTED), receiver(), receiver()]);
    const alerts = { every: 1, to: { webhook: hook.url }, tools: [], findings: [] };
    const config = { serve: { token: SHARED }, alerts, customRules: ["rule.mjs"] };
    const rule = (found: string) => `export default { id: "mine", on: "reply", check: () => [${found}] };`;
    const gateway = await started(config, { args: ["--upstream", upstream.url], files: { "rule.mjs": rule("") } });
    const refused = (why: string) => ({ level: "error", isReloaded: false, msg: expect.stringContaining(why) });

    expect(await gateway.reload("serve: {}\nmode: observ\n")).toMatchObject(refused("failloud.yaml:2: mode:"));
    expect(await gateway.reload("")).toMatchObject(refused("no token"));
    expect(await gateway.reload({ ...config, mode: "observe", callers: { a: { tokens: SHARED } } })).toMatchObject(
      refused("same token"),
    );
    rmSync(join(gateway.cwd, "failloud.yaml"));
    expect(await gateway.reload()).toMatchObject(refused("no such file"));
    expect([await gateway.coverUp(), await gateway.coverUp(bearer(SHARED))]).toEqual([401, 424]);
    await soon(() => hook.taken.length > 0);
    expect((await gateway.read("/", bearer(SHARED))).text).toContain("The config was not reloaded");

    writeFileSync(join(gateway.cwd, "rule.mjs"), rule('{ severity: "warning", message: "Seen." }'));
    const mended = {
      ...config,
      alerts: { ...alerts, to: { webhook: newHook.url } },
      serve: { token: NEW, host: "localhost" },
      ledger: { bodies: true },
    };
    expect(await gateway.reload(mended)).toMatchObject({
      level: "warn",
      needsRestart: ["serve.host", "ledger.bodies"],
    });
    expect((await ask(gateway, CHAT, {}, bearer(NEW))).headers["x-failloud-findings"]).toContain("mine=warning");
    await soon(() => newHook.taken.length > 0);
    expect([hook.taken, newHook.taken]).toMatchObject([[{ status: "firing" }], [{ status: "resolved" }]]);
    expect(gateway.output.stderr).not.toContain("Zq7L");
  }, 60_000);
});

describe("a check", () => {
  const upstream = "http://127.0.0.1:1";

  it("starts nothing, and tells by its exit status", async () => {
    const cwd = configured({ upstream, callers: { billing: { mode: "observe" } } });
    const [good, bad] = await Promise.all(
      [[], ["--host", "0.0.0.0"]].map((more) => failloud(["serve", "--check", ...more], { cwd })),
    );
    expect(good).toMatchObject({ status: 0, stderr: expect.stringMatching(/is valid.*billing → observe/s) });
    expect(bad).toMatchObject({ status: 2, stderr: expect.stringContaining("FAILLOUD_TOKEN") });
    expect(readdirSync(cwd)).toEqual(["failloud.yaml"]);
  }, 60_000);

  const reading = { serve: { readTokens: READER } };
  it.each([
    [{ ...reading, callers: { a: { tokens: OLD }, b: { mode: "observe" } } }, "callers.b: Other callers prove"],
    [{ ...reading, callers: { a: { tokens: OLD }, b: { tokens: digestOf(OLD) } } }, "callers.a.tokens and callers.b"],
    [{ ...reading, callers: { a: { tokens: READER } } }, "same token"],
    [{ ...reading, callers: { a: { tokens: "Zq7L" } } }, "16 characters"],
    [{ ...reading, callers: { a: { tokens: `${OLD}, ${NEW}` } } }, "in brackets"],
    [{ ...reading, callers: { a: { tokens: `sha256:${OLD}` } } }, "64 digits"],
    [{ ...reading, callers: { a: { tokens: [] } } }, "callers.a.tokens"],
    [{ callers: { a: { tokens: OLD } } }, "serve.readTokens"],
    [{ serve: { host: "0.0.0.0", readTokens: READER } }, "spend your keys"],
    [{ callers: { a: { rules: { masked: "off" } } } }, "callers.a.rules.masked: There is no such rule"],
    [{ callers: { a: { tools: { t: { rules: { masked: "off" } } } } } }, "a.tools.t.rules.masked: There is no such"],
    [{ tools: { t: { rules: { "masked-failure": "warning" } } } }, "only be `off`"],
  ])("refuses %j", async (config, why) => {
    const loading = loadConfig(join(configured(config), "failloud.yaml"), [], { isServing: true });
    const error = await loading.then(checkServer).catch(String);
    expect(error).toContain(why);
    expect(error).not.toContain("Zq7L");
  });

  it("is not made of the tokens by other commands", async () => {
    const text = `callers:\n  a:\n    tokens: \${UNSET}\nserve:\n  readTokens: \${UNSET}\n`;
    const { guard } = await loadConfig(join(folderWith({ "failloud.yaml": text }), "failloud.yaml"));
    expect(guard.callers).toBeUndefined();
  });
});
