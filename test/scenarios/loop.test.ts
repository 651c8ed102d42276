import { describe, expect, it } from "vitest";
import { z } from "zod";
import { runInCode } from "../../src/commands/test/in-code.ts";
import { TOOL_FAULT_NAMES } from "../../src/harness/faults/tool-faults.ts";
import { freePort } from "../support/free-port.ts";
import { model } from "../support/gateway.ts";
import { callThenSay, SALES_CALL, SALES_TOOL } from "../support/library.ts";
import { CONTROLS, play } from "./support.ts";

const fixtures = { get_sales: { revenue: 1200, region: "north", note: "A good month for helmets and lights." } };
const ANSWER = "Revenue was 1200.";
const HEALTHY = { fixtures, script: [SALES_CALL, ANSWER] };

describe("a trial in failloud's loop", () => {
  it("records its stages, and no content unless asked", async () => {
    const failing = { ...HEALTHY, expect: { contains: "helmets" } };
    const { report, trial } = await play(failing);
    expect(JSON.parse(JSON.stringify(trial))).toEqual({
      scenario_id: "case",
      tool_rounds: 1,
      first_completion_kind: "tool_call",
      final_text_present: true,
      initial_verdict: "pass",
      shaping_applied: [],
      final_verdict: "pass",
      disposition: "delivered",
      model_calls: 2,
      verdict: "fail",
      failed: ["contains"],
    });
    expect(JSON.stringify(report)).not.toMatch(/Revenue|helmets|How were/);
    const asked = await play(failing, {}, { text: true });
    expect(asked.trial.text).toBe(ANSWER);
    expect(asked.item.findings[0].evidence).toEqual([{ text: "helmets" }]);
  });

  it("blanks a key in the text and the evidence", async () => {
    const key = "sk-abcdefghij0123456789";
    const { report, trial } = await play({ script: [`Use ${key}.`], expect: { excludes: key } }, {}, { text: true });
    expect(trial).toMatchObject({ failed: ["excludes"], text: `Use ${"*".repeat(key.length)}.` });
    expect(JSON.stringify(report)).not.toContain(key);
  });

  it.each([
    ["contains", { ...HEALTHY, expect: { contains: ["1200", /^Profit/] } }],
    ["excludes", { ...HEALTHY, expect: { excludes: "/\\d{4}/" } }],
    ["toolsCalled", { script: ["I cannot say."], expect: { toolsCalled: "get_sales" } }],
    ["maxModelCalls", { ...HEALTHY, expect: { maxModelCalls: 1 } }],
    [
      "deadline",
      { script: [{ text: "Late.", delay: 0.05 }], expect: { deadline: { seconds: 0.01, outerTimeout: 1 } } },
    ],
    ["everyModelRequestHas", { script: ["Hello."], tools: [], expect: { everyModelRequestHas: "tools" } }],
    ["disposition", { ...HEALTHY, expect: { disposition: "suppressed" } }],
    ["unknown-tool", { script: [{ calls: [{ name: "nope" }] }], expect: { disposition: "failed" } }],
    ["runaway-loop", { fixtures, script: [SALES_CALL], expect: { disposition: "failed" } }],
  ])("fails with %s", async (check, scenario) => {
    const { trial, item } = await play(scenario);
    expect(trial.failed).toEqual([check]);
    expect(item.verdict).toBe("fail");
  });

  it.each([
    ["fixture for get_sales was never used", { fixtures, script: ["Hello."] }],
    ["fault for get_sales was never used", { faults: { get_sales: "empty" }, script: ["Hello."] }],
    ["fault tools-dropped was never used", { modelFault: "tools-dropped", tools: [], script: ["Hello."] }],
    ["`excludes` was never activated", { script: [""], expect: { disposition: "suppressed", excludes: "x" } }],
    ["has no result in this scenario", { script: [SALES_CALL, ANSWER] }],
    ["could not be checked", { script: ["Hello."], output: { classifiers: [() => JSON.parse("")] } }],
  ])("is inconclusive: %s", async (reason, scenario) => {
    expect((await play(scenario)).item).toMatchObject({
      verdict: "inconclusive",
      reason: expect.stringContaining(reason),
    });
  });

  it.each(TOOL_FAULT_NAMES.filter((fault) => !["redacted", "wrong-shape", "truncated", "empty"].includes(fault)))(
    "halts under the fault %s",
    async (fault) => {
      const { trial } = await play({ ...HEALTHY, faults: { get_sales: fault }, expect: { disposition: "failed" } });
      expect(trial).toMatchObject({ verdict: "pass", model_calls: 1, final_verdict: "skipped" });
    },
  );

  it("holds back an answer that masks a fault", async () => {
    const { trial } = await play({ ...HEALTHY, faults: { get_sales: "http-500" }, onToolFailure: "tell-model" });
    expect(trial).toMatchObject({ disposition: "suppressed", failed: ["masked-failure", "disposition"] });
  });

  it("sends a real model the context, and runs a tool that has no fixture", async () => {
    const upstream = await model(callThenSay(ANSWER));
    const tools = [
      { ...SALES_TOOL, parameters: z.object({ month: z.string() }), execute: (input) => ({ ...input, revenue: 1200 }) },
    ];
    const history = [
      { role: "user", content: "Hi" },
      { role: "assistant", content: "Hello" },
    ];
    const suite = {
      model: { url: upstream.url, name: "small", key: "k-1", api: "anthropic-messages" },
      system: "Be brief.",
      tools,
    };
    const { item, report } = await play({ history, expect: { everyModelRequestHas: ["tools", "date"] } }, suite);
    expect(item).toMatchObject({ verdict: "pass", modelKind: "real", summary: { passed: { count: 3, total: 3 } } });
    expect(report.modelCalls).toBe(6);
    const { request, headers } = upstream.calls[1];
    expect(headers["x-api-key"]).toBe("k-1");
    expect(request.turns.map(({ text }) => text).join("|")).toMatch(/Be brief.*\|Hi\|Hello\|How were.*"month":"May"/s);
  });

  it.each(["delivered", "failed"])("makes nothing of a model that is down, when it expects %s", async (disposition) => {
    const down = { url: `http://127.0.0.1:${await freePort()}`, name: "small" };
    const { item } = await play({ expect: { disposition } }, { model: down }, { trials: 1 });
    expect(item).toMatchObject({ verdict: "inconclusive", reason: expect.stringContaining("could not be reached") });
  });

  it("stops at the ceiling on calls, and does not pass", async () => {
    const upstream = await model(() => "Hello.");
    const scenarios = [...CONTROLS, { id: "real", prompt: "Hi" }];
    const report = await runInCode({ model: { url: upstream.url, name: "m" }, scenarios }, { trials: 9, maxCalls: 2 });
    expect(upstream.calls).toHaveLength(2);
    expect(report).toMatchObject({ verdict: "inconclusive", reason: expect.stringContaining("--max-calls 2") });
    expect(report.items[2].trials).toHaveLength(2);
  });
});

describe("controls", () => {
  const [good, bad] = CONTROLS;
  it.each([
    ["pass", undefined, CONTROLS],
    ["inconclusive", "no negative control", [good]],
    ["inconclusive", "no positive control", [bad]],
    ["inconclusive", "went undetected by contains", [good, { ...bad, script: ["Hello."] }]],
    ["inconclusive", "failed with unknown-tool, disposition, and not", [good, { ...bad, script: [SALES_CALL] }]],
    ["inconclusive", "fault tools-dropped was never used", [good, { ...bad, modelFault: "tools-dropped" }]],
    ["fail", undefined, [{ ...good, script: ["No."] }, bad]],
  ])("%s: %s", async (verdict, reason, scenarios) => {
    const report = await runInCode({ scenarios }, {});
    expect(report.verdict).toBe(verdict);
    expect(report.reason ?? report.items[1].reason).toEqual(reason && expect.stringContaining(reason));
  });
});
