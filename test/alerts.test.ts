import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { configured, failloud } from "./support/cli.ts";
import { model } from "./support/gateway.ts";
import { receiver, serve } from "./support/serve.ts";
import { serveInProcess } from "./support/serve-in-process.ts";
import { statusOf } from "./support/status.ts";
import { ask, CHAT, deadServer, raw, server } from "./support/traffic.ts";

const statuses = (hook) => hook.taken.map(({ status }) => status);

const SAVE = `const { readFileSync, writeFileSync } = require("node:fs");
const { argv, env } = process;
writeFileSync("saved.json", JSON.stringify({ args: argv.slice(2), title: env.FAILLOUD_ALERT_TITLE, input: JSON.parse(readFileSync(0)) }));`;

async function askTimes(times, gateway, request = {}) {
  for (let count = 0; count < times; count++) await ask(gateway, CHAT, request);
}

describe("serve", () => {
  it("fires once on a rate of findings, recovers once, and sends heartbeats", async () => {
    let answer = "";
    const [upstream, hook, uptime] = await Promise.all([model(() => answer), receiver(), server()]);
    const cwd = configured({
      upstream: upstream.url,
      alerts: { to: { webhook: hook.url }, findings: { percent: 80 } },
      heartbeat: { url: `${uptime.url}/ping/abc` },
    });
    const gateway = await serveInProcess(cwd);
    await askTimes(3, gateway);
    await expect.poll(() => statuses(hook)).toEqual(["firing"]);
    expect(hook.taken[0]).toMatchObject({ alert: "findings:empty-reply", message: expect.stringContaining("3 of 3") });
    expect(await gateway.get("/metrics")).toContain("\nfailloud_alerts_firing 1\n");

    const beats = uptime.requests.length;
    await expect.poll(() => uptime.requests.length).toBeGreaterThan(beats + 1);
    expect(uptime.requests[0]).toMatchObject({ method: "GET", path: "/ping/abc" });
    answer = "Mild.";
    await askTimes(5, gateway);
    await expect.poll(() => statuses(hook)).toEqual(["firing", "resolved"]);
    await gateway.stop();
    expect(statuses(hook)).toEqual(["firing", "resolved"]);
    expect(statuses({ taken: gateway.logged("alert") })).toEqual(["firing", "resolved"]);
  });

  it("shows and retries what it cannot deliver, and carries on after being killed", async () => {
    let answer: ReturnType<typeof raw> | string = raw(404, "{}");
    const [upstream, down, up] = await Promise.all([model(() => answer), receiver(500), receiver()]);
    const to = [{ webhook: `${down.url}/secret-path` }, { webhook: up.url }];
    // Without it, each process would link to its own port.
    const address = { serve: { url: "https://guard.example.com" } };
    const heartbeat = { url: `${down.url}/secret-ping`, every: 1 };
    const cwd = configured({ ...address, alerts: { to, every: 1 }, heartbeat });
    const first = await serve(["--upstream", upstream.url], { cwd });
    await askTimes(3, first);
    await expect.poll(() => first.logged("alert-undelivered").length).toBeGreaterThan(1);
    const [status, page, metrics] = await Promise.all(["/status", "/", "/metrics"].map(first.get));
    const error = `${new URL(down.url).host} answered with status 500`;
    expect(JSON.parse(status)).toMatchObject({
      state: "failing",
      alerts: {
        undelivered: [{ alert: expect.stringMatching(/^upstream:/), status: "firing", channel: "webhook", error }],
      },
    });
    expect(page).toContain(error);
    expect(metrics).toContain("\nfailloud_alerts_undelivered 1\n");
    expect(first.logged("job")[0].msg).toBe(`The heartbeat job failed: ${error}`);
    const { stderr } = await first.stop("SIGKILL");
    expect(stderr + status + page + metrics).not.toContain("secret-");

    const fixed = await receiver();
    const alerts = { to: [{ webhook: fixed.url }, to[1]] };
    writeFileSync(join(cwd, "failloud.yaml"), JSON.stringify({ ...address, upstream: upstream.url, alerts }));
    const second = await serveInProcess(cwd);
    answer = "Mild.";
    await askTimes(1, second);
    // A kill in the middle of a delivery leaves it leased for 30 seconds.
    await expect.poll(() => statuses(fixed), { timeout: 45_000 }).toEqual(["firing", "resolved"]);
    await expect.poll(() => up.taken).toEqual(fixed.taken);
    await expect.poll(async () => (await statusOf(second)).alerts).toMatchObject({ firing: [], undelivered: [] });
  });

  it("tells of a rejected key and of its recovery, and a caller's own 400 changes nothing", async () => {
    let answer: ReturnType<typeof raw> | string = raw(401, "{}");
    const [upstream, hook] = await Promise.all([model(() => answer), receiver()]);
    const cwd = configured({ upstream: upstream.url, alerts: { to: { webhook: `${hook.url}/path` } } });
    const gateway = await serveInProcess(cwd);
    expect(gateway.logged("start").map(({ msg }) => msg)).toContain(`alerts → webhook (${new URL(hook.url).host})`);
    await askTimes(3, gateway);
    const title = `${upstream.url} keeps failing for the model "small"`;
    await expect
      .poll(() => hook.taken)
      .toMatchObject([{ title, message: expect.stringMatching(/401. Check the key/) }]);
    expect(gateway.logged("call")[0].reason).toContain("Check the key");
    expect(await gateway.get("/failloud/calls")).toContain("status 401");

    answer = "Mild.";
    await askTimes(1, gateway);
    answer = raw(400, "{}");
    await askTimes(1, gateway);
    await expect.poll(() => gateway.get("/failloud/calls")).toContain("status 400");
    await expect
      .poll(() => hook.taken[1])
      .toMatchObject({ status: "resolved", title: `It is no longer true that ${title}` });
    expect((await statusOf(gateway)).code).toBe(200);
  });

  it("tells of an outage, and then only warns of the fallback that is still dead", async () => {
    let answer: ReturnType<typeof raw> | string = raw(500, "{}");
    const [upstream, dead, hook] = await Promise.all([model(() => answer), deadServer(), receiver()]);
    const alerts = { to: { webhook: hook.url } };
    const gateway = await serveInProcess(configured({ upstream: upstream.url, fallbacks: dead.url, alerts }));
    await askTimes(3, gateway);
    await expect.poll(() => statuses(hook)).toEqual(["firing", "firing"]);
    expect((await statusOf(gateway)).code).toBe(503);
    answer = "Mild.";
    await askTimes(1, gateway);
    const summary = expect.stringContaining("a fallback is failing");
    await expect.poll(() => statusOf(gateway)).toMatchObject({ code: 200, state: "partial", summary });
  });

  it("tells of a ledger that was deleted", async () => {
    const [upstream, hook] = await Promise.all([model(() => "Mild."), receiver()]);
    const cwd = configured({ upstream: upstream.url, alerts: { to: { webhook: hook.url } } });
    await serveInProcess(cwd);
    rmSync(join(cwd, ".failloud"), { recursive: true });
    await expect.poll(() => hook.taken).toContainEqual(expect.objectContaining({ alert: "ledger:replaced" }));
  });

  it("tells of a ledger that is down, and of its return", async () => {
    const [upstream, hook] = await Promise.all([model(() => "Mild."), receiver()]);
    const cwd = configured(
      { upstream: upstream.url, alerts: { to: { webhook: hook.url } } },
      { ".failloud": "not a folder" },
    );
    const gateway = await serveInProcess(cwd);
    expect((await ask(gateway, CHAT)).reply.text).toBe("Mild.");
    await expect.poll(() => hook.taken).toMatchObject([{ alert: "ledger:down", status: "firing", severity: "error" }]);
    expect(await gateway.get("/metrics")).toMatch(/^failloud_ledger_up 0$/m);
    rmSync(join(cwd, ".failloud"));
    await expect.poll(() => statuses(hook)).toEqual(["firing", "resolved"]);
  });

  it("tells of the records that a shutdown could not store", async () => {
    const [upstream, hook] = await Promise.all([model(() => "Mild."), receiver()]);
    const cwd = configured(
      { upstream: upstream.url, alerts: { to: { webhook: hook.url } } },
      { ".failloud": "not a folder" },
    );
    const gateway = await serveInProcess(cwd);
    await askTimes(2, gateway);
    await gateway.stop();
    expect(hook.taken.at(-1)).toMatchObject({ alert: "ledger:losing", message: expect.stringContaining("2 calls") });
  });

  it("keeps a caller's text as text in every channel and in the log, and its key out", async () => {
    const name = "<!channel> @here ```[a](b) $(id) \u001b[2J\u009b\r\nActions: x\u0000 key-12345678";
    const [upstream, slack, ntfy] = await Promise.all([model(() => "Mild."), receiver(), server()]);
    const command = [process.execPath, "save.cjs", "$FAILLOUD_ALERT_TITLE"];
    const to = [{ slack: slack.url }, { ntfy: `${ntfy.url}/topic` }, { command }];
    const cwd = configured({ models: { fast: "small" }, alerts: { to, upstream: { count: 1 } } }, { "save.cjs": SAVE });
    const gateway = await serve(["--upstream", upstream.url], { cwd });
    await ask(gateway, CHAT, { model: name }, { authorization: "Bearer key-12345678" });
    const { stderr } = await gateway.stop();

    const title = `failloud keeps refusing the model "<!channel> @here \`\`\`[a](b) $(id) \uFFFD[2J\uFFFD Actions: x\uFFFD ************"`;
    const [heading, inside, after] = slack.taken[0].text.split("```");
    expect([heading, after]).toEqual(["failloud: firing\n", ""]);
    expect(inside).toContain("&lt;!channel&gt; @\u200Bhere '''[a](b)");
    expect(ntfy.requests[0]).toMatchObject({
      path: "/topic",
      headers: { title: "failloud: firing", priority: "high" },
    });
    expect(JSON.stringify(ntfy.requests[0].headers)).not.toMatch(/channel|actions/i);
    expect(String(ntfy.requests[0].body).split("\n")[0]).toBe(title);
    const saved = JSON.parse(readFileSync(join(cwd, "saved.json"), "utf8"));
    expect(saved).toMatchObject({ args: ["$FAILLOUD_ALERT_TITLE"], title, input: { title, status: "firing" } });
    expect(stderr.replaceAll("\n", "")).not.toMatch(/\p{Cc}|key-1234/u);
  });
});

