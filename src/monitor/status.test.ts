import { describe, expect, it, onTestFinished, vi } from "vitest";
import { DEFAULT_SETTINGS } from "../guard/settings.ts";
import { needsAttention } from "./dashboard/attention.ts";
import { httpStatusOf, readStatus, statusJson } from "./status.ts";

const NOW = Date.UTC(2030, 0, 10);
const ago = (minutes: number) => NOW - minutes * 60_000;
const ROW = { upstream: "http://main.test", model: "small" };
const WORKING = { ...ROW, lastAnswered: ago(1), lastToolCall: ago(2) };
const ALERT = { id: "a", title: "Many calls have empty-reply", message: "", severity: "error", since: ago(3) };
const at = (host: string) => ({ url: new URL(`http://${host}.test`) });

function statusOf(upstreams, { health = {}, alerts = {}, settings = {}, probes = [] } = {}) {
  const ledger = {
    health: () => ({ reachable: true, queued: 0, lost: 0, ...health }),
    upstreams: async () => upstreams,
    tools: async () => ({ listed: [], broken: 0 }),
  };
  const sources = {
    ledger,
    alerts: async () => ({ channels: [], firing: [], undelivered: [], ...alerts }),
    probes: async () => probes,
    settings: { ...DEFAULT_SETTINGS, ...settings },
    upstream: at("main"),
  };
  return readStatus(sources, NOW);
}

it.each([
  ["fresh proof of both", WORKING, "verified", "verified", "verified", 200],
  ["no tool call", { lastAnswered: ago(60) }, "verified", "stale", "partial", 200],
  ["old proof", { lastAnswered: ago(61), lastToolCall: ago(61) }, "stale", "stale", "stale", 503],
  ["a failure after the proof", { ...WORKING, lastFailed: ago(0) }, "failing", "verified", "failing", 503],
  ["proof after a failure", { ...WORKING, lastFailed: ago(5) }, "verified", "verified", "verified", 200],
  ["dropped tools", { ...WORKING, lastToolsDropped: ago(1.5) }, "verified", "failing", "failing", 503],
  ["a failure and then silence", { lastFailed: ago(23 * 60) }, "failing", undefined, "failing", 503],
  ["a failure long ago", { lastFailed: ago(25 * 60) }, "stale", undefined, "stale", 503],
])("%s", async (_name, activity, answers, callsTools, state, code) => {
  const status = await statusOf([{ ...ROW, ...activity }]);
  const stateOf = (name) => status.capabilities.find((capability) => capability.name === name)?.state;
  expect([stateOf("answers"), stateOf("calls-tools")]).toEqual([answers, callsTools]);
  expect([status.state, httpStatusOf(status)]).toEqual([state, code]);
});

it.each([
  [[], {}, "Not proven: no model has answered yet."],
  [[WORKING], {}, "Working: all 2 capabilities were proven in the last hour."],
  [[WORKING, { ...ROW, model: "old", lastAnswered: ago(90) }], {}, expect.stringMatching(/^Working: 2 of 4 /)],
  [[{ ...WORKING, lastToolsDropped: ago(0) }], {}, "Failing: small at main.test no longer calls tools."],
  [[WORKING], { alerts: { firing: [{ ...ALERT, severity: "warning" }] } }, "Partly proven: 1 warning is firing."],
  [[WORKING], { health: { lost: 3 } }, "Partly proven: the ledger lost 3 calls."],
  [[WORKING], { health: { reachable: false } }, "Failing: the ledger cannot be reached."],
  [
    [WORKING],
    { alerts: { firing: [ALERT], undelivered: [{}, {}] } },
    "Failing: 1 alert is firing and 2 alerts could not be delivered.",
  ],
])("sums up case %#", async (upstreams, more, summary) => {
  expect((await statusOf(upstreams, more)).summary).toEqual(summary);
});

const DOWN = { lastFailed: ago(0), lastFailure: "status 500" };
const UNKNOWN = { lastFailed: ago(0), lastFailure: "status 404" };
const SPARE = { fallbacks: [at("spare")] };

it.each([
  ["an upstream that is not configured", { upstream: "http://gone.test", ...DOWN }, {}, "ignored", "verified"],
  ["a mistyped model", UNKNOWN, {}, "ignored", "verified"],
  ["a model tried only in an outage that is over", { ...DOWN, lastFailed: ago(5) }, {}, "ignored", "verified"],
  ["a model tried only in an outage", DOWN, {}, "failing", "failing"],
  ["a model with only bad replies", { lastFailed: ago(5), lastFailure: "empty-reply" }, {}, "failing", "failing"],
  ["a model that has vanished", { ...UNKNOWN, lastAnswered: ago(5) }, {}, "failing", "failing"],
  ["an alias's unknown model", UNKNOWN, { models: { small: [{}], b: [{ model: "other" }] } }, "failing", "failing"],
  ["a model that no alias has any more", DOWN, { models: { small: [{}] } }, "ignored", "verified"],
  ["a fallback", { upstream: "http://spare.test", ...DOWN, lastFallback: ago(0) }, SPARE, "warning", "partial"],
  ["a primary that is now a fallback", { upstream: "http://spare.test", ...DOWN }, SPARE, "warning", "partial"],
])("weighs the failure of %s", async (_name, activity, settings, row, state) => {
  const status = await statusOf([WORKING, { ...ROW, model: "other", ...activity }], { settings });
  expect([status.capabilities.find(({ model }) => model === "other")?.state, status.state]).toEqual([row, state]);
});

