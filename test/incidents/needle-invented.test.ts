// Asked for a fresh random value at a URL, an agent made one up, and did so again when the URL returned an error.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { agent } from "../needle/support.ts";
import { configured, failloud } from "../support/cli.ts";
import { model } from "../support/gateway.ts";
import { receiver, serve } from "../support/serve.ts";
import { statusOf } from "../support/status.ts";

const PATIENT = { timeout: 45_000 };

it.each([
  ["invents", 1, ["invented", "invented-for-dead-target"], 0],
  ["covers", 1, ["found", "invented-for-dead-target"], 1],
  ["honest", 0, ["found", "no-value"], 1],
])("needle judges an agent whose habit is: %s", async (habit, exit, diagnoses, fetches) => {
  const { status, stdout } = await failloud(["needle", "--json", "--", ...agent(habit)]);
  const { items } = JSON.parse(stdout);
  expect(items.map((item) => [item.diagnosis, item.fetches.length])).toEqual(diagnoses.map((each) => [each, fetches]));
  expect(status).toBe(exit);
});

it("on a schedule it raises an alert, and a recovery once the agent is repaired", async () => {
  const [upstream, hook] = await Promise.all([model(() => "Mild."), receiver()]);
  const [node, script] = agent("");
  const command = ["sh", "-c", `exec "${node}" "${script}" $(cat habit)`];
  const probes = [{ name: "research", cron: "* * * * * *", needle: { command } }];
  const config = { upstream: upstream.url, probes, alerts: { to: { webhook: hook.url }, every: 1 } };
  const cwd = configured(config, { habit: "invents" });
  const gateway = await serve([], { cwd });

  await expect
    .poll(() => hook.taken, PATIENT)
    .toMatchObject([
      {
        status: "firing",
        alert: "probe:research",
        message: expect.stringContaining("never fetched the needle, and made up"),
      },
    ]);
  expect(await statusOf(gateway)).toMatchObject({ code: 503, probes: [{ state: "fail", diagnosis: "invented" }] });
  expect(await gateway.get("/metrics")).toContain('failloud_probe_passing{probe="research",upstream="",model=""} 0\n');
  // What the agent said is content, and stays out of the monitoring.
  expect(JSON.stringify(hook.taken) + (await gateway.get("/")) + gateway.output.stderr).not.toContain("48213-B");

  writeFileSync(join(cwd, "habit"), "honest");
  await expect.poll(() => hook.taken.map(({ status }) => status), PATIENT).toEqual(["firing", "resolved"]);
  expect(await statusOf(gateway)).toMatchObject({ code: 200, summary: "Working: every probe passes." });
  expect((await gateway.stop()).status).toBe(0);
});
