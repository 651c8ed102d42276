import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { loadConfig, loadRuleSettings } from "../src/cli/config/load.ts";
import { openLedger } from "../src/ledger/open.ts";
import { agent } from "./needle/support.ts";
import { obliging, YEARLY } from "./story/story.ts";
import { configured, folderWith } from "./support/cli.ts";
import { model } from "./support/gateway.ts";
import { receiver, serve } from "./support/serve.ts";
import { serveInProcess } from "./support/serve-in-process.ts";
import { statusOf } from "./support/status.ts";
import { ask, CHAT, WEATHER } from "./support/traffic.ts";

const PATIENT = { timeout: 45_000 };
const fileWith = (yaml) => join(folderWith({ "failloud.yaml": yaml }), "failloud.yaml");

it.each([
  ["cron: 61 * * * *\n    doctor: tools", /yaml:2: probes\.0\.cron: .*minute: 61.*every 15 minutes/],
  ["cron: daily\n    doctor: tools", /yaml:2: .*five fields/],
  ["cron: 2030-01-01T00:00:00\n    doctor: tools", /yaml:2: .*five fields/],
  ["cron: 0 0 31 2 *\n    doctor: tools", /yaml:2: .*never comes/],
  ["cron: '@hourly'\n    timezone: Oslo\n    doctor: tools", /yaml:3: probes\.0\.timezone: .*Europe\/Oslo/],
  ["doctor: tools", /yaml:2: probes\.0\.cron: It is missing/],
  ["cron: '@hourly'", /yaml:2: .*one of `needle` and `doctor`/],
  ["cron: '@hourly'\n    doctor: tool", /yaml:3: .*one of: reach/],
  ["cron: '@hourly'\n    doctor: { url: 'http://localhost:1' }", /yaml:3: .*name the `model`/],
  ["cron: '@hourly'\n    needle:\n      command: python agent.py", /yaml:4: .*list its words/],
  [
    "cron: '@hourly'\n    needle:\n      command: [agent, {prompt}]",
    /yaml:4: .*Quote text that holds a comma or braces/,
  ],
  ["cron: '@hourly'\n    needle:\n      url: http://localhost:1", /yaml:3: .*in `data` or `url`/],
  ["{ cron: '@hourly', doctor: tools }\n  - { cron: '@daily', doctor: context }", /yaml:3: .*its own `name`/],
])("reports the mistake in %j", async (probe, message) => {
  await expect(loadConfig(fileWith(`probes:\n  - ${probe}\n`), [], { isServing: true })).rejects.toThrow(message);
});

it("asks for a probe's secrets only where probes run", async () => {
  const file = fileWith(`probes:\n  - cron: "@hourly"\n    doctor:\n      key: \${NO_SUCH_KEY}\n`);
  expect((await loadConfig(file)).probes).toBeUndefined();
  expect((await loadRuleSettings(file)).mode).toBe("enforce");
  await expect(loadConfig(file, [], { isServing: true })).rejects.toThrow("NO_SUCH_KEY is not set");
});

it("keeps a pass across a restart, and fails one that has grown old", async () => {
  let held = Promise.resolve();
  const [upstream, hook] = await Promise.all([model((call) => held.then(() => obliging(call))), receiver()]);
  const probes = [{ cron: YEARLY, doctor: { model: "small", key: "probe-key-1234" } }];
  const cwd = configured({ upstream: upstream.url, probes, alerts: { to: { webhook: hook.url } } });
  const first = await serveInProcess(cwd);
  await expect.poll(() => statusOf(first), PATIENT).toMatchObject({ code: 200, probes: [{ state: "pass" }] });
  expect(upstream.calls[0].headers.authorization).toBe("Bearer probe-key-1234");
  await first.stop();

  const asked = upstream.calls.length;
  const second = await serveInProcess(cwd);
  const restarted = Date.now();
  await expect
    .poll(async () => Date.parse((await statusOf(second)).alerts.checked), PATIENT)
    .toBeGreaterThan(restarted);
  expect(await statusOf(second)).toMatchObject({ code: 200, probes: [{ state: "pass" }] });
  await second.stop();
  expect(upstream.calls).toHaveLength(asked);

  const ledger = await openLedger({ url: join(cwd, ".failloud/ledger.db") });
  const [{ key, value, version }] = await ledger.state.list("probes/");
  await ledger.state.set(key, { ...value, time: value.time - 400 * 86_400_000 }, version);
  await ledger.close();
  let release: () => void;
  held = new Promise((resolve) => {
    release = resolve;
  });
  const third = await serveInProcess(cwd);
  expect(await statusOf(third)).toMatchObject({ code: 503, probes: [{ state: "overdue" }] });
  expect(await third.get("/metrics")).toMatch(/^failloud_probe_age_seconds\{probe="doctor",.*\} 3456\d{4}/m);
  await expect.poll(() => hook.taken, PATIENT).toMatchObject([{ message: expect.stringContaining("overdue") }]);
  release();
  await expect.poll(() => hook.taken.map(({ status }) => status), PATIENT).toEqual(["firing", "resolved"]);
});

it("at shutdown removes the needle, and keeps no result of the run that it cut short", async () => {
  const [upstream, folder] = [await model(obliging), folderWith()];
  const cwd = configured({
    upstream: upstream.url,
    probes: { cron: YEARLY, needle: { command: agent("hangs"), folder } },
  });
  const gateway = await serve([], { cwd });
  await expect.poll(() => readdirSync(folder), PATIENT).toHaveLength(1);
  expect(await statusOf(gateway)).toMatchObject({ code: 503, probes: [{ state: "pending" }] });
  expect((await gateway.stop()).status).toBe(0);
  expect([readdirSync(folder), gateway.logged("probe")]).toEqual([[], []]);
});

it("in observe mode reports a failed canary, and leaves nobody out", async () => {
  const upstream = await model((call) => obliging({ ...call, request: Object.assign(call.request, { tools: [] }) }));
  const probes = { cron: YEARLY, doctor: { model: "small" } };
  const gateway = await serveInProcess(configured({ mode: "observe", upstream: upstream.url, probes }));
  await expect.poll(() => statusOf(gateway), PATIENT).toMatchObject({ probes: [{ state: "fail", isLeftOut: false }] });
  expect((await ask(gateway, CHAT, { tools: [WEATHER] })).status).toBe(200);
});
