import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import type { GuardSettings } from "../../src/guard/settings.ts";
import { replyOf } from "../../src/harness/scripted-model.ts";
import { sharedThrough } from "../../src/ledger/shared.ts";
import { postgresRunner } from "../../src/monitor/jobs/postgres-runner.ts";
import { startJobs } from "../../src/monitor/jobs/start.ts";
import { storedLedgerSuite } from "../stored/ledger-suite.ts";
import { folderWith } from "../support/cli.ts";
import { at, gateway, model } from "../support/gateway.ts";
import { type Cluster, startPostgres } from "../support/postgres.ts";
import { serve } from "../support/serve.ts";
import { ask, CHAT, raw, server, WEATHER, WEATHER_CALL } from "../support/traffic.ts";
import { replicaSuite } from "./replica-suite.ts";
import { ledgerSuite } from "./suite.ts";
import { allCalls, callOf, databaseAt, ledgerAt, load, store } from "./support.ts";

const PATIENT = { timeout: 30_000 };
let cluster: Cluster;
beforeAll(async () => {
  cluster = await startPostgres();
  return cluster.remove;
});

describe("on PostgreSQL, the ledger", () => ledgerSuite(() => cluster.database()));

describe("on PostgreSQL, a stored ledger", () => storedLedgerSuite(() => cluster.database()));

describe("two policies on one database", () => {
  async function pair(url: string, primary: { url: string }, settings: Partial<GuardSettings>) {
    await ledgerAt(url);
    const { db } = await databaseAt(url);
    // They wait for as long as it takes, so that a busy machine does not pass for a slow database.
    return Promise.all(
      [1, 2].map(() =>
        gateway(primary, settings, undefined, { shared: sharedThrough(async () => db, PATIENT.timeout) }),
      ),
    );
  }
  const statusOf = async (replica, run = "nightly") => (await ask(replica, CHAT, {}, { "x-failloud-run": run })).status;

  it("share a run's ceiling of calls, also at once", async () => {
    const [a, b] = await pair(await cluster.database(), await model(() => "Mild."), { budget: { calls: 3 } });
    const statuses = [];
    for (const replica of [a, b, a, b, a]) statuses.push(await statusOf(replica));
    expect(statuses).toEqual([200, 200, 200, 424, 424]);
    const together = await Promise.all([a, b, a, b, a].map((replica) => statusOf(replica, "other")));
    expect(together.sort()).toEqual([200, 200, 200, 424, 424]);
  });

  it("share a run's clock", async () => {
    const [a, b] = await pair(await cluster.database(), await model(() => "Mild."), { budget: { seconds: 1 } });
    expect(await statusOf(a)).toBe(200);
    await sleep(1000);
    expect(await statusOf(b)).toBe(424);
  });

  it("probe an upstream once between them", async () => {
    const url = await cluster.database();
    const dropping = await model(({ request }) => ({
      text: "I cannot see outside.",
      inputTokens: replyOf("", { ...request, tools: [] }).inputTokens,
    }));
    const [a, b] = await pair(url, dropping, { fallbacks: [at(await model(() => WEATHER_CALL))] });
    await ask(a, CHAT, { tools: [WEATHER] });
    expect(dropping.calls).toHaveLength(4);
    const { db } = await databaseAt(url);
    await expect.poll(() => db.selectFrom("failloud_memories").selectAll().execute(), PATIENT).toHaveLength(2);
    expect((await ask(b, CHAT, { tools: [WEATHER] })).headers["x-failloud-findings"]).toBe("tools-dropped=error");
    expect(dropping.calls).toHaveLength(5);
  });

  it("count alone while the database hangs, and add up afterwards", async () => {
    const url = await cluster.database();
    const [upstream, settings] = [await model(() => "Mild."), { budget: { calls: 3 } }];
    const a = await gateway(upstream, settings, undefined, { shared: (await ledgerAt(url)).shared });
    const [b] = await pair(url, upstream, settings);
    await (await databaseAt(url)).transaction("shared", async (db) => {
      await sql`lock table failloud_runs`.execute(db);
      const statuses = [];
      for (const replica of [a, a, a, a]) statuses.push(await statusOf(replica));
      expect(statuses).toEqual([200, 200, 200, 424]);
    });
    const { db } = await databaseAt(url);
    let calls = 4;
    await expect
      .poll(async () => {
        await statusOf(a);
        return ++calls - (await db.selectFrom("failloud_runs").select("calls").executeTakeFirstOrThrow()).calls;
      }, PATIENT)
      .toBe(0);
    expect(await statusOf(b)).toBe(424);
  });
});

