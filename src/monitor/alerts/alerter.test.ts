import { join } from "node:path";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { folderWith } from "../../../test/support/cli.ts";
import { openLedger } from "../../ledger/open.ts";
import { runAlerts, undelivered } from "./alerter.ts";
import { failingUpstream } from "./failing-upstream.ts";
import { findingsRate } from "./findings-rate.ts";
import { ledgerAlertStore, memoryAlertStore } from "./store.ts";

afterEach(() => vi.restoreAllMocks());

async function ledgerAt(url = join(folderWith(), "ledger.db")) {
  const ledger = await openLedger({ url });
  onTestFinished(ledger.close);
  return ledger;
}

function later(milliseconds) {
  const now = Date.now() + milliseconds;
  vi.spyOn(Date, "now").mockReturnValue(now);
}

function setUp() {
  const world = { wrong: ["a"] as string[] | Error, refuses: (_message) => false, sent: [] as string[], log: vi.fn() };
  const check = () => {
    if (world.wrong instanceof Error) throw world.wrong;
    return world.wrong.map((id) => ({ id, title: id, message: "" }));
  };
  const deliver = async (message) => {
    if (world.refuses(message)) throw new Error("no");
    world.sent.push(`${message.status} ${message.alert.id}`);
  };
  const channels = [{ name: "hook", deliver }];
  return {
    world,
    alerter: { store: memoryAlertStore(), conditions: [{ name: "c", check }], channels, log: world.log },
  };
}

describe("runAlerts", () => {
  it("sends each change once when replicas evaluate at the same moment", async () => {
    const { world, alerter } = setUp();
    const url = join(folderWith(), "ledger.db");
    const ledgers = [await ledgerAt(url), await ledgerAt(url), await ledgerAt(url)];
    const runAll = () =>
      Promise.all(ledgers.map(({ state }) => runAlerts({ ...alerter, store: ledgerAlertStore(state) })));
    await runAll();
    world.wrong = [];
    await runAll();
    expect(world.sent).toEqual(["firing c:a", "resolved c:a"]);
  });

  it("backs off, keeps the order of one alert, and lets others pass", async () => {
    const { world, alerter } = setUp();
    later(0);
    world.refuses = ({ alert }) => alert.id === "c:a";
    await runAlerts(alerter);
    world.wrong = ["b"];
    await runAlerts(alerter);
    expect(world.sent).toEqual(["firing c:b"]);
    const waiting = { alert: "c:a", channel: "hook", error: "no" };
    expect(undelivered(await alerter.store.read())).toEqual([
      { ...waiting, status: "firing", title: "a", attempts: 1, due: Date.now() + 1000 },
      { ...waiting, status: "resolved", title: "It is no longer true that a", attempts: 0, due: Date.now() },
    ]);
    world.refuses = () => false;
    later(1000);
    await runAlerts(alerter);
    expect(world.sent).toEqual(["firing c:b", "firing c:a", "resolved c:a"]);
  });

  it("takes over a delivery from a process that died in the middle of it", async () => {
    const { world, alerter } = setUp();
    const deliver = vi.fn(() => new Promise(() => {}));
    void runAlerts({ ...alerter, channels: [{ name: "hook", deliver }] });
    await expect.poll(() => deliver).toHaveBeenCalled();
    await runAlerts(alerter);
    expect(world.sent).toEqual([]);
    later(30_000);
    await runAlerts(alerter);
    expect(world.sent).toEqual(["firing c:a"]);
  });

  it("takes a condition that throws for a problem, and not for a recovery", async () => {
    const { world, alerter } = setUp();
    await runAlerts(alerter);
    world.wrong = new Error("bug");
    await runAlerts(alerter);
    await runAlerts(alerter);
    expect(world.sent).toEqual(["firing c:a", "firing c:(broken)"]);
  });

  it("bounds a flood without pushing out what is already firing", async () => {
    const { world, alerter } = setUp();
    await runAlerts(alerter);
    world.wrong = [...Array.from({ length: 500 }, (_, index) => `n${index}`), "a"];
    await runAlerts(alerter);
    expect([world.sent.length, world.sent.at(-1)]).toEqual([21, "firing c:(more)"]);
    expect(world.sent).not.toContain("resolved c:a");
  });

  it("logs what it drops for a channel that was removed", async () => {
    const { world, alerter } = setUp();
    world.refuses = () => true;
    await runAlerts(alerter);
    await runAlerts({ ...alerter, channels: [] });
    expect(world.log.mock.lastCall).toEqual([
      "error",
      "alert-dropped",
      expect.any(String),
      { alert: "c:a", channel: "hook" },
    ]);
  });
});

