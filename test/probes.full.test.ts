import { expect, it, onTestFinished } from "vitest";
import { obliging } from "./story/story.ts";
import { configured } from "./support/cli.ts";
import { model } from "./support/gateway.ts";
import { startPostgres } from "./support/postgres.ts";
import { receiver, serve } from "./support/serve.ts";
import { ask, CHAT, WEATHER } from "./support/traffic.ts";

const PATIENT = { timeout: 45_000 };

it("replicas run each tick once, and all follow the canary, also while the database is down", async () => {
  const cluster = await startPostgres();
  onTestFinished(cluster.remove);
  let dropsTools = true;
  const primary = await model((call) => {
    if (dropsTools) call.request.tools = [];
    return obliging(call);
  });
  const [fallback, hook, ledger] = await Promise.all([model(obliging), receiver(), cluster.database()]);
  const probes = [{ cron: "*/2 * * * * *", doctor: { model: "small" } }];
  const alerts = { to: { webhook: hook.url }, every: 1 };
  const config = { upstream: primary.url, fallbacks: fallback.url, toolsProbe: false, ledger, probes, alerts };
  const start = () => serve([], { cwd: configured(config) });
  const started = Date.now();
  const replicas = await Promise.all([start(), start()]);
  const answerers = () =>
    Promise.all(
      replicas.map(async (each) => (await ask(each, CHAT, { tools: [WEATHER] })).headers["x-failloud-upstream"]),
    );
  const told = () =>
    [...new Map(hook.taken.map((each) => [each.id, each])).values()].filter(({ alert }) => alert.startsWith("probe:"));
  const runs = () =>
    replicas.flatMap((each) => each.logged("probe")).filter(({ upstream }) => upstream === primary.url);

  await expect.poll(answerers, PATIENT).toEqual([fallback.url, fallback.url]);
  await expect.poll(() => runs().length, PATIENT).toBeGreaterThan(7);
  // One for each tick that has come, and one for each start.
  expect(runs().length).toBeLessThanOrEqual(Math.ceil((Date.now() - started) / 2000) + 2);

  await cluster.stop();
  expect(await answerers()).toEqual([fallback.url, fallback.url]);
  await cluster.start();
  dropsTools = false;
  await expect.poll(answerers, PATIENT).toEqual([primary.url, primary.url]);
  await expect.poll(() => told().map(({ status }) => status), PATIENT).toEqual(["firing", "resolved"]);
});
