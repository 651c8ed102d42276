import { expect, it, onTestFinished } from "vitest";
import { configured } from "./support/cli.ts";
import { model } from "./support/gateway.ts";
import { startPostgres } from "./support/postgres.ts";
import { receiver, serve } from "./support/serve.ts";
import { ask, CHAT, raw } from "./support/traffic.ts";

const PATIENT = { timeout: 45_000 };

it("replicas fire once on their joint calls, and each tells of a database that is down", async () => {
  const cluster = await startPostgres();
  onTestFinished(cluster.remove);
  let answer: ReturnType<typeof raw> | string = raw(404, "{}");
  const [upstream, hook, ledger] = await Promise.all([model(() => answer), receiver(), cluster.database()]);
  const config = { upstream: upstream.url, ledger, alerts: { to: { webhook: hook.url }, every: 1 } };
  const start = () => serve([], { cwd: configured(config) });
  const [one, two] = await Promise.all([start(), start()]);
  // If the database stops just after a delivery, that message is sent again with the same id.
  const messages = () => [...new Map(hook.taken.map((message) => [message.id, message])).values()];
  const about = (prefix) => messages().flatMap(({ alert, status }) => (alert.startsWith(prefix) ? [status] : []));

  for (const replica of [one, two, one]) await ask(replica, CHAT);
  await expect.poll(() => about("upstream:http"), PATIENT).toEqual(["firing"]);
  for (const replica of [one, two]) expect(await replica.get("/metrics")).toContain("\nfailloud_alerts_firing 1\n");

  await cluster.stop();
  await expect.poll(() => about("ledger:down"), PATIENT).toEqual(["firing", "firing"]);
  answer = "Mild.";
  expect((await ask(two, CHAT)).reply.text).toBe("Mild.");
  await cluster.start();
  await expect.poll(() => about("ledger:down"), PATIENT).toEqual(["firing", "firing", "resolved", "resolved"]);
  await expect.poll(() => about("upstream:http"), PATIENT).toEqual(["firing", "resolved"]);

  const ends = await Promise.all([one.stop(), two.stop()]);
  expect(ends.map(({ status }) => status)).toEqual([0, 0]);
  expect(about("upstream:http")).toEqual(["firing", "resolved"]);
});