it("counts a call that the database can never take as lost, and stores those around it", async () => {
  const url = await cluster.database();
  await sql`create database latin encoding 'LATIN1' template template0`.execute((await databaseAt(url)).db);
  const ledger = await ledgerAt(url.replace(/\w+$/, "latin"));
  const calls = ["a", "日本", "b", "c", "晴れ", "d"].map((caller) => callOf({ caller }));
  await store(ledger, calls);
  expect(ledger.health()).toEqual({ reachable: true, queued: 0, lost: 2 });
  expect((await allCalls(ledger)).map(({ caller }) => caller).sort()).toEqual(["a", "b", "c", "d"]);
});

it("opens and closes on a server that never answers, and shows no password", async () => {
  const silent = createServer((socket) => socket.resume()).listen(0, "127.0.0.1");
  onTestFinished(() => void silent.close());
  await once(silent, "listening");
  const place = `127.0.0.1:${(silent.address() as AddressInfo).port}/ledger`;
  const ledger = await ledgerAt(`postgres://me:hunter2@${place}?password=hunter2`);
  expect([ledger.location, ledger.health().reachable]).toEqual([`postgres://${place}`, false]);
  expect(await ledger.shared.countCall("nightly")).toBeUndefined();
});

it("never overlaps a job across replicas, and reports one that throws", async () => {
  const url = await cluster.database();
  const [events, errors] = [[], []];
  async function run() {
    events.push("start");
    await sleep(500);
    events.push("end");
    throw new Error("broken");
  }
  const onError = (name, error) => errors.push(`${name}: ${error.message}`);
  const replicas = await Promise.all(
    [1, 2].map(async () => startJobs([{ name: "slow", every: 0.1, run }], { ledger: await ledgerAt(url), onError })),
  );
  await expect.poll(() => events.length, PATIENT).toBeGreaterThan(4);
  await Promise.all(replicas.map((jobs) => jobs.stop()));
  expect(events.join(" ")).toMatch(/^(start end ?)+$/);
  expect(errors).toContain("slow: broken");
});

it("goes on with jobs after the database stopped in the middle of one", async () => {
  const events = [];
  async function run() {
    if (!events.includes("ran")) await cluster.stop();
    events.push("ran");
  }
  const options = { ledger: await ledgerAt(await cluster.database()), onError: () => events.push("error") };
  const jobs = await startJobs([{ name: "job", every: 0.2, run }], options);
  onTestFinished(jobs.stop);
  await expect.poll(() => events.join(), PATIENT).toContain("ran,error,error,error");
  await cluster.start();
  await expect.poll(() => events.slice(-2), PATIENT).toEqual(["ran", "ran"]);
});

it("skips a tick while the one before waits for the database, and fails it only after a long wait", async () => {
  const url = await cluster.database();
  const ticks = [];
  const job = { name: "job", every: 1, run: (tick) => ticks.push(tick) };
  const runner = await postgresRunner(url, [job], { ledger: await ledgerAt(url), onError: () => {} });
  onTestFinished(runner.stop);
  // The queue has yet to make its tables, so the first tick waits.
  const submitted = await Promise.allSettled([1000, 2000, 10_000, 11_000].map((tick) => runner.submit(job, tick)));
  expect(submitted.map(({ reason }) => reason?.message)).toEqual([
    undefined,
    undefined,
    undefined,
    "The database has not taken a tick for 10 seconds.",
  ]);
  await expect.poll(() => ticks, PATIENT).toEqual([1000]);
  await runner.submit(job, 12_000);
  await expect.poll(() => ticks, PATIENT).toEqual([1000, 12_000]);
});

