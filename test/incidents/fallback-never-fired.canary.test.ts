// An agent had two fallbacks. Its primary lost the tools under status 200, so neither ever ran, and one was dead.
import { expect, it } from "vitest";
import { obliging } from "../story/story.ts";
import { configured } from "../support/cli.ts";
import { model } from "../support/gateway.ts";
import { receiver, serve } from "../support/serve.ts";
import { statusOf } from "../support/status.ts";
import { ask, CHAT, raw, WEATHER } from "../support/traffic.ts";

const PATIENT = { timeout: 45_000 };

it("a dead fallback is found before it is needed, and the canary fires the other", async () => {
  let dropsTools = false;
  const primary = await model((call) => {
    if (dropsTools) call.request.tools = [];
    return obliging(call);
  });
  const [dead, working, hook] = await Promise.all([model(() => raw(401, "{}")), model(obliging), receiver()]);
  const config = {
    upstream: primary.url,
    fallbacks: [dead.url, working.url],
    // So that nothing but the canary can move a call.
    toolsProbe: false,
    probes: [{ name: "tools", cron: "* * * * * *", doctor: { model: "small" } }],
    alerts: { to: { webhook: hook.url }, every: 1 },
  };
  const gateway = await serve([], { cwd: configured(config) });
  const told = ({ url }) => hook.taken.filter(({ alert }) => alert === `probe:tools ${url} small`);
  const answerer = async (tools) => (await ask(gateway, CHAT, { tools })).headers["x-failloud-upstream"];

  await expect
    .poll(() => told(dead), PATIENT)
    .toMatchObject([{ message: expect.stringMatching(/401.*It is a fallback/) }]);
  await expect.poll(() => statusOf(gateway), PATIENT).toMatchObject({ code: 200, state: "partial" });
  expect(await answerer([WEATHER])).toBe(primary.url);

  dropsTools = true;
  await expect
    .poll(() => told(primary), PATIENT)
    .toMatchObject([{ message: expect.stringContaining("skip this upstream") }]);
  expect([await answerer([WEATHER]), await answerer([])]).toEqual([working.url, primary.url]);
  await expect.poll(() => gateway.logged("call")).toHaveLength(1);
  const [{ id, skipped }] = gateway.logged("call");
  expect(skipped).toEqual([{ upstream: primary.url, reason: expect.stringContaining("never gets the tools") }]);
  await expect.poll(() => gateway.get(`/failloud/calls/${id}`)).toMatch(/Passed over.*never gets the tools/s);
  expect(await gateway.get("/")).toContain("Left out for calls with tools.");
  expect(await gateway.get("/metrics")).toContain(
    `left_out{probe="tools",upstream="${primary.url}",model="small"} 1\n`,
  );

  dropsTools = false;
  await expect.poll(() => told(primary).map(({ status }) => status), PATIENT).toEqual(["firing", "resolved"]);
  expect(await answerer([WEATHER])).toBe(primary.url);
  expect(gateway.logged("canary").map(({ isLeftOut }) => isLeftOut)).toEqual([true, false]);
  expect(told(working)).toEqual([]);
});