describe("conditions", () => {
  const NOW = Date.now();
  let serial = 0;
  const call = (more = {}, attempt = {}) => {
    const time = NOW - 10_000 + serial++;
    const base = { upstream: "http://a.example", model: "m", isFallback: false, time, milliseconds: 0, findings: [] };
    const attempts = [{ ...base, status: 200, toolCalls: [], ...attempt }];
    return {
      id: `c${serial}`,
      time,
      milliseconds: 0,
      model: "m",
      outcome: "answered",
      findings: [],
      labelled: 0,
      crashes: [],
      attempts,
      ...more,
    };
  };
  const times = (count, make) => Array.from({ length: count }, () => make());
  const flagged = (severity) => () => call({ findings: [{ rule: "empty-reply", severity, message: "" }] });
  const refused =
    (status, outcome = "failed") =>
    () =>
      call({ outcome }, { status, toolCalls: undefined });
  const badRequest = (caller) => call({ outcome: "failed", caller }, { status: 400, toolCalls: undefined });
  const longAgo = () => call({ time: NOW - 4_000_000 }, { time: NOW - 4_000_000 });
  const unknown = () => call({ outcome: "failed", refusal: "unknown-model", attempts: [] });
  const dead = () =>
    call({ outcome: "fell-back" }, { status: undefined, toolCalls: undefined, transportError: "refused" });
  const elsewhere = () => call({ outcome: "failed" }, { upstream: "http://gone.example", status: 500 });
  const badReply = () =>
    call({ outcome: "failed" }, { findings: [{ rule: "empty-reply", severity: "error", message: "" }] });
  const upstream = (ledger) => failingUpstream(ledger, [{ upstream: "http://a.example", isFallback: false }]);
  const rate = (threshold) => (ledger) => findingsRate(ledger, threshold);

  // The last two say whether it starts to fire, and whether it goes on firing. Two hours later none does.
  it.each([
    ["three errors", rate({}), times(3, flagged("error")), true, true],
    ["two errors", rate({}), times(2, flagged("error")), false, true],
    ["3% errors", rate({}), [...times(3, flagged("error")), ...times(97, call)], false, true],
    ["2% errors", rate({}), [...times(3, flagged("error")), ...times(147, call)], false, false],
    ["warnings", rate({}), times(3, flagged("warning")), false, false],
    ["warnings of the named rule", rate({ rule: "empty-reply" }), times(3, flagged("warning")), true, true],
    ["errors of another rule", rate({ rule: "stale-date" }), times(3, flagged("error")), false, false],
    ["three 404s", upstream, times(3, refused(404)), true, true],
    ["two 404s", upstream, times(2, refused(404)), false, true],
    ["404s that a fallback hid", upstream, times(3, refused(404, "fell-back")), true, true],
    ["404s behind other failures", upstream, [...times(3, refused(404)), ...times(250, elsewhere)], true, true],
    ["500s", upstream, times(3, refused(500)), true, true],
    ["401s", upstream, times(3, refused(401)), true, true],
    ["a dead primary that a fallback hid", upstream, times(3, dead), true, true],
    ["an outage and then an answer", upstream, [...times(3, dead), call()], false, false],
    ["500s of an upstream that is not configured", upstream, times(3, elsewhere), false, false],
    ["bad replies, which have their own alert", upstream, times(3, badReply), false, false],
    ["400s and then an answer", upstream, [...times(3, refused(400)), call()], false, false],
    ["one caller's 400s at a model that works", upstream, [call(), ...times(3, badRequest)], false, false],
    ["one caller's 413s at a model that works", upstream, [call(), ...times(3, refused(413))], false, false],
    ["a 500 among one caller's 400s", upstream, [call(), ...times(3, badRequest), refused(500)()], false, false],
    ["two callers' 400s", upstream, [call(), ...["a", "b", "a"].map(badRequest)], true, true],
    ["only 400s for an hour", upstream, [longAgo(), ...times(3, badRequest)], true, true],
    ["one failure after a recovery", upstream, [...times(3, dead), call(), dead()], false, false],
    ["an unknown alias", upstream, times(3, unknown), true, true],
    ["an alias that was added", upstream, [...times(3, unknown), call()], false, false],
  ])("%s", async (_, conditionOn, records, fires, goesOn) => {
    const ledger = await ledgerAt();
    records.forEach(ledger.record);
    await ledger.flush();
    const isFound = async (now, isFiring) => (await conditionOn(ledger).check(now, () => isFiring)).length > 0;
    const found = [await isFound(NOW, false), await isFound(NOW, true), await isFound(NOW + 7_200_000, true)];
    expect(found).toEqual([fires, goesOn, false]);
  });
});
