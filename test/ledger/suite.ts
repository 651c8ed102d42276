import fc from "fast-check";
import { sql } from "kysely";
import { expect, it } from "vitest";
import type { Finding } from "../../src/core/finding.ts";
import { allFindings, type CallRecord } from "../../src/core/record.ts";
import type { CallFilter } from "../../src/ledger/ledger.ts";
import { MIGRATIONS, type Migration, migrate } from "../../src/ledger/migrations.ts";
import { openLedger, readLedger } from "../../src/ledger/open.ts";
import { DAY, HOUR, MINUTE } from "../../src/ledger/tables.ts";
import { startProgram } from "../support/cli.ts";
import { allCalls, attemptOf, callOf, databaseAt, importOfOpenLedger, ledgerAt, NOON, store } from "./support.ts";
import { toolsSuite } from "./tools-suite.ts";

const finding = (rule: string, more: Partial<Finding> = {}): Finding => ({
  rule,
  severity: "warning",
  message: "Seen.",
  ...more,
});
const EMPTY = finding("empty-reply", { severity: "error" });
const NEXT: Migration = () => [sql`alter table failloud_calls add column note text`];

/** What the ledger must do on every database. `freshUrl` names an empty one. */
export function ledgerSuite(freshUrl: () => string | Promise<string>) {
  toolsSuite(freshUrl);

  it("stores what is queued on closing, and a call that comes twice once", async () => {
    const url = await freshUrl();
    const call = callOf({ stream: true, toolsSent: 2, attempts: [attemptOf({ findings: [EMPTY] })] });
    const first = await ledgerAt(url);
    for (const each of [call, call, ...Array.from({ length: 450 }, () => callOf())]) first.record(each);
    await first.close();
    expect(first.health()).toMatchObject({ queued: 0, lost: 0 });
    first.record(callOf());
    expect(first.health().lost).toBe(1);

    const second = await ledgerAt(url);
    await store(second, [call]);
    expect(await second.call(call.id)).toEqual(call);
    expect(await second.call("absent")).toBeUndefined();
    expect(await allCalls(second)).toHaveLength(451);
    expect(await second.overTime({ since: 0, bucketMs: DAY })).toMatchObject([{ calls: 451, flagged: 1 }]);
  });

  it("pages through any combination of filters as a plain search would", async () => {
    const values = {
      rule: fc.constantFrom("tool-failure", "unknown-tool", "stale-date"),
      tool: fc.constantFrom("read", "write", undefined),
      caller: fc.constantFrom("a", "b", "c", "d", "e", undefined),
      model: fc.constantFrom("small", "large"),
      outcome: fc.constantFrom("answered" as const, "failed" as const),
    };
    const { rule, tool, ...own } = values;
    const time = fc.integer({ min: NOON, max: NOON + 40 });
    const shapes = fc.record({ ...own, time, tool, found: fc.array(fc.record({ rule, tool }), { maxLength: 3 }) });
    const calls = fc.sample(shapes, { numRuns: 120, seed: 1 }).map(({ found, tool, ...fields }) =>
      callOf({
        ...fields,
        findings: found.map(({ rule, tool }) => finding(rule, { tool })),
        attempts: [attemptOf({ toolCalls: tool ? [tool] : [] })],
      }),
    );
    const ledger = await ledgerAt(await freshUrl());
    await store(ledger, calls.slice(0, 60));
    await store(ledger, calls.slice(60));

    const matches = (call: CallRecord, { rule, tool, ...rest }: CallFilter) =>
      Object.entries(rest).every(([name, value]) => !value || call[name] === value) &&
      ((!rule && (!tool || call.attempts[0].toolCalls.includes(tool))) ||
        allFindings(call).some((found) => (!rule || found.rule === rule) && (!tool || found.tool === tool)));
    const newestFirst = calls.toSorted((a, b) => b.time - a.time || (a.id < b.id ? 1 : -1));
    const filters = fc.sample(fc.record(values, { requiredKeys: [] }), { numRuns: 40, seed: 1 });
    for (const filter of [{}, { caller: "nobody" }, { model: "small" }, { tool: "read" }, ...filters]) {
      const expected = newestFirst.filter((call) => matches(call, filter)).map(({ id }) => id);
      const found = (await allCalls(ledger, filter, 4)).map(({ id }) => id);
      expect(found, JSON.stringify(filter)).toEqual(expected);
    }
    expect(await ledger.filterValues()).toEqual({
      rule: ["stale-date", "tool-failure", "unknown-tool"],
      tool: ["read", "write"],
      caller: ["a", "b", "c", "d", "e"],
      model: ["large", "small"],
      outcome: ["answered", "failed"],
    });
    await expect(ledger.calls({}, { cursor: "page 2" })).rejects.toThrow("first page");
  });

  it("takes any text as a name", async () => {
    const ledger = await ledgerAt(await freshUrl());
    for (const name of ["nul\0", "half \uD83D", "'; -- % _ ? $1", "日本".repeat(50_000)]) {
      const attempts = [attemptOf({ model: name, toolCalls: [name], transportError: name })];
      const call = callOf({ caller: name, model: name, run: name, attempts });
      await store(ledger, [call]);
      expect((await ledger.calls({ caller: name, model: name, tool: name })).calls).toMatchObject([{ id: call.id }]);
      expect(await ledger.call(name)).toBeUndefined();
    }
    expect(await ledger.state.set("jobs/nul\0", "\0", undefined)).toBe(true);
    expect(await ledger.state.list("jobs/nul")).toMatchObject([{ key: "jobs/nul\0", value: "\0" }]);
    expect(ledger.health()).toEqual({ reachable: true, queued: 0, lost: 0 });
  });

  it("counts calls and findings over time", async () => {
    const ledger = await ledgerAt(await freshUrl());
    const warning = finding("stale-date");
    await store(ledger, [callOf({ time: NOON - 1 }), callOf({ findings: [warning, warning] })]);
    await store(ledger, [callOf({ time: NOON + 7 * MINUTE, outcome: "failed", findings: [warning, EMPTY] })]);
    expect(await ledger.overTime({ since: NOON + 5, bucketMs: HOUR })).toEqual([
      {
        start: NOON,
        calls: 2,
        outcomes: { answered: 1, failed: 1 },
        flagged: 2,
        withErrors: 1,
        findings: [
          { rule: "empty-reply", severity: "error", count: 1 },
          { rule: "stale-date", severity: "warning", count: 2 },
        ],
      },
    ]);
    const starts = (await ledger.overTime({ since: 0, bucketMs: 5 * MINUTE })).map(({ start }) => start - NOON);
    expect(starts).toEqual([-5 * MINUTE, 0, 5 * MINUTE]);
  });

  it("knows when each upstream last did what, in whatever order calls arrive", async () => {
    const ledger = await ledgerAt(await freshUrl());
    const dropped = finding("tools-dropped", { severity: "error" });
    const attempts = [
      attemptOf({ time: 50, status: 404, toolCalls: undefined }),
      attemptOf({ time: 40, findings: [dropped], toolCalls: ["read"] }),
      attemptOf({ time: 20, toolCalls: ["read"] }),
      attemptOf({ time: 30 }),
      attemptOf({ time: 60, toolCalls: undefined }),
      attemptOf({ time: 70, upstream: "http://b", isFallback: true, status: undefined, transportError: "refused" }),
    ];
    for (const attempt of attempts) await store(ledger, [callOf({ attempts: [attempt] })]);
    const first = { lastAnswered: 30, lastToolCall: 20, lastToolsDropped: 40, lastFailed: 50 };
    const second = { lastFallback: 70, lastFailed: 70, lastFailure: "refused" };
    expect(await ledger.upstreams()).toEqual([
      { upstream: "http://b", model: "small", ...second, recent: { failed: 1, isBroken: false } },
      {
        upstream: "http://a",
        model: "small",
        ...first,
        lastFailure: "status 404",
        recent: { failed: 0.5, isBroken: false },
      },
    ]);
  });

  it("prunes old calls with all that points at them", async () => {
    const url = await freshUrl();
    const ledger = await ledgerAt(url, { retentionDays: 2 });
    const time = NOON - 3 * DAY;
    const attempts = [attemptOf({ time, upstream: "http://b", isFallback: true })];
    const old = Array.from({ length: 300 }, () => callOf({ time, caller: "old", findings: [EMPTY], attempts }));
    const kept = callOf({ time: NOON - 2 * DAY });
    await store(ledger, [...old, callOf({ time }), kept]);
    expect(await ledger.prune(NOON)).toBe(301);
    expect(await allCalls(ledger, { caller: "agent" })).toEqual([kept]);
    expect(await ledger.filterValues()).toMatchObject({ caller: ["agent"], rule: [] });
    expect(await ledger.overTime({ since: 0, bucketMs: DAY })).toMatchObject([{ calls: 1 }]);
    expect((await ledger.upstreams())[1]).toEqual({ upstream: "http://b", model: "small", lastFallback: time });
    const { db } = await databaseAt(url);
    for (const table of ["failloud_calls", "failloud_postings", "failloud_shapes"] as const) {
      expect(await db.selectFrom(table).selectAll().execute()).toHaveLength(1);
    }
  });

  it("lets one of several writers of a state win", async () => {
    const url = await freshUrl();
    const [a, b] = [(await ledgerAt(url)).state, (await ledgerAt(url)).state];
    const winners = async (version?: number) =>
      (await Promise.all([a, b, a, b].map((state) => state.set("jobs/x_1", { n: 1 }, version)))).filter(Boolean).length;
    expect(await winners()).toBe(1);
    const { version } = await b.get("jobs/x_1");
    expect(await winners(version)).toBe(1);
    await a.set("jobs/xy1", true, undefined);
    expect(await b.list("jobs/x_")).toEqual([{ key: "jobs/x_1", value: { n: 1 }, version: version + 1 }]);
    expect([await a.delete("jobs/x_1", version), await a.delete("jobs/x_1", version + 1)]).toEqual([false, true]);
    expect([await winners(), await winners(version)]).toEqual([1, 0]);
  });

  it("migrates forward once when several try, and all or nothing", async () => {
    const url = await freshUrl();
    const ledger = await ledgerAt(url);
    await store(ledger, [callOf({ id: "kept" })]);
    const databases = await Promise.all([url, url, url].map(databaseAt));
    const broken: Migration = () => [sql`drop table failloud_calls`, sql`drop table absent`];
    await expect(migrate(databases[0], [...MIGRATIONS, NEXT, broken])).rejects.toThrow("absent");
    expect(await ledger.call("kept")).not.toBeUndefined();

    await Promise.all(databases.map((database) => migrate(database, [...MIGRATIONS, NEXT])));
    const { rows } = await sql`select id, note, version from failloud_calls, failloud_format`.execute(databases[0].db);
    expect(rows).toEqual([{ id: "kept", note: null, version: MIGRATIONS.length + 1 }]);
  });

  it("refuses a newer format, also one that comes while it runs", async () => {
    const url = await freshUrl();
    const running = await ledgerAt(url);
    await running.state.set("jobs/kept", 1, undefined);
    const kept = await running.state.get("jobs/kept");
    const database = await databaseAt(url);
    await migrate(database, [...MIGRATIONS, NEXT]);
    await expect(openLedger({ url })).rejects.toThrow(/has format \d+.*left untouched\. Upgrade failloud/);
    for (const use of [
      () => running.prune(),
      () => running.calls(),
      () => running.state.get("jobs/kept"),
      () => running.state.list(""),
      () => running.state.set("jobs/new", 2, undefined),
      () => running.state.set("jobs/kept", 2, kept.version),
      () => running.state.delete("jobs/kept", kept.version),
    ]) {
      // Each must find out by itself.
      await database.db.updateTable("failloud_format").set({ version: MIGRATIONS.length }).execute();
      await running.upstreams();
      await database.db
        .updateTable("failloud_format")
        .set({ version: MIGRATIONS.length + 1 })
        .execute();
      await expect(use(), String(use)).rejects.toThrow("Upgrade");
    }
    expect(await running.shared?.countCall("nightly")).toBeUndefined();
    await store(running, [callOf()]);
    expect(await database.db.selectFrom("failloud_state").selectAll().execute()).toEqual([{ ...kept, value: "1" }]);
    expect(running.health()).toMatchObject({ reachable: false, error: expect.stringContaining("Upgrade"), queued: 1 });
    expect(await database.db.selectFrom("failloud_calls").selectAll().execute()).toEqual([]);
  });

  it("tells who called an upstream in a window, and what was found in its replies", async () => {
    const url = await freshUrl();
    const ledger = await ledgerAt(url);
    const broken = attemptOf({ findings: [EMPTY, EMPTY] });
    const other = attemptOf({ upstream: "http://b", findings: [finding("stale-date")] });
    await store(ledger, [
      callOf({ time: NOON - 1, caller: "early", attempts: [broken] }),
      ...Array.from({ length: 2001 }, () => callOf({ caller: undefined, findings: [finding("tool-failure")] })),
      callOf({ time: NOON + 1, toolsSent: 2 }),
      callOf({ time: NOON + 2, toolsSent: 2, attempts: [broken, broken, other] }),
      callOf({ time: NOON + 3, toolsSent: 0, attempts: [broken] }),
      callOf({ time: NOON + 4, toolsSent: 2, attempts: [other] }),
    ]);
    const filter = { since: NOON, upstream: (name: string) => name === "http://a" };
    const traffic = {
      callers: [
        { caller: "", calls: 2001, withTools: 0, withErrors: 0, first: NOON, last: NOON },
        { caller: "agent", calls: 3, withTools: 2, withErrors: 2, first: NOON + 1, last: NOON + 3 },
      ],
      rules: [{ caller: "agent", rule: "empty-reply", severity: "error", calls: 2, first: NOON + 2, last: NOON + 3 }],
      elsewhere: 1,
    };
    expect(await ledger.traffic(filter)).toEqual(traffic);
    expect(await readLedger({ url }, (reader) => reader.traffic(filter))).toEqual(traffic);
  });

  it("is not created by a reader", async () => {
    const url = await freshUrl();
    expect(await readLedger({ url }, async () => "asked")).toBeUndefined();
    const { db, hasTable } = await databaseAt(url);
    expect(await hasTable(db, "failloud_format")).toBe(false);
    expect(await readLedger({ url }, async () => "asked")).toBeUndefined();
    expect(await hasTable(db, "failloud_format")).toBe(false);
  });

  it("is created once when several processes open it at once", async () => {
    const url = await freshUrl();
    const script = `
      import { once } from "node:events";
      ${importOfOpenLedger()}
      console.log("ready");
      await once(process.stdin.resume(), "end");
      const ledger = await openLedger({ url: process.argv[1] });
      const { error } = ledger.health();
      for (let n = 0; n < 300; n++) ledger.record({ ...${JSON.stringify(callOf())}, id: process.pid + "-" + n });
      await ledger.close();
      console.log(error, ledger.health().lost);`;
    const programs = [1, 2, 3].map(() => startProgram(process.execPath, ["--input-type=module", "-e", script, url]));
    await expect.poll(() => programs.every(({ output }) => output.stdout !== ""), { timeout: 30_000 }).toBe(true);
    for (const { child } of programs) child.stdin.end();
    for (const { done } of programs)
      expect(await done).toEqual({ status: 0, stdout: "ready\nundefined 0\n", stderr: "" });
    expect(await (await ledgerAt(url)).overTime({ since: 0, bucketMs: DAY })).toMatchObject([{ calls: 900 }]);
  });
}
