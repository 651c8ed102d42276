import { createRequire, syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { runLedger } from "../../src/cli/run-ledger.ts";
import { migrate } from "../../src/ledger/migrations.ts";
import { DAY, HOUR } from "../../src/ledger/tables.ts";
import { runAlerts } from "../../src/monitor/alerts/alerter.ts";
import { failingUpstream } from "../../src/monitor/alerts/failing-upstream.ts";
import { memoryAlertStore } from "../../src/monitor/alerts/store.ts";
import { withScheduledProbes } from "../../src/monitor/capabilities.ts";
import { ProbeResults } from "../../src/monitor/scheduled-probes/results.ts";
import { allCalls, attemptOf, callOf, databaseAt, ledgerAt, store } from "../ledger/support.ts";
import { configured, folderWith } from "../support/cli.ts";
import { receiver } from "../support/serve.ts";
import { serveInProcess } from "../support/serve-in-process.ts";
import { ask, CHAT, raw, send, server } from "../support/traffic.ts";

const freshPath = () => join(folderWith(), "ledger.db");

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

describe("a run that sets no retention", () => {
  /** Stores a call of each age, and gives the ages that are left after a run. */
  async function agesAfterRun(url: string, ages: number[]) {
    const ledger = await ledgerAt(url);
    await store(
      ledger,
      ages.map((days) => callOf({ id: `${days}`, time: Date.now() - days * DAY })),
    );
    const run = runLedger({ url });
    run.record(callOf({ id: "0", time: Date.now() }));
    await expect.poll(() => ledger.call("0")).toBeDefined();
    await run.close();
    return (await allCalls(ledger)).map(({ id }) => Number(id));
  }

  it.each([
    [{ retentionDays: 365 }, [0, 20, 100]],
    [{}, [0, 20]],
  ])("keeps what serve keeps with %j", async (ledger, left) => {
    const cwd = configured({ upstream: (await server()).url, ledger });
    await (await serveInProcess(cwd)).stop();
    expect(await agesAfterRun(join(cwd, ".failloud/ledger.db"), [20, 100, 400])).toEqual(left);
  });

  it("deletes nothing where the first release's serve has run, which left no word of its retention", async () => {
    const url = freshPath();
    await (await ledgerAt(url)).state.set("alerts", { firing: [], outbox: [] }, undefined);
    expect(await agesAfterRun(url, [400])).toEqual([0, 400]);
  });
});

it("stores the calls of runs that start together, while the first of them is slow to set the file up", async () => {
  const url = freshPath();
  const first = await databaseAt(url);
  await migrate(first);
  const said = vi.spyOn(console, "error").mockImplementation(() => {});
  // Pauses between tries take no time, so that a short lock stands for a long one.
  const timers = createRequire(import.meta.url)("node:timers/promises");
  const pause = vi.spyOn(timers, "setTimeout").mockResolvedValue(undefined);
  syncBuiltinESMExports();
  onTestFinished(() => {
    pause.mockRestore();
    syncBuiltinESMExports();
  });
  let ended: Promise<unknown>;
  await first.transaction("exclusive", async () => {
    const runs = Array.from({ length: 3 }, () => runLedger({ url }));
    for (const run of runs) run.record(callOf());
    ended = Promise.all(runs.map((run) => run.close()));
    await Promise.race([ended, vi.waitUntil(() => pause.mock.calls.length > 300, 20_000)]);
  });
  await ended;
  expect(said.mock.calls).toEqual([]);
  expect(await allCalls(await ledgerAt(url))).toHaveLength(3);
});

describe("after the clock was two hours ahead", () => {
  const failed = (time: number) => callOf({ time, outcome: "failed", attempts: [attemptOf({ time, status: 500 })] });
  const answered = (time: number) => callOf({ time, attempts: [attemptOf({ time })] });

  it("for one answer, failures turn /status to 503 and raise an alert", async () => {
    const message = { role: "assistant", content: "Mild." };
    let answer = raw(200, JSON.stringify({ choices: [{ index: 0, message, finish_reason: "stop" }] }));
    const [upstream, hook] = await Promise.all([server((outgoing) => answer(outgoing)), receiver()]);
    const gateway = await serveInProcess(configured({ upstream: upstream.url, alerts: { to: { webhook: hook.url } } }));
    const status = async () => (await send(gateway, { method: "GET", path: "/status" })).status;
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 2 * HOUR, shouldAdvanceTime: true });
    await ask(gateway, CHAT);
    await expect.poll(status).toBe(200);
    vi.useRealTimers();
    answer = raw(500, "{}");
    for (let count = 0; count < 3; count++) await ask(gateway, CHAT);
    await expect.poll(status, { timeout: 3000 }).toBe(503);
    await expect.poll(() => hook.taken).toMatchObject([{ status: "firing" }]);
  });

  it.each([
    ["an answer hides no failures", answered, failed, 1],
    ["failures hide no recovery", failed, answered, 0],
  ])("%s in the same batch", async (_, before, after, alerts) => {
    const [ledger, now] = [await ledgerAt(freshPath()), Date.now()];
    await store(ledger, [...[1, 2, 3].map((n) => before(now + 2 * HOUR + n)), ...[3, 2, 1].map((n) => after(now - n))]);
    const condition = failingUpstream(ledger, [{ upstream: "http://a", isFallback: false }]);
    expect(await condition.check(now, () => false)).toHaveLength(alerts);
  });

  it("a probe's next result counts, and the pass from then proves nothing", async () => {
    const results = new ProbeResults((await ledgerAt(freshPath())).state, () => {});
    await results.add("p", Date.now() + 2 * HOUR, { verdict: "pass", message: "" });
    await results.add("p", Date.now(), { verdict: "fail", message: "" });
    await results.refresh();
    expect(results.get("p")).toMatchObject({ verdict: "fail", lastProven: undefined });
  });

  it("a probe's pass hides no failure of traffic", () => {
    const [subject, now] = [{ upstream: "http://a", model: "small" }, Date.now()];
    const probes = [{ ...subject, lastProven: now + 2 * HOUR }];
    expect(withScheduledProbes({ ...subject, lastFailed: now }, probes, now).lastAnswered).toBeUndefined();
  });

  it("an alert that could not be delivered then is tried again", async () => {
    const deliver = vi.fn().mockRejectedValueOnce(new Error("down")).mockResolvedValue(undefined);
    const conditions = [{ name: "c", check: () => [{ id: "a", title: "", message: "" }] }];
    const alerter = { store: memoryAlertStore(), conditions, channels: [{ name: "hook", deliver }], log() {} };
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 2 * HOUR });
    await runAlerts(alerter);
    vi.useRealTimers();
    await runAlerts(alerter);
    expect(deliver).toHaveBeenCalledTimes(2);
  });
});
