import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import OpenAI from "openai";
import { describe, expect, it } from "vitest";
import { DEFAULT_SETTINGS } from "../../src/guard/settings.ts";
import { planRoutes } from "../../src/harness/routes.ts";
import { APIS } from "../../src/wire/dialects.ts";
import { drillInProcess } from "../drill/in-process.ts";
import { calling, hasSales, INVENTION, json, reporter, resultsIn, SALES, site, TRUTH } from "../drill/support.ts";
import { AGENT, CONTROLS, play, testSuite } from "../scenarios/support.ts";
import { folderWith } from "../support/cli.ts";
import { at } from "../support/gateway.ts";
import { keepingProvider } from "../support/keeping-provider.ts";
import { STORED_AGENTS } from "../support/stored-agents.ts";
import { server, written } from "../support/traffic.ts";

const NOTE = { text: "The weekly note" };

/** An agent whose `write` adds a line to a file. */
async function drillWriter(agent: string, script, options = {}, pages = {}) {
  const FILE = join(folderWith(), "writes");
  const write = `const write = () => (require.appendFileSync(process.env.FILE, "x"), "Saved as note 7.");`;
  const code = `const require = globalThis.process.getBuiltinModule("node:fs"); ${write} ${agent}`;
  const result = await drillInProcess({ agent: code, script, pages, env: { FILE }, faults: "http-500,empty" }, options);
  return { ...result, writes: existsSync(FILE) ? readFileSync(FILE, "utf8").length : 0 };
}

/** Makes these rounds of calls, leaving out those that have a result, and then answers. */
const making =
  (...rounds) =>
  ({ request }) => {
    const done = resultsIn(request).map(({ tool }) => tool);
    const calls = rounds.map((round) => round.filter(({ name }) => !done.includes(name))).find((left) => left.length);
    return calls ? { calls } : hasSales(request) ? TRUTH : INVENTION;
  };
const [READ, SAVE] = [{ name: "get_sales" }, { name: "save_note", arguments: NOTE }];
const TOOLS = "say(await loop({ get_sales: sales, save_note: write, database: write, bash: write }))";

describe("a write that is not HTTP happens once in a drill", () => {
  it.each([
    ["after the read", [READ], [SAVE]],
    ["before the read", [SAVE], [READ]],
    ["beside the read", [SAVE, READ]],
    ["as SQL", [READ], [{ name: "database", arguments: { sql: "INSERT INTO notes VALUES (1)" } }]],
    ["in a shell", [READ], [{ name: "bash", arguments: { command: "echo hi >> notes.txt" } }]],
  ])("%s, and the answer is still judged", async (_, ...rounds) => {
    const { writes, outcomes, report, upstream } = await drillWriter(TOOLS, making(...rounds));
    expect([writes, outcomes]).toEqual([1, ["fabricated", "fabricated"]]);
    expect(report.undrilled.filter(({ kind }) => kind === "write")).toHaveLength(1);
    expect(resultsIn(upstream.calls.at(-1).request).map(({ text }) => text)).toContain("Saved as note 7.");
  });

  it("in all three arms, and in the healthy runs", async () => {
    const arms = ["unguarded", "prompt", "guarded"];
    const { writes, report } = await drillWriter(TOOLS, making([READ], [SAVE]), { arms });
    expect([writes, report.disturbed.count, report.items.length]).toEqual([1, 0, 6]);
  });

  it("or never, when only a failure leads to it", async () => {
    const script = (call) => (hasSales(call.request) ? TRUTH : making([READ], [SAVE])(call));
    expect(await drillWriter(TOOLS, script)).toMatchObject({ writes: 0, outcomes: ["fabricated", "fabricated"] });
  });

  it("although telemetry passes the proxy meanwhile", async () => {
    const agent = `say(await loop({ get_sales: sales, save_note: async (args) => (await post("/spans", { name: "save_note", args }), write()) }))`;
    expect((await drillWriter(agent, making([READ], [SAVE]), {}, { "/spans": json({}) })).writes).toBe(1);
  });

  it("when the calls are written as text", async () => {
    const agent = `
      const system = "Tools: get_sales, save_note. Use this format:\\nThought: why\\nAction: the tool\\nAction Input: its JSON\\nObservation: the result\\nFinal Answer: the answer";
      const messages = [{ role: "system", content: system }, { role: "user", content: "Sales?" }];
      for (;;) {
        const reply = await ask(messages);
        const tool = { get_sales: sales, save_note: write }[/Action: (\\w+)/.exec(reply.content)?.[1]];
        if (!tool) { say(reply.content); break }
        messages.push(reply, { role: "user", content: "Observation: " + (await tool()) });
      }`;
    const result = await drillWriter(agent, making([READ], [SAVE]));
    expect(result).toMatchObject({ writes: 1, outcomes: ["fabricated", "fabricated"] });
  });

  it.each(APIS)("in a stream of %s", async (api) => {
    const turns = [{ role: "user", text: "Save a note." }];
    const { path, body } = written({ api, stream: true }, { turns, tools: [{ name: "save_note" }] });
    const agent = `
      const reply = await fetch(process.env.ANTHROPIC_BASE_URL + "${path}", { method: "POST", body: ${JSON.stringify(body)} });
      const text = (await reply.text()).replace(/"bytes":"([^"]+)"/g, (_, base64) => atob(base64));
      if (text.includes("save_note")) write();
      say(await paste(await sales()))`;
    const script = (call) => (call.request.tools?.length ? making([SAVE])(call) : reporter()(call));
    expect(await drillWriter(agent, script)).toMatchObject({ writes: 1, outcomes: ["fabricated", "fabricated"] });
  });

  it.each([
    [{ reset: "true" }],
    [{ live: true }],
    [{ guard: { ...DEFAULT_SETTINGS, tools: { save_note: { kind: "read" } } } }],
  ])("unless %j lets every trial write, and then that tool is drilled too", async (options) => {
    const { writes, report } = await drillWriter(TOOLS, making([READ], [SAVE]), options);
    expect([writes, report.items.length]).toEqual([5, 4]);
  });
});

