import { expect, it } from "vitest";
import type { CallRecord } from "../../src/core/record.ts";
import type { Ledger } from "../../src/ledger/ledger.ts";
import { DAY, HOUR, MINUTE } from "../../src/ledger/tables.ts";
import { allCalls, attemptOf, callOf, databaseAt, ledgerAt, NOON, store } from "./support.ts";

const STOP = { rule: "masked-failure", severity: "error", message: "", tool: "read", response: "stop" } as const;
const NOTICE = { ...STOP, severity: "warning", response: "notice" } as const;
const FAILURE = { rule: "tool-failure", severity: "warning", message: "", tool: "read" } as const;

let clock = NOON;
const bringing = (outcome, more: Partial<CallRecord> = {}, result = {}) =>
  callOf({ time: clock++, results: [{ tool: "read", outcome, ...result }], ...more });
const times = (count: number, make: (index: number) => CallRecord) =>
  Array.from({ length: count }, (_, at) => make(at));
const toolsOf = (ledger: Ledger, query = {}) => ledger.tools({ since: NOON, now: NOON + HOUR, limit: 100, ...query });

/** What the ledger knows of tools, on every database. `freshUrl` names an empty one. */
export function toolsSuite(freshUrl: () => string | Promise<string>) {
  it("counts a result once, in one batch, in the next, and from replicas at the same moment", async () => {
    const url = await freshUrl();
    const heard = [];
    const ledgers = [];
    for (let n = 0; n < 3; n++) ledgers.push(await ledgerAt(url, { onResult: (result) => heard.push(result) }));
    const all = () => times(20, (at) => bringing("broken", {}, { identity: { round: `r${at}`, key: "k" } }));
    await Promise.all(ledgers.map((ledger) => store(ledger, [...all(), ...all()])));
    await store(ledgers[0], all());
    expect((await toolsOf(ledgers[1])).listed).toMatchObject([{ results: 20, broken: 20, recent: { results: 20 } }]);
    expect(heard).toHaveLength(20);
    expect(ledgers.map((ledger) => ledger.health())).toMatchObject(Array(3).fill({ reachable: true, queued: 0 }));
    const [call] = await allCalls(ledgers[2], { tool: "read" });
    expect(call.results).toEqual([{ tool: "read", outcome: "broken" }]);
  });

  it("counts the same result again once a model has called for it anew, or for another caller", async () => {
    const ledger = await ledgerAt(await freshUrl());
    const asking = () => callOf({ time: clock++, round: "r" });
    const result = (more?) => bringing("good", more, { identity: { round: "r", key: "k" } });
    const late = asking();
    await store(ledger, [result()]);
    await store(ledger, [late, result()]);
    await store(ledger, [asking(), result(), result(), asking()]);
    await store(ledger, [result(), result({ caller: "other" })]);
    const counts = (await toolsOf(ledger)).listed.map(({ caller, results }) => `${caller} ${results}`);
    expect(counts.sort()).toEqual(["agent 3", "other 1"]);
  });

  it("takes bad news and empty results for a tool that works, and doubtful ones for nothing", async () => {
    const ledger = await ledgerAt(await freshUrl());
    const outcomes = ["bad-news", "empty", "doubtful", "broken"];
    const calls = outcomes.flatMap((outcome) => times(4, () => bringing(outcome, {}, { tool: outcome, kind: "k" })));
    await store(ledger, calls);
    const { listed, broken } = await toolsOf(ledger);
    expect(listed.map(({ tool, state }) => `${tool}: ${state}`)).toEqual([
      "broken: broken",
      "doubtful: unknown",
      "empty: working",
      "bad-news: working",
    ]);
    const last = calls.at(-1);
    expect([broken, listed[0]]).toMatchObject([1, { since: calls[12].time, call: last.id, lastBroken: last.time }]);
  });

  it("keeps a rarely called tool broken for over a week, and then no longer says so", async () => {
    const ledger = await ledgerAt(await freshUrl());
    await store(ledger, [bringing("broken", { time: NOON - 7 * DAY }), bringing("broken", { time: NOON })]);
    const after = (days: number, since = NOON + (days - 1) * DAY) => toolsOf(ledger, { now: NOON + days * DAY, since });
    expect((await after(7)).listed).toMatchObject([{ state: "broken", since: NOON - 7 * DAY, results: 0 }]);
    expect(await after(9, NOON)).toMatchObject({ broken: 0, listed: [{ state: "unknown", results: 1 }] });
  });

  it("lists every broken tool before any tool's second caller, and counts the rest", async () => {
    const ledger = await ledgerAt(await freshUrl());
    await store(ledger, [
      ...times(90, (at) => bringing("broken", { caller: `c${at % 30}` })),
      ...times(3, () => bringing("broken", {}, { tool: "late" })),
      ...times(2500, (at) => bringing("good", {}, { tool: `t${at}` })),
    ]);
    expect(await toolsOf(ledger, { limit: 2 })).toMatchObject({
      broken: 31,
      hasMore: true,
      listed: [
        { tool: "read", caller: "c0", brokenFor: 30 },
        { tool: "late", brokenFor: 1 },
      ],
    });
  });

  it("counts what was done against the tool, what would have been done apart, and prunes both", async () => {
    const url = await freshUrl();
    const ledger = await ledgerAt(url);
    const stopped = { attempts: [attemptOf({ findings: [STOP] }), attemptOf({ findings: [STOP] })] };
    const marked = { notices: 1, attempts: [attemptOf({ findings: [NOTICE] })] };
    await store(ledger, [
      bringing("broken", { ...stopped, time: NOON - 10 * MINUTE }, { identity: { round: "r", key: "k" } }),
      ...[stopped, marked, marked].map((more) => bringing("broken", more)),
      ...[stopped, marked, marked].map((more) => bringing("broken", { ...more, observed: true, findings: [FAILURE] })),
    ]);
    expect((await toolsOf(ledger)).listed).toMatchObject([{ results: 6, stopped: 1, marked: 2 }]);
    expect((await toolsOf(ledger, { since: NOON - 9 * MINUTE })).listed).toMatchObject([{ stopped: 1 }]);
    expect((await toolsOf(ledger, { since: NOON - 10 * MINUTE })).listed).toMatchObject([{ stopped: 2 }]);
    const about = { caller: "agent", tool: "read", rule: "masked-failure" };
    expect(await ledger.observed({ since: NOON, limit: 10 })).toEqual([
      { ...about, action: "stopped", calls: 1 },
      { ...about, action: "marked", calls: 2 },
      { ...about, action: "labelled", rule: "tool-failure", calls: 3 },
    ]);
    expect(await ledger.upstreams()).toMatchObject([{ lastAnswered: NOON, recent: { failed: 0 } }]);

    await ledger.prune(NOON + 40 * DAY);
    const { db } = await databaseAt(url);
    for (const table of ["tools", "tool_counts", "results", "observed", "postings", "upstreams"])
      expect(await db.selectFrom(`failloud_${table}`).selectAll().execute(), table).toEqual([]);
  });
}
