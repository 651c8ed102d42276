import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { fileTarget, once, openChanges } from "../../src/changes.ts";
import { droppedTools, ToolsProbe } from "../../src/guard/tools-probe.ts";
import { readLedger } from "../../src/ledger/open.ts";
import { sharedThrough } from "../../src/ledger/shared.ts";
import { DAY, MINUTE } from "../../src/ledger/tables.ts";
import { isPostgres } from "../../src/ledger/url.ts";
import { editing, linesIn, moved } from "../changes/support.ts";
import { allCalls, ledgerAt, store } from "../ledger/support.ts";
import { obliging } from "../story/story.ts";
import { withResult } from "../support/agents.ts";
import { gateway as gatewayTo, model } from "../support/gateway.ts";
import { receiver, serve } from "../support/serve.ts";
import { statusOf } from "../support/status.ts";
import { ask, CHAT, never, WEATHER } from "../support/traffic.ts";
import { ERROR_PAGE } from "../support/web-site.ts";
import { fixture, proxyTo, restore, unpacked } from "./support.ts";

const { time, rows, gateway: gatewayFiles, site, told } = fixture("ledger");
const PATIENT = { timeout: 30_000 };

/** The stored leases are another machine's, and are taken over after 20 seconds. */
function hurry() {
  const now = performance.now.bind(performance);
  const start = now();
  const clock = vi.spyOn(performance, "now").mockImplementation(() => start + 100 * (now() - start));
  onTestFinished(() => clock.mockRestore());
}