it("serves from two replicas while one is killed, and then while the database is stopped", async () => {
  const url = await cluster.database();
  await (await ledgerAt(url)).close();
  const { db } = await databaseAt(url);
  await sql`
    create table ticks (tick text);
    create function note() returns trigger language plpgsql as 'begin insert into ticks values (new.value); return new; end';
    create trigger note after insert or update on failloud_state
      for each row when (new.key = 'jobs/heartbeat') execute function note()`.execute(db);
  const beats: number[] = [];
  const [upstream, outside] = await Promise.all([
    model(() => "Mild."),
    server((outgoing) => beats.push(Date.now()) && raw(200, "{}")(outgoing)),
  ]);
  const config = `upstream: ${upstream.url}\nledger: ${url}\nbudget: { calls: 5 }\nheartbeat: { url: "${outside.url}", every: 1 }`;
  const [victim, survivor] = await Promise.all(
    [1, 2].map(() => serve([], { cwd: folderWith({ "failloud.yaml": config }) })),
  );
  const beatsMore = (count: number) =>
    expect.poll(() => beats.length, PATIENT).toBeGreaterThanOrEqual(beats.length + count);
  const [doomed, traffic] = [load(victim, 2), load(survivor, 2)];
  await beatsMore(4);
  victim.child.kill("SIGKILL");
  await Promise.all([beatsMore(2), traffic.answersMore(20)]);

  await cluster.stop();
  await Promise.all([sleep(2000), traffic.answersMore(50)]);
  const status = await fetch(`${survivor.url}/status`);
  const { ledger: health } = await status.json();
  expect([status.status, health.reachable, health.queued >= 40]).toEqual([503, false, true]);
  await cluster.start();
  await beatsMore(2);
  await traffic.stop();
  survivor.child.kill("SIGTERM");
  expect((await survivor.done).status).toBe(0);

  expect([traffic.failures, doomed.answered.length > 0]).toEqual([[], true]);
  const stored = (await allCalls(await ledgerAt(url))).map(({ run }) => run);
  const runs = new Set(stored);
  expect(traffic.answered.filter(({ run }) => !runs.has(run))).toEqual([]);
  expect(stored).toHaveLength(runs.size);
  const ticks = (await sql`select tick from ticks`.execute(db)).rows.map(({ tick }) => tick);
  expect(new Set(ticks).size).toBe(ticks.length);
  expect(beats.length).toBeLessThanOrEqual(ticks.length);
});

it("claims each tick once among replicas", async () => {
  const url = await cluster.database();
  const claimed: number[] = [];
  let runs = 0;
  async function replica() {
    const { postgresUrl, state } = await ledgerAt(url);
    const set: typeof state.set = async (key, tick, version) =>
      (await state.set(key, tick, version)) && claimed.push(Number(tick)) > 0;
    const ledger = { postgresUrl, state: { ...state, set } };
    return startJobs([{ name: "retention", every: 0.2, run: () => runs++ }], { ledger, onError: () => {} });
  }
  const replicas = await Promise.all([replica(), replica(), replica()]);
  await expect.poll(() => runs, PATIENT).toBeGreaterThan(6);
  await Promise.all(replicas.map((jobs) => jobs.stop()));
  expect(new Set(claimed).size).toBe(claimed.length);
  expect(runs).toBeLessThanOrEqual(claimed.length);
});

describe("two gateways on PostgreSQL, with history that the provider keeps:", () =>
  replicaSuite(async () => {
    const url = await cluster.database();
    await ledgerAt(url);
    const databases = [await databaseAt(url), await databaseAt(url)];
    const shared = databases.map(({ db }) => sharedThrough(async () => db, PATIENT.timeout));
    const rows = () => databases[0].db.selectFrom("failloud_memories").selectAll().execute();
    return { shared, stored: async () => JSON.stringify(await rows()) };
  }));