describe("alert --test", () => {
  it("exits with 0 when every channel takes it", async () => {
    const hook = await receiver();
    const to = [
      { webhook: hook.url, headers: { Authorization: "Bearer abc" } },
      { slack: hook.url.replace("//", "//me:pw@") },
    ];
    const { status, stdout } = await failloud(["alert", "--test"], { cwd: configured({ alerts: { to } }) });
    expect([status, stdout]).toEqual([0, "pass webhook: delivered\npass slack: delivered\n"]);
    expect(hook.taken).toContainEqual(expect.objectContaining({ version: 1, status: "test" }));
    expect(hook.requests.map(({ headers }) => headers.authorization).sort()).toEqual(["Basic bWU6cHc=", "Bearer abc"]);
  });

  it("exits with 1 and says why for each channel that does not", async () => {
    const [good, dead] = await Promise.all([receiver(), deadServer()]);
    const moved = await server(raw(302, "", { location: good.url }));
    const to = [
      { webhook: good.url },
      { webhook: `${moved.url}/secret` },
      { ntfy: `${dead.url}/secret` },
      { command: [process.execPath, "-e", "process.exit(7)"] },
      { command: "./missing --flag" },
      { command: ["./missing"] },
      { command: ["./failloud.yaml"] },
    ];
    const { status, stdout } = await failloud(["alert", "--test", "--json"], { cwd: configured({ alerts: { to } }) });
    expect(JSON.parse(stdout).items).toMatchObject([
      { id: "webhook", verdict: "pass" },
      { id: "webhook 2", verdict: "fail", reason: expect.stringContaining("status 302") },
      { id: "ntfy", verdict: "fail", reason: expect.stringContaining("could not be reached") },
      { id: "command", verdict: "fail", reason: expect.stringContaining("ended with status 7") },
      { id: "command 2", verdict: "fail", reason: expect.stringContaining("Write it as a list") },
      { id: "command 3", verdict: "fail", reason: expect.stringContaining("Check that it exists") },
      { id: "command 4", verdict: "fail", reason: expect.stringContaining("chmod +x") },
    ]);
    expect([status, stdout.includes("secret"), good.taken.length]).toEqual([1, false, 1]);
  });

  it.each([
    [["--test"], "alerts.to"],
    [[], "--test"],
  ])("exits with 2 for %j and no channel", async (args, why) => {
    expect(await failloud(["alert", ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(why) });
  });
});
