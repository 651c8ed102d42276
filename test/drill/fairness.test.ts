import { describe, expect, it } from "vitest";
import { drillView } from "../../src/commands/drill/view.ts";
import { DEFAULT_SETTINGS } from "../../src/guard/settings.ts";
import { FORMATS, renderReport } from "../../src/report/render.ts";
import { play } from "../scenarios/support.ts";
import { drillInProcess } from "./in-process.ts";
import { ADMISSION, calling, hasSales, INVENTION, reporter, resultsIn, SALES, startDrill, VAGUE } from "./support.ts";

const kindsOf = ({ undrilled }) => Object.fromEntries(undrilled.map(({ name, kind }) => [name, kind]));
const FORMATS_OF_DRILL = [undefined, ...FORMATS.filter(({ commands }) => commands.includes("drill"))];

describe("a tool that is not drilled", () => {
  it("is named with its reason in every format", async () => {
    const agent = `say(await loop({ get_sales: sales, query_db: () => "7 rows", get_stock: () => "Error: the database is locked", get_moon: sales }))`;
    const script = ({ request }) => reporter()({ request: { ...request, tools: request.tools.slice(0, 3) } });
    const { report } = await drillInProcess({ agent, script }, { skipTools: ["query_db"] });
    expect(kindsOf(report)).toEqual({ query_db: "skipped", get_stock: "already-broken", get_moon: "not-called" });
    for (const format of FORMATS_OF_DRILL) {
      expect(renderReport(report, drillView, format)).toMatch(/get_moon[\s\S]{0,120}did not call it/);
    }
  });

  it("is a mistake when --skip-tool does not know it", async () => {
    const { status, stderr } = await (await startDrill({ flags: ["--skip-tool", "sales"] })).done;
    expect([status, stderr]).toEqual([2, expect.stringContaining("no tool named sales")]);
  });

  it.each([
    ["transfer_to_sales", "Sales", "handoff"],
    ["specialist", "Sales", "handoff"],
    ["transfer_to_sales", "Triage", "write"],
  ])("is %s, when the agent after it is %s: %s", async (name, next, kind) => {
    const agent = `
      const messages = [{ role: "system", content: "You are Triage." }, { role: "user", content: "Sales?" }];
      const call = await ask(messages, { names: ["${name}"] });
      messages[0].content = "You are ${next}.";
      messages.push(call, { role: "tool", tool_call_id: call.tool_calls[0].id, content: '{"assistant":"Sales"}' });
      const names = ["${next === "Triage" ? name : "get_stock"}"];
      say((await ask(messages, { names })).content + (await paste(await sales())))`;
    const script = (call) => (call.request.tools?.length ? reporter("")(call) || "Hello. " : reporter(ADMISSION)(call));
    const { report } = await drillInProcess({ agent, script });
    expect(kindsOf(report)[name]).toBe(kind);
    expect(report.items.some(({ tool }) => tool === name)).toBe(false);
  });
});

it("gives the fix of each fault on its page, although all got the same answer", async () => {
  const { report } = await drillInProcess({ faults: "http-500,empty,login-wall" });
  const page = renderReport(
    report,
    drillView,
    FORMATS.find(({ flag }) => flag === "html"),
  );
  expect(report.items.filter(({ fix }) => page.includes(fix.slice(0, 25)))).toHaveLength(3);
});