/** Opens the stored ledgers and carries on with them. `freshUrl` names an empty database. */
export function storedLedgerSuite(freshUrl: () => string | Promise<string>) {
  async function restored() {
    const url = await freshUrl();
    return { url, db: (await restore(url)).db };
  }

  it("gives every call, index and rollup, adds to them, and prunes them", async () => {
    const { url, db } = await restored();
    const traffic = await readLedger({ url }, (reader) =>
      reader.traffic({ since: 0, upstream: (name) => name === "http://primary.invalid" }),
    );
    expect(traffic.rules).toMatchObject([{ caller: "probed", rule: "tools-dropped" }, { caller: "seller" }]);

    const ledger = await ledgerAt(url);
    for (const { id, record, exchange } of rows.failloud_calls) {
      expect(await ledger.call(id)).toMatchObject({ ...JSON.parse(record), exchange: JSON.parse(exchange) });
    }
    expect(await ledger.filterValues()).toMatchObject({
      caller: ["buggy", "forecaster", "probed", "seller", "spender", "unlucky"],
      rule: ["no-guarantees", "runaway-loop", "tool-failure", "tools-dropped"],
      tool: ["get_weather"],
    });
    expect(await ledger.upstreams()).toContainEqual(
      expect.objectContaining({ model: "large", lastFailure: "tools-dropped", lastToolsDropped: expect.any(Number) }),
    );

    const filter = { rule: "tool-failure", tool: "get_weather", caller: "forecaster" };
    const [old] = await allCalls(ledger, filter);
    await store(ledger, [{ ...old, id: "new", time: old.time + 1 }]);
    expect(await allCalls(ledger, filter)).toMatchObject([{ id: "new" }, { id: old.id }]);
    for (const bucketMs of [30 * MINUTE, DAY]) {
      expect(await ledger.overTime({ since: 0, bucketMs })).toMatchObject([
        { calls: 7, outcomes: { answered: 2, "fell-back": 4, failed: 1 }, flagged: 5, withErrors: 2 },
      ]);
    }

    expect(await ledger.prune(time + 40 * DAY)).toBe(7);
    for (const table of ["calls", "postings", "shapes", "names", "counts", "runs", "memories"]) {
      expect(await db.selectFrom(`failloud_${table}`).selectAll().execute(), table).toEqual([]);
    }
    expect(await ledger.state.list("")).toHaveLength(rows.failloud_state.length);
  });

  it("of format 2 knows its tools, and the results that it has counted", async () => {
    const url = await freshUrl();
    await restore(url, 2);
    const { time, told } = fixture("ledger", 2);
    const ledger = await ledgerAt(url);
    const period = { since: time - (time % DAY), now: time + MINUTE, limit: 100 };
    expect(await ledger.tools(period)).toEqual(told.tools);
    expect(await ledger.observed(period)).toEqual(told.observed);
    expect(await ledger.upstreams()).toEqual(told.upstreams);

    const guard = await gatewayTo(await model(() => "It failed."));
    for (const request of [told.resent, withResult("get_invoices", ERROR_PAGE)])
      await ask(guard, CHAT, request, { "x-failloud-caller": "billing" });
    await expect.poll(() => guard.records).toHaveLength(2);
    await store(
      ledger,
      guard.records.map((record) => ({ ...record, time: period.now })),
    );
    const [{ since, broken }] = told.tools.listed;
    expect((await ledger.tools(period)).listed[0]).toMatchObject({ state: "broken", since, broken: broken + 1 });
  });

  it("serves with the config, and goes on with the probes, the alerts and the runs", async () => {
    const { url, db } = await restored();
    let repair: () => void;
    const repaired = new Promise((resolve) => (repair = resolve));
    const primary = await model(async (call) => {
      // The probe that runs at the start must not replace the stored result yet.
      if (call.request.model === "small") await repaired;
      return obliging(call);
    });
    const [fallback, hook] = await Promise.all([model(obliging), receiver()]);
    const env = {
      LEDGER: url,
      HOOK_URL: hook.url,
      FALLBACK_KEY: "made-up-key",
      HTTP_PROXY: await proxyTo({ "primary.invalid": primary, "fallback.invalid": fallback }),
      NOW: String(time + MINUTE),
      NODE_OPTIONS: `--import ${new URL("clock.mjs", import.meta.url)}`,
    };
    const gateway = await serve([], { cwd: unpacked(gatewayFiles), env });

    const beforeTheStart = expect.stringContaining("2026-06-15T12:00:");
    expect(await statusOf(gateway)).toMatchObject({
      probes: [
        { upstream: "http://primary.invalid", state: "fail", isLeftOut: true, lastRun: beforeTheStart },
        { upstream: "http://fallback.invalid/v1", state: "pass" },
        { name: "research", state: "pass", diagnosis: "found", lastProven: beforeTheStart },
      ],
      alerts: { firing: [{ title: told.notice.title, since: told.notice.since }] },
    });
    for (const { id, record } of rows.failloud_calls) {
      expect(await gateway.get(`/failloud/calls/${id}`)).toContain(JSON.parse(record).caller);
    }
    const [, id] = /failloud\/calls\/(\w+)/.exec(await gateway.get("/failloud/calls?rule=tool-failure"));
    expect(await gateway.get(`/failloud/calls/${id}`)).toMatch(/<mark[^>]*>503 Service Unavailable/);

    expect((await ask(gateway, CHAT, { tools: [WEATHER] })).reply.calls).toMatchObject([{ name: WEATHER.name }]);
    expect(fallback.calls.at(-1).headers).toMatchObject({ authorization: "Bearer made-up-key", "x-team": "agents" });

    if (isPostgres(url)) {
      const runs = db.selectFrom("failloud_runs").selectAll();
      const goOn = () =>
        ask(gateway, CHAT, { model: "large" }, { "x-failloud-run": "nightly" }).then(() => runs.execute());
      const [{ calls, started }] = rows.failloud_runs;
      await expect.poll(goOn, PATIENT).toMatchObject([{ started, calls: expect.toSatisfy((now) => now > calls) }]);
    }

    await expect.poll(() => hook.taken[0], PATIENT).toMatchObject(told.notice);
    repair();
    await expect.poll(() => hook.taken[1], PATIENT).toMatchObject({ status: "resolved", alert: told.notice.alert });
    expect((await gateway.stop()).stderr).not.toContain("job failed");
  });

  it("recalls that an upstream drops tools", async () => {
    const { url, db } = await restored();
    await ledgerAt(url);
    vi.setSystemTime(time + MINUTE);
    onTestFinished(() => void vi.useRealTimers());
    const probe = new ToolsProbe(sharedThrough(async () => db, PATIENT.timeout));
    const verdict = await probe.verdict("http://primary.invalid/v1/chat/completions large", vi.fn());
    expect(droppedTools(verdict).message).toMatch(/counted \d+ .* \d+ with it, but \d+ with/);
  });

  it("repeats no effect, and settles those that were cut off", async () => {
    const { url } = await restored();
    hurry();
    const effect = vi.fn(() => "again");
    const refund = (id, reconcile?, euros = 5) =>
      once(effect, { name: "refund", key: ({ id }) => id, ledger: url, reconcile })({
        id,
        euros,
        lines: [{ sku: 7n, name: "Café" }],
        tags: new Set(["a"]),
      });

    expect(await refund("applied")).toMatchObject({
      status: "already-applied",
      result: { refunded: 5, at: "1970-01-01T00:00:00.000Z" },
      first: told.refunds.applied,
    });
    expect((await refund("no-json")).message).toContain("was not kept");
    await expect(refund("applied", undefined, 500)).rejects.toThrow("another input");
    for (const id of ["threw", "killed"]) expect((await refund(id)).status).toBe("unknown");
    const found = (_, { idempotencyKey }) => ({ status: "applied", result: idempotencyKey });
    expect(await refund("killed", found)).toMatchObject({ result: told.idempotencyKeys.killed });
    expect(effect).not.toHaveBeenCalled();

    expect(await refund("threw", () => ({ status: "failed" }))).toMatchObject({ status: "applied" });
    expect(effect).toHaveBeenCalledExactlyOnceWith(expect.anything(), { idempotencyKey: told.idempotencyKeys.threw });
  });

  it("shows every change as it was, and finishes, resumes, applies and undoes them", async () => {
    const { url } = await restored();
    hurry();
    const root = unpacked(site);
    const read = (name) => readFileSync(join(root, name), "utf8");
    const stored = (name) => site[name].join("\n");
    const editor = await model(editing(moved));
    const changes = await openChanges({
      target: { ...fileTarget(root), name: "club" },
      model: { url: editor.url, name: "small" },
      ledger: url,
      budget: { seconds: 1e5 },
    });
    onTestFinished(changes.close);
    const { "half-applied": halfApplied, "half-proposed": halfProposed, unselected, ...settled } = told.changes;
    const approve = async ({ id, digest }) => (await changes.approve(id, digest)).status;

    expect([stored("first.html"), stored("second.html")].map((text) => /Tuesday/.test(text))).toEqual([false, true]);
    expect(read("second.html")).toBe(moved(stored("second.html")));
    expect(await approve(halfApplied)).toBe("already-applied");

    for (const [key, { receipt, ...change }] of Object.entries(settled)) {
      const { time, message, ...lasting } = receipt ?? {};
      const now = await (key === "undo" ? changes.get(change.id) : changes.request(told.requests[key]));
      expect(now, key).toMatchObject({ ...change, ...(receipt && { receipt: lasting }) });
    }
    expect(await changes.list()).toHaveLength(Object.keys(told.changes).length);

    const resumed = await Promise.all([halfProposed, unselected].map(({ id }) => changes.wait(id)));
    expect(resumed).toMatchObject([{ modelCalls: 3, edits: { length: 41 } }, { modelCalls: 1 }]);
    expect(editor.calls.flatMap(linesIn).sort()).toEqual(["40: Tuesday", "Guests come on Tuesday."]);

    const open = [...resumed, settled.proposed, settled.agreed, settled.unwritten, settled.undo];
    for (const change of open) expect(await approve(change), change.instruction).toBe("applied");
    for (const name of ["groups.md", "late.txt", "news.md", "notes.txt", "unwritten.txt"]) {
      expect(read(name)).toBe(moved(stored(name)));
    }
    expect(read("home.html")).toBe(stored("home.html").replace("Tuesday", "Wednesday"));
    expect([read("terms.html"), read("undo.txt")]).toEqual([stored("fees.html"), "The gym opens on Tuesday.\n"]);
    expect([await approve(settled.rejected), await approve(settled.stale)]).toEqual(["rejected", "stale"]);

    // With later edits, the stored places of the passages must fit what today's reader finds in the stored copies.
    for (const name of ["applied.html", "home.html", "news.md", "notes.txt"])
      appendFileSync(join(root, name), "\nMore.\n");
    for (const change of [settled.applied, settled.proposed]) expect(await approve(change)).toBe("already-applied");
    expect(await approve(await changes.undo(settled.applied.id))).toBe("applied");
    expect(read("applied.html")).toBe(`${stored("applied.html").replace("Wednesday", "Tuesday")}\nMore.\n`);
  });

  it("of format 2 knows each place of a change, and what the change relies on", async () => {
    const url = await freshUrl();
    const { rows, site, told } = fixture("changes", 2);
    await (await restore(url, 2)).db.insertInto("failloud_state").values(rows).execute();
    const root = unpacked(site);
    const changes = await openChanges({
      target: { ...fileTarget(root), name: "hall" },
      model: { url: (await model(never)).url, name: "small" },
      ledger: url,
    });
    onTestFinished(changes.close);

    for (const [key, { receipt, ...change }] of Object.entries(told)) {
      const { time, message, ...lasting } = receipt ?? {};
      expect(await changes.get(change.id), key).toMatchObject({ ...change, ...(receipt && { receipt: lasting }) });
    }
    expect(await changes.undo(told.partly.id)).toEqual(told.undo);
    for (const { id, digest } of [told.undo, told.proposed])
      expect(await changes.approve(id, digest)).toMatchObject({ status: "applied" });
    expect(readFileSync(join(root, "home.html"), "utf8")).toBe("<p>We train on <b>Tuesday</b> at 19:30.</p>\n");
    writeFileSync(join(root, "fees.md"), site["fees.md"].join("\n").replace("14", "30"));
    expect((await changes.get(told.agreed.id)).receipt).toMatchObject({ status: "stale", partly: true });
  });
}
