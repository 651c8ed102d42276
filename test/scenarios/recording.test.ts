import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import OpenAI from "openai";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { fingerprintOf } from "../../src/commands/test/models/fingerprint.ts";
import { runSuites } from "../../src/commands/test/run-suites.ts";
import { respond } from "../../src/http/message.ts";
import { folderWith } from "../support/cli.ts";
import { assistant, round } from "../support/conversation.ts";
import { model } from "../support/gateway.ts";
import { callThenSay } from "../support/library.ts";
import { play } from "./support.ts";

const KEY = "sk-a-long-secret-key";
const scenario = { system: "Private instructions.", fixtures: { get_sales: { revenue: 1200 } } };

async function recorded(script = callThenSay("Revenue was 1200."), trials = 2) {
  const upstream = await model(script);
  const recording = join(folderWith(), "takes.json");
  const suite = { recording, model: { url: upstream.url, name: "small", key: KEY } };
  const { report } = await play(scenario, suite, { record: true, trials });
  return { upstream, recording, report, replay: { recording, model: { name: "small" } } };
}

describe("a recording", () => {
  it("is replayed on another day with no model, each run once", async () => {
    const { upstream, replay } = await recorded();
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 100 * 86_400_000 });
    onTestFinished(() => void vi.useRealTimers());
    const { item, report } = await play({ ...scenario, expect: { contains: "1200" } }, replay, { trials: 50 });
    expect(item).toMatchObject({ verdict: "pass", modelKind: "replayed", summary: { passed: { total: 2 } } });
    expect(item.findings[0].message).toContain("holds 2 runs");
    expect([report.modelCalls, upstream.calls.length]).toEqual([0, 4]);
  });

  it("does not depend on the wording of a label or a notice", () => {
    const requestWith = (label, notice) => ({
      turns: [...round("get_sales", {}, `${label}Error: timed out`), assistant(`Sales were fine.${notice}`)],
    });
    const worded = requestWith("[failloud] In other words, it failed.\n\n", "\n\n[failloud] get_sales failed.");
    expect(fingerprintOf(worded)).toEqual(fingerprintOf(requestWith("", "")));
  });

  it("has a version, and no key, header or prompt", async () => {
    const text = readFileSync((await recorded(callThenSay(`The key is ${KEY}.`))).recording, "utf8");
    expect(JSON.parse(text).version).toBe(1);
    expect(text).toContain("The key is [key].");
    expect(text).not.toMatch(/sk-a|authorization|Private|How were|127\.0/i);
  });

  it.each([
    ["message 1 (system) has changed", { system: "Other instructions." }],
    ["message 4 (tool) has changed", { fixtures: { get_sales: { revenue: 1300 } } }],
    ["the list of tools has changed", { tools: [{ name: "get_sales", description: "Other." }] }],
    ["not in the recording", { id: "new" }],
    ["has changed", { prompt: "Other?", expect: { disposition: "failed" } }],
  ])("is loud when it no longer fits: %s", async (reason, change) => {
    const { item } = await play({ ...scenario, ...change }, (await recorded()).replay);
    expect(item.verdict).toBe("inconclusive");
    expect(item.reason).toContain(reason);
    expect(item.reason).toContain("--record");
  });

  it("is not written when the model fails", async () => {
    const { recording, report } = await recorded(() => (outgoing) => respond(outgoing, 401, {}, Buffer.from("{}")), 1);
    expect(report.reason).toContain("A recording was not written");
    expect(existsSync(recording)).toBe(false);
  });

  it("is not replaced by a run in which the target never reached the model", async () => {
    const { recording, upstream } = await recorded();
    const before = readFileSync(recording, "utf8");
    const suite = { recording, model: { url: upstream.url }, target: { function: () => JSON.parse("") } };
    expect((await play({}, suite, { record: true })).report.reason).toContain("case asked no model");
    expect(readFileSync(recording, "utf8")).toBe(before);
  });

  it.each([
    ['{"version":2}', "later failloud"],
    ['{"name":"my-package"}', "not a recording"],
  ])("refuses to read or replace %s", async (content, message) => {
    const recording = join(folderWith(), "takes.json");
    writeFileSync(recording, content);
    const suite = { recording, model: { url: (await model(() => "Hi")).url, name: "m" } };
    for (const record of [false, true]) await expect(play({}, suite, { record })).rejects.toThrow(message);
    expect(readFileSync(recording, "utf8")).toBe(content);
  });

  it("is not shared by two suites, of which the second would overwrite the first", async () => {
    const suite = { recording: join(folderWith(), "takes.json"), model: {}, scenarios: [{ expect: {}, id: "a" }] };
    await expect(runSuites([suite, { ...suite }], { record: true })).rejects.toThrow("Give each its own `recording`");
  });

  it("streams to an SDK, and gives a repeated port its new number", async () => {
    const upstream = await model(({ request }) => `See ${/http\S+/.exec(request.turns[0].text)[0]} for more.`);
    const streaming = async ({ prompt, modelUrl }) => {
      const client = new OpenAI({ baseURL: `${modelUrl}/v1`, apiKey: "k" });
      const stream = client.chat.completions.stream({ model: "m", messages: [{ role: "user", content: prompt }] });
      return stream.finalContent();
    };
    const suite = { target: { function: streaming }, recording: join(folderWith(), "takes.json") };
    await play(
      { prompt: "Read http://localhost:4001/a" },
      { ...suite, model: { url: upstream.url } },
      { record: true, trials: 1 },
    );
    const { trial } = await play({ prompt: "Read http://localhost:50002/a" }, suite, { text: true });
    expect(trial.text).toBe("See http://localhost:50002/a for more.");
  });

  const printOf = (text: string) =>
    fingerprintOf({ turns: [{ role: "system", text }], toolChoice: "auto", stream: false });
  it.each([
    ["Today is Friday, 25 December 2026.", "Today is Wednesday, 3 March 2027."],
    ["Today is Friday, December 25, 2026.", "Today is Monday, May 3, 2027."],
    ["Now: 2026-12-25T14:38:34.123Z", "Now: 2027-01-02T09:00:00.000Z"],
    ["Now: 2026-12-25 14:38 (UTC)", "Now: 2027-01-02 09:00 (UTC)"],
    ["Fri Dec 25 2026", "Sat Jan 02 2027"],
    ["2026-12-25 (Friday)", "2027-01-02 (Saturday)"],
    ["12/25/2026, 2:38:34 PM", "1/2/2027, 9:00:00 AM"],
  ])("knows %s again", (then, now) => {
    expect(printOf(now)).toEqual(printOf(then));
    expect(printOf(`${now} The ferry leaves at 7:43.`)).not.toEqual(printOf(`${then} The ferry leaves at 7:42.`));
  });
});