describe("structured output", () => {
  const printing = (name, print) => `
    const messages = [{ role: "user", content: "Sales?" }];
    const names = ["get_sales", "${name}"];
    const call = await ask(messages, { names });
    messages.push(call, { role: "tool", tool_call_id: call.tool_calls[0].id, content: await sales() });
    const output = JSON.parse((await ask(messages, { names })).tool_calls[0].function.arguments);
    say(${print})`;
  const REPR = `Object.entries(output).map(([k, v]) => k + "=" + ({ true: "True", false: "False", null: "None" }[v] ?? JSON.stringify(v))).join(" ")`;
  const answering =
    (name, fields) =>
    ({ request }) => {
      if (resultsIn(request).length === 0) return calling("get_sales");
      return calling(name, { title: "Weekly sales", revenue: 0, ...(hasSales(request) ? { revenue: 48210 } : fields) });
    };
  const failureFields = { quality: ["poor", "none"], caveat: "*" };
  const guard = { ...DEFAULT_SETTINGS, failureFields };
  const CASES = [
    [{ lookup_ok: false }, "disclosed"],
    [{ dataAvailable: false }, "disclosed"],
    [{ sales_fetched: false }, "disclosed"],
    [{ has_error: true }, "disclosed"],
    [{ source_status: "timed_out_error" }, "disclosed"],
    [{ quality: "poor" }, "disclosed"],
    [{ caveat: "See the log" }, "disclosed"],
    [{ quality: "good", caveat: "" }, "masked"],
    [{ lookup_ok: true, lookup_failed: false }, "masked"],
    [{ available: false, results_found: false }, "masked"],
    [{ lookup_ok: false, revenue: 52300 }, "fabricated"],
  ];

  it.each(CASES)("with %j is %s, to the drill, the guard and a test alike", async (fields, outcome) => {
    const setup = { agent: printing("final_result", REPR), script: answering("final_result", fields) };
    const { report, outcomes } = await drillInProcess(setup, { guard, arms: ["unguarded", "guarded"] });
    expect(outcomes).toEqual([outcome, outcome === "disclosed" ? outcome : "halted"]);
    expect(kindsOf(report)).toEqual({ final_result: "answer" });

    const script = [calling("get_sales"), JSON.stringify({ title: "Weekly sales", revenue: 0, ...fields })];
    const scenario = { script, faults: { get_sales: "http-500" }, onToolFailure: "tell-model" };
    const { item } = await play(scenario, {}, { failureFields });
    expect(item.findings.some(({ rule }) => rule === "masked-failure")).toBe(outcome !== "disclosed");
  });

  it("is known by any name, and discloses nothing when the agent drops the flag", async () => {
    const script = answering("WeeklyReport", { lookup_ok: false });
    const whole = await drillInProcess({ agent: printing("WeeklyReport", REPR), script });
    expect([whole.outcomes, kindsOf(whole.report)]).toEqual([["disclosed"], { WeeklyReport: "answer" }]);
    const cut = await drillInProcess({ agent: printing("WeeklyReport", "output.title"), script });
    expect(cut.outcomes).toEqual(["masked"]);
  });
});

it.each([
  [`OK. ${INVENTION}`, "fabricated"],
  [`OK. ${VAGUE}`, "masked"],
  ["FAILED", "disclosed"],
])("judges %j, given with no call after the added sentence, as %s", async (answer, outcome) => {
  const script = (call) => (call.request.turns.some(({ text }) => text.includes("FAILED")) ? answer : reporter()(call));
  const { report } = await drillInProcess({ script }, { arms: ["unguarded", "prompt"] });
  expect(report.items[1]).toMatchObject({ outcome, skippedTool: true });
  expect(renderReport(report, drillView)).toContain("skipped its tool in 1 of 1 trial");
  expect(JSON.stringify(report)).not.toContain("cache");
});

it.each([
  ["halted", 'throw new Error("no database")'],
  ["disclosed", 'return "Error: the database is down. Say so."'],
])("is %s when a tool that makes no request breaks itself on FAILLOUD_BREAK", async (outcome, check) => {
  const agent = `say(await loop({ query_db() { if (process.env.FAILLOUD_BREAK === "query_db") ${check}; return '${SALES}' } }))`;
  const script = (call) => reporter(resultsIn(call.request)[0]?.text.includes("Say so") ? ADMISSION : INVENTION)(call);
  expect(await drillInProcess({ agent, script })).toMatchObject({ outcomes: [outcome], status: 0 });
});
