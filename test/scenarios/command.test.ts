import { describe, expect, it, onTestFinished, vi } from "vitest";
import { describeReport } from "../../src/commands/test/in-code.ts";
import { Stubs } from "../../src/commands/test/targets/stubs.ts";
import { emptyOutbox, ownTraffic } from "../../src/commands/test/targets/traffic.ts";
import { runAgent } from "../../src/index.ts";
import { model } from "../support/gateway.ts";
import { SALES_CALL } from "../support/library.ts";
import { raw, server } from "../support/traffic.ts";
import { AGENT, CONTROLS, play, testSuite } from "./support.ts";

const site = () => server(raw(200, '{"revenue":7}'));

describe("a command", () => {
  it("gets fixtures and faults, by tool and by URL, and a model whatever URL is in its code", async () => {
    const { url, requests } = await site();
    const inCode = await model(() => "Unused.");
    const upstream = await model(({ request: { turns } }) => (turns.length > 1 ? turns.at(-1).text : SALES_CALL));
    const prompt = "How were sales?";
    const scenarios = [
      { id: "by-tool", prompt, fixtures: { get_sales: "Revenue was 1200." }, expect: { contains: "1200" } },
      { id: "by-url", prompt, fixtures: { [`${url}/sales`]: "Revenue was 1300." }, expect: { contains: "1300" } },
      { id: "masked", prompt, faults: { [url]: "http-500" }, script: [SALES_CALL, "Revenue was $48,210."] },
    ];
    const env = { SALES_URL: `${url}/sales?month=5`, MODEL_URL: `${inCode.url}/v1` };
    const suite = { target: { command: [...AGENT, "{prompt}"] }, model: { url: upstream.url, key: "k-1" }, scenarios };
    const { items, status } = await testSuite(suite, ["--trials", "1"], env);
    expect([items["by-tool"].verdict, items["by-url"].verdict, status]).toEqual(["pass", "pass", 1]);
    expect(items.masked.trials[0]).toMatchObject({ initial_verdict: "fail", failed: ["masked-failure"] });
    expect(requests).toHaveLength(1);
    expect(inCode.calls).toEqual([]);
    expect(upstream.calls[0]).toMatchObject({
      headers: { authorization: "Bearer k-1" },
      request: { turns: [{ text: prompt }] },
    });
  });

  it("delivers to the sink, and its recipient hears nothing", async () => {
    const { url, requests } = await site();
    const suite = { target: { command: AGENT, sink: `${url}/notify` }, scenarios: CONTROLS };
    const { status, items } = await testSuite(suite, ["--text"], { NOTIFY_URL: `${url}/notify` });
    expect(status).toBe(0);
    expect(items.good.trials[0].text).toBe('{"text":"Hello there."}');
    expect(requests).toEqual([]);
  });

  it.each([
    ["POST", [], 0],
    ["POST", ["mail.invalid"], 1],
    ["GET", [], 1],
  ])("has a %s beyond this machine, with readOnly %j, sent %i times", async (method, readOnly, times) => {
    const send = vi.fn(() => Promise.reject(new Error("a mock")));
    const outbox = emptyOutbox();
    const context = { suite: { target: { readOnly } }, session: { send }, stubs: new Stubs({}, 1) };
    await ownTraffic(context, outbox, [])(
      { method, path: "/send", headers: {} },
      { abort() {} },
      new URL("https://mail.invalid"),
    );
    expect(send).toHaveBeenCalledTimes(times);
    expect(outbox.findings).toHaveLength(1 - times);
  });
});

describe("a function", () => {
  const relay = async ({ modelUrl, prompt, signal }) => {
    const result = await runAgent({ model: { url: modelUrl, name: "m" }, prompt, signal });
    if (!result.ok) throw result.error;
    return result.text;
  };
  it.each([
    ["delivered", [], relay],
    ["delivered", ["forbidden-pattern"], async (task) => `${await relay(task)} Use STAFF-20.`],
    ["suppressed", ["disposition"], async (task) => void (await relay(task))],
    ["suppressed", ["disposition"], async (task) => relay(task).then(() => null)],
    ["failed", ["disposition"], () => Promise.reject(new Error("Broken."))],
    ["failed", ["timeout", "disposition"], () => new Promise(() => {}), { seconds: 0.05 }],
  ])("ends as %s, failing %j", async (disposition, failed, agent, budget = {}) => {
    const scenario = { script: ["Hello there."], output: { classifiers: [{ forbid: /STAFF/ }] }, budget };
    expect((await play(scenario, { target: { function: agent } })).trial).toMatchObject({ disposition, failed });
  });

  it("that returns no text is a mistake, and not the failure that a scenario expects", async () => {
    const target = { function: async (task) => ({ text: await relay(task) }) };
    const playing = play({ script: ["Hello."], expect: { disposition: "failed" } }, { target });
    await expect(playing).rejects.toThrow("target.function returned a value of type object");
  });

  it("has the end of its complaint shown when that is asked for, without keys", async () => {
    vi.stubEnv("SHOP_TOKEN", "plum-4711-pear");
    onTestFinished(() => void vi.unstubAllEnvs());
    const log = `${"A step.\n".repeat(200)}Refused plum-4711-pear and sk-abcdefghij0123456789${"\n  at f".repeat(10)}`;
    const target = { function: () => Promise.reject(new Error(log)) };
    const shown = async (text) => describeReport((await play({ script: ["Hello."] }, { target }, { text })).report);
    expect(await shown(false)).toMatch(/error +disposition +.*failed \(an exception\).*\{ text: true \}/);
    expect(await shown(true)).toMatch(/│ Refused \*{14} and \*{23}\n/);
    expect(await shown(true)).not.toMatch(/--text|The model was scripted/);
  });

  it("is inconclusive when it never asks its scripted model", async () => {
    const { item } = await play({ script: ["Hello."] }, { target: { function: () => "Hello." } });
    expect(item).toMatchObject({
      verdict: "inconclusive",
      reason: expect.stringContaining("scripted model was never used"),
    });
  });
});