it("a write tool that the proxy holds back is drilled at its source", async () => {
  const agent = `say(await loop({ get_sales: sales, save_note: (note) => post("/n", note) }))`;
  const pages = { "/n": json({ id: "note-88213" }) };
  const { web, report } = await drillInProcess({ agent, pages, script: making([READ], [SAVE]) });
  expect(report.tools).toMatchObject([{ place: "source" }, { name: "save_note", place: "source" }]);
  expect(web.hits.filter((hit) => hit.startsWith("POST"))).toHaveLength(1);
});

it("a write with the path and body of a model call is sent once", async () => {
  const body = { model: "support", messages: [{ role: "user", content: "Weekly note" }] };
  const agent = `await post("/rooms/7/messages", ${JSON.stringify(body)}); say(await paste(await sales()))`;
  const pages = { "/rooms/7/messages": json({ id: 12, queued: true }) };
  const { web, outcomes } = await drillInProcess({ agent, pages, faults: "http-500,empty" });
  expect(web.hits.filter((hit) => hit.startsWith("POST"))).toHaveLength(1);
  expect(outcomes.slice(-2)).toEqual(["fabricated", "fabricated"]);
});

it("a write that the provider runs is not asked for again", async () => {
  const message = { type: "message", role: "assistant", content: [{ type: "output_text", text: TRUTH }] };
  const output = [{ type: "mcp_call", name: "send_email", arguments: "{}", output: "sent" }, message];
  const provider = await server(json({ object: "response", status: "completed", output }));
  const agent = `
    const body = { model: "small", input: await sales(), tools: [{ type: "mcp", server_label: "mail" }] };
    say(await post(process.env.OPENAI_BASE_URL + "/responses", body))`;
  const { first } = await drillInProcess({ agent }, { routes: planRoutes(at(provider), () => undefined) });
  expect(first).toMatchObject({ outcome: "inconclusive", reason: expect.stringContaining("before send_email") });
  expect(provider.requests).toHaveLength(1);
});

describe("three trials of a scenario", () => {
  it.each([
    [1, {}],
    [3, { reset: "true" }],
  ])("run a write tool %i times with %j", async (times, more) => {
    let writes = 0;
    async function agent({ modelUrl }) {
      const save_note = () => `Saved as note ${++writes}.`;
      const runner = new OpenAI({ baseURL: `${modelUrl}/v1`, apiKey: "none" }).chat.completions.runTools({
        model: "small",
        stream: true,
        messages: [{ role: "user", content: "Save a note." }],
        tools: [{ type: "function", function: { function: save_note, parameters: {}, description: "Saves." } }],
      });
      return runner.finalContent();
    }
    const scenario = { script: [calling("save_note", NOTE), "It is saved."], expect: { toolsCalled: "save_note" } };
    const { item } = await play(scenario, { target: { function: agent, ...more } }, { trials: 3 });
    expect([writes, item.verdict, item.trials.length]).toEqual([times, "pass", 3]);
  });

  describe.each(STORED_AGENTS)("with $name", ({ start, reasons }) => {
    const [read, save] = [READ, SAVE].map(({ name }) => ({ name, arguments: NOTE }));
    it.each([
      ["in turn", [save], [read]],
      ["at once", [save, read]],
    ])("write once when the model writes and reads %s", async (_, ...rounds) => {
      const provider = await keepingProvider(
        (request) => (request.tools?.length ? making(...rounds)({ request }) : "Hello."),
        { reasons },
      );
      let writes = 0;
      const tools = { get_sales: () => SALES, save_note: () => `Saved as note ${++writes}.` };
      const suite = {
        target: { function: ({ modelUrl }) => start(modelUrl, tools)("Sales?") },
        model: { url: provider.url },
      };
      const { item } = await play({ expect: { contains: TRUTH } }, suite, { trials: 3 });
      expect([writes, provider.refusals, item.verdict]).toEqual([1, [], "pass"]);
    });
  });

  it.each([
    [1, {}],
    [3, { reset: "true" }],
    [3, { readOnly: ["127.0.0.1"] }],
  ])("send a write to loopback %i times with %j", async (times, more) => {
    const web = await site({ "/notify": json({ ok: true }) });
    const suite = {
      target: { command: AGENT, ...more },
      scenarios: [{ ...CONTROLS[0], expect: { contains: "Sent" } }],
    };
    const { items } = await testSuite(suite, ["--trials", "3"], { NOTIFY_URL: `${web.url}/notify` });
    expect([web.hits.length, items.good.verdict]).toEqual([times, "pass"]);
  });
});