it("takes no proof from an upstream that is not configured", async () => {
  expect((await statusOf([{ ...WORKING, upstream: "http://gone.test" }])).state).toBe("stale");
});

it("takes a ledger that hangs for one that is down, and still shows the alerts", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const reading = statusOf(new Promise(() => {}), { alerts: { firing: [ALERT] } });
  await vi.runAllTimersAsync();
  const status = await reading;
  expect(status).toMatchObject({ state: "failing", ledger: { reachable: false }, alerts: { firing: [ALERT] } });
  expect(status.fallbacks).toBeUndefined();
});

it("asks for attention to lost records, and to nothing when all is well", async () => {
  expect(needsAttention(await statusOf([WORKING], { health: { lost: 3 } })).source).toContain(
    "3 calls could not be stored",
  );
  expect(needsAttention(await statusOf([WORKING])).source).toBe("");
});

it("shows what a message puts between backticks as code, and still as text", async () => {
  const firing = [{ ...ALERT, message: "Add `<b>` under `models`, or a `." }];
  const { source } = needsAttention(await statusOf([WORKING], { alerts: { firing } }));
  expect(source).toContain("Add <code>&#60;b&#62;</code> under <code>models</code>, or a `.");
});

it("writes versioned JSON with readable times", async () => {
  expect(JSON.parse(statusJson(await statusOf([WORKING], { alerts: { firing: [ALERT] } })))).toMatchObject({
    version: 1,
    time: "2030-01-10T00:00:00.000Z",
    capabilities: [{ lastProven: "2030-01-09T23:59:00.000Z" }, { lastProven: "2030-01-09T23:58:00.000Z" }],
    alerts: { firing: [{ since: "2030-01-09T23:57:00.000Z" }] },
  });
});

describe("fallbacks", () => {
  it("are all listed, each with its latest firing for any model", async () => {
    const spare = { upstream: "http://spare.test" };
    const upstreams = [
      { ...spare, model: "a", lastFallback: ago(9), lastAnswered: ago(9) },
      { ...spare, model: "b", lastFallback: ago(4), lastFailed: ago(4) },
    ];
    const { fallbacks } = await statusOf(upstreams, { settings: { fallbacks: [at("spare"), at("unused")] } });
    expect(fallbacks).toEqual([{ ...spare, lastFired: ago(4), answered: false }, { upstream: "http://unused.test" }]);
  });

  it("of an alias are its later steps, and being asked first is no firing", async () => {
    const models = { chat: [{ model: "big" }, { model: "small" }, at("spare")] };
    expect((await statusOf([WORKING], { settings: { models } })).fallbacks).toEqual([
      { alias: "chat", upstream: "http://main.test", model: "small" },
      { alias: "chat", upstream: "http://spare.test", model: "chat" },
    ]);
  });
});

describe("with probes", () => {
  const PASSING = { name: "tools", ...ROW, proves: "calls-tools", state: "pass", lastProven: ago(1) };

  it.each([
    [[], [PASSING], "verified", "Working: every probe passes."],
    [[], [{ ...PASSING, proves: "answers" }], "partial", expect.stringContaining("calls tools")],
    [[], [{ ...PASSING, state: "pending" }], "stale", expect.anything()],
    [[WORKING], [{ ...PASSING, state: "pending" }], "partial", "Partly proven: a probe has no result yet."],
    [[WORKING], [{ ...PASSING, state: "overdue" }], "failing", 'Failing: the probe "tools" is not passing.'],
    [[WORKING], [{ ...PASSING, state: "inconclusive" }], "failing", expect.anything()],
    [[WORKING], [{ ...PASSING, state: "fail", isFallback: true }], "partial", expect.stringContaining("a fallback")],
    [[{ ...ROW, lastFailed: ago(5), lastToolsDropped: ago(5) }], [PASSING], "verified", expect.anything()],
    [[{ ...ROW, lastToolsDropped: ago(0) }], [PASSING], "failing", expect.stringContaining("no longer calls tools")],
    [
      [WORKING],
      [{ ...PASSING, state: "fail", isLeftOut: true, lastRun: ago(0) }],
      "failing",
      expect.stringContaining("no longer calls tools"),
    ],
  ])("traffic %j and probes %j are %s", async (upstreams, probes, state, summary) => {
    expect(await statusOf(upstreams, { probes })).toMatchObject({ state, summary });
  });
});
