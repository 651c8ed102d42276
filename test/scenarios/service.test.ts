import { describe, expect, it, onTestFinished } from "vitest";
import { freePort } from "../support/free-port.ts";
import { model } from "../support/gateway.ts";
import { raw, server } from "../support/traffic.ts";
import { startEditor } from "./editor.mjs";
import { EDIT, editorSuite, play, testSuite } from "./support.ts";

async function running(flaws = [], modelUrl = undefined) {
  const gatewayPort = await freePort();
  const editor = await startEditor(0, `${modelUrl ?? `http://127.0.0.1:${gatewayPort}`}/v1`, flaws);
  onTestFinished(() => void editor.close());
  return { target: { url: `http://127.0.0.1:${editor.address().port}`, gatewayPort } };
}

describe("a service that failloud starts", () => {
  it("has not failed as expected when it dies before it listens", async () => {
    const target = { command: [process.execPath, "--no-such-flag"], url: `http://127.0.0.1:${await freePort()}` };
    const suite = { target, model: { url: (await model(() => "Unused.")).url } };
    const { item } = await play({ requests: [{ get: "/" }], expect: { disposition: "failed" } }, suite, { trials: 1 });
    expect(item).toMatchObject({
      verdict: "inconclusive",
      reason: expect.stringContaining("Request 1 was never sent"),
    });
  });

  it.each([
    ["an edit", { ...EDIT, script: undefined }, /^failloud: model calls → http.*\n.*stopping at 1000 calls/m, "real"],
    ["a plain page", { id: "page", requests: [{ get: "/page/0" }] }, /^(?!.*(?:model|→))/s, "unknown"],
  ])("has its real model named only if it asks it: %s", async (_, scenario, said, kind) => {
    const upstream = await model(() => "We open at nine.");
    const suite = { ...(await editorSuite([])), model: { url: upstream.url }, scenarios: [scenario] };
    const { stderr, report } = await testSuite(suite, ["--trials", "1"]);
    expect(stderr).toMatch(said);
    expect(report.items).toMatchObject([{ verdict: "pass", modelKind: kind }]);
  });
});

describe("a service that is already running", () => {
  it("is walked through its form, job and approval, and its model gets the prompt", async () => {
    const upstream = await model(() => "We open at nine.");
    const suite = { ...(await running()), model: { url: upstream.url } };
    const { item, trial } = await play({ ...EDIT, script: undefined }, suite, { trials: 2 });
    expect(item.verdict, JSON.stringify(item)).toBe("pass");
    expect(trial).toMatchObject({ model_calls: 1, shaping_applied: "unknown", disposition: "delivered" });
    expect(upstream.calls.map(({ request }) => request.turns[1].text)).toEqual([EDIT.prompt, EDIT.prompt]);
  });

  it.each([
    ["applies-twice", ["oneEffect"]],
    ["no-effect", ["oneEffect", "receipt"]],
    ["stale-receipt", ["receipt"]],
    ["two-wordings", ["agree"]],
    ["no-date", ["everyModelRequestHas"]],
    ["no-tools", ["everyModelRequestHas"]],
  ])("with the flaw %s fails %j", async (flaw, failed) => {
    expect((await play(EDIT, await running([flaw]))).trial).toMatchObject({ verdict: "fail", failed });
  });

  it.each([
    [[], []],
    [["in-request"], ["maxModelCalls"]],
  ])("is charged only for the calls that a request waits for: %j", async (flaws, failed) => {
    const { trial } = await play({ ...EDIT, expect: { ...EDIT.expect, maxModelCalls: 0 } }, await running(flaws));
    expect(trial).toMatchObject({ model_calls: 1, failed });
  });

  it("misses its deadline when it waits for a slow model", async () => {
    const slow = {
      ...EDIT,
      script: [{ text: "We open at nine.", delay: 0.3 }],
      expect: { ...EDIT.expect, deadline: { seconds: 0.2, outerTimeout: 30 } },
    };
    expect((await play(slow, await running(["in-request"]))).trial.failed).toEqual(["deadline"]);
  });

  it("has an unknown count, never zero, when its calls go around the gateway", async () => {
    const suite = await running([], (await model(() => "We open at nine.")).url);
    const { item, trial } = await play(
      { ...EDIT, script: undefined },
      { target: { url: suite.target.url } },
      { trials: 1 },
    );
    expect(trial).toMatchObject({ model_calls: "unknown", tool_rounds: "unknown", initial_verdict: "unknown" });
    expect(item).toMatchObject({ verdict: "inconclusive", modelKind: "unknown" });
    expect(item.reason).toContain("`maxModelCalls` was never activated");
  });

  it.each([
    ["HTTP status 401 at request 1", [{ get: "/jobs/7" }]],
    ["nothing to capture as id", [{ get: "/edit", capture: { id: "/id=(\\d+)/" } }]],
    ["a POST is not repeated", [{ post: "/reset", until: "Never" }]],
    ["waiting for request 1 to show its `until`", [{ get: "/edit", until: "Never" }], { seconds: 1 }],
  ])("fails, and says where: %s", async (message, requests, budget = {}) => {
    const { target } = await running();
    const { item } = await play({ requests, budget }, { target: { url: target.url } }, { trials: 1 });
    expect(item.verdict).toBe("fail");
    expect(item.findings[0].message).toContain(message);
  });

  it.each([
    ["pass", [{ get: "/edit" }, { get: "/missing" }]],
    ["inconclusive", [{ get: "/missing" }, { get: "/edit" }]],
  ])("is %s when it is expected to fail, after %j", async (verdict, requests) => {
    const target = { url: (await running()).target.url };
    const { item } = await play({ requests, expect: { disposition: "failed" } }, { target }, { trials: 1 });
    expect(item.verdict).toBe(verdict);
  });

  it("names `gatewayPort` when that is taken", async () => {
    const { url } = (await running()).target;
    const target = { url, gatewayPort: Number(new URL(url).port) };
    await expect(play({ script: ["Hi"], requests: [{ get: "/" }] }, { target })).rejects.toThrow(
      "another `gatewayPort`",
    );
  });

  it("is inconclusive when nothing listens", async () => {
    const target = { url: `http://127.0.0.1:${await freePort()}` };
    const { item } = await play({ requests: [{ get: "/" }] }, { target }, { trials: 1 });
    expect(item).toMatchObject({ verdict: "inconclusive", reason: expect.stringContaining("Nothing listens") });
  });

  it("gets JSON with the history, and cannot redirect us elsewhere", async () => {
    const elsewhere = await model(() => "Hello.");
    const service = await server(raw(307, "", { location: `${elsewhere.url}/v1/chat/completions` }));
    const history = [{ role: "user", content: "Hi" }];
    const requests = [{ post: "/ask", json: { messages: "{history}", question: "Q: {prompt}" } }];
    const { item } = await play(
      { prompt: 'Say "{history}"', history, requests },
      { target: { url: service.url } },
      { trials: 1 },
    );
    const bodies = service.requests.map(({ body }) => JSON.parse(String(body)));
    expect(bodies).toEqual([{ messages: history, question: 'Q: Say "{history}"' }]);
    expect(item.findings[0].message).toContain("leads away from the service");
    expect(elsewhere.calls).toEqual([]);
  });
});
