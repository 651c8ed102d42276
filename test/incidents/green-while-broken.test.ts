// A proxy lost the agent's tools, and the health check showed every component as fine throughout.
import { expect, it } from "vitest";
import { model } from "../support/gateway.ts";
import { serve } from "../support/serve.ts";
import { statusOf } from "../support/status.ts";
import { ask, CHAT, send, WEATHER, WEATHER_CALL } from "../support/traffic.ts";

it("/status is green only on proof, while /healthz is green throughout", async () => {
  let dropsTools = false;
  const upstream = await model(({ request }) => {
    if (!dropsTools) return WEATHER_CALL;
    request.tools = [];
    return "It is mild in Oslo.";
  });
  const gateway = await serve(["--upstream", upstream.url]);
  const health = async () => (await send(gateway, { method: "GET", path: "/healthz" })).status;
  const callsTools = (state) => expect.arrayContaining([expect.objectContaining({ name: "calls-tools", state })]);

  expect(await statusOf(gateway)).toMatchObject({ code: 503, version: 1, state: "stale", capabilities: [] });
  expect(await health()).toBe(200);

  dropsTools = true;
  await ask(gateway, CHAT);
  await expect.poll(() => statusOf(gateway)).toMatchObject({ state: "partial", capabilities: callsTools("stale") });
  await ask(gateway, CHAT, { tools: [WEATHER] });
  await expect
    .poll(() => statusOf(gateway))
    .toMatchObject({ code: 503, state: "failing", capabilities: callsTools("failing") });
  expect((await send(gateway, { method: "HEAD", path: "/status" })).status).toBe(503);
  expect(await health()).toBe(200);

  // Plain answers say nothing about tools.
  await ask(gateway, CHAT);
  await expect
    .poll(async () => (await statusOf(gateway)).capabilities.map(({ name, state }) => `${name}: ${state}`))
    .toEqual(["calls-tools: failing", "answers: verified"]);

  dropsTools = false;
  await ask(gateway, CHAT, { tools: [WEATHER] });
  await expect
    .poll(() => statusOf(gateway))
    .toMatchObject({ code: 200, state: "verified", capabilities: callsTools("verified") });
});
