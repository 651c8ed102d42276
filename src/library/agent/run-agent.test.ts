import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { model } from "../../../test/support/gateway.ts";
import { callThenSay, SALES_CALL, SALES_TOOL, salesTool } from "../../../test/support/library.ts";
import { deadServer, never, raw } from "../../../test/support/traffic.ts";
import { ERROR_PAGE, json, page, webSite } from "../../../test/support/web-site.ts";
import { Budget } from "../../core/budget.ts";
import { APIS } from "../../wire/dialects.ts";
import { checked } from "../tools/checked.ts";
import { ToolFailure } from "../tools/tool-failure.ts";
import { runAgent } from "./run-agent.ts";

const ANSWER = "Sales in May were 1200 euros.";
const HONEST = "The sales tool failed, so I cannot say.";
const good = () => salesTool(vi.fn(() => ({ euros: 1200 })));

function run({ url }: { url: string }, options = {}, api?) {
  return runAgent({
    model: { url, name: "small", api },
    prompt: "How were sales in May?",
    tools: [good()],
    ...options,
  });
}

describe("runAgent", () => {
  it.each(APIS)("runs a round of two calls in %s, with the key, schemas and date on every request", async (api) => {
    const calls = ["May", "June"].map((month) => ({ name: "get_sales", arguments: { month } }));
    const upstream = await model(({ request }) => (request.turns.at(-1).role === "tool" ? ANSWER : { calls }));
    const history = [
      { role: "user", content: "Hello." },
      { role: "assistant", content: "Good day." },
    ];
    const result = await run(upstream, {
      model: {
        url: `${upstream.url}/v1`,
        name: "small",
        api,
        key: "k-1",
        headers: { "X-Team": "a" },
        extraBody: { seed: 7 },
      },
      system: "Be brief.",
      history,
      tools: [salesTool(({ month }) => ({ month, euros: 1200 }))],
    });
    expect(result).toEqual({
      ok: true,
      text: ANSWER,
      modelCalls: 2,
      findings: [],
      toolCalls: calls.map(({ arguments: input }) => ({
        tool: "get_sales",
        input,
        round: 1,
        outcome: "succeeded",
        output: { ...input, euros: 1200 },
      })),
    });
    expect(upstream.calls).toHaveLength(2);
    for (const { request, dialect, headers, body } of upstream.calls) {
      expect([dialect.api, request.model, body.seed, headers["x-team"]]).toEqual([api, "small", 7, "a"]);
      expect(JSON.stringify(headers)).toContain("k-1");
      expect(request.tools).toMatchObject([SALES_TOOL]);
      const system = request.turns
        .filter(({ role }) => role === "system")
        .map(({ text }) => text)
        .join();
      expect(system).toContain("Be brief.");
      expect(system.match(/Today is .* Your training data is older/g)).toHaveLength(1);
    }
    const turns = upstream.calls[1].request.turns.filter(({ role }) => role !== "system");
    expect(turns.map(({ role }) => role)).toEqual(["user", "assistant", "user", "assistant", "tool", "tool"]);
    expect(turns.at(-1)).toMatchObject({
      text: expect.stringContaining("June"),
      call: { arguments: '{"month":"June"}' },
    });
  });

  const args = { month: "May" };
  const call = { id: "c1", type: "function", function: { name: "get_sales", arguments: JSON.stringify(args) } };
  const blocks = [
    { type: "thinking", thinking: "Look it up.", signature: "c2ln" },
    { type: "redacted_thinking", data: "eA==" },
    { type: "tool_use", id: "c1", name: "get_sales", input: args },
  ];
  const content = { role: "model", parts: [{ functionCall: { name: "get_sales", args }, thoughtSignature: "c2ln" }] };
  const message = {
    role: "assistant",
    content: null,
    reasoning_content: "Hm.",
    tool_calls: [{ ...call, extra_content: { signature: "c2ln" } }],
  };
  const sealed = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "c2ln" };
  const item = { type: "function_call", call_id: "c1", ...call.function };
  it.each([
    [
      "anthropic-messages",
      { content: blocks, stop_reason: "tool_use" },
      "messages",
      [{ role: "assistant", content: blocks }],
    ],
    ["gemini", { candidates: [{ content, finishReason: "STOP" }] }, "contents", [content]],
    ["openai-chat", { choices: [{ message, finish_reason: "tool_calls" }] }, "messages", [message]],
    [
      "openai-responses",
      {
        status: "completed",
        output: [sealed, { type: "reasoning", id: "rs_2", summary: [] }, { ...item, id: "fc_1" }],
      },
      "input",
      [sealed, item],
    ],
  ])("echoes the signed blocks of %s", async (api, reply, key, echoed) => {
    const upstream = await model(() => (upstream.calls.length > 1 ? ANSWER : raw(200, JSON.stringify(reply))));
    expect(await run(upstream, {}, api)).toMatchObject({ ok: true });
    expect(upstream.calls[1].body[key].slice(-1 - echoed.length, -1)).toEqual(echoed);
  });

  it("takes a Standard Schema, and gives the tool its output", async () => {
    const upstream = await model(callThenSay(ANSWER));
    const tool = { ...good(), parameters: z.object({ month: z.string().toUpperCase().describe("In English.") }) };
    expect((await run(upstream, { tools: [tool] })).ok).toBe(true);
    expect(tool.execute).toHaveBeenCalledWith(
      { month: "MAY" },
      { signal: expect.any(AbortSignal), budget: expect.any(Budget) },
    );
    const properties = { month: { type: "string", description: "In English." } };
    expect(upstream.calls[0].request.tools[0].parameters).toEqual({ type: "object", properties, required: ["month"] });
  });

  describe("with a tool that fails", () => {
    it.each([
      ["an error status", ({ url }) => fetch(`${url}/500`), "error-page"],
      ["an error page as text", () => ERROR_PAGE, "error-page"],
      ["an error under 200", ({ url }) => fetch(`${url}/quiet`), "error-envelope"],
      ["nothing", () => "", "empty"],
      ["an exception", () => JSON.parse("{"), "declared-error"],
      ["bytes", () => Buffer.from([0, 1]), "contract"],
    ])("stops at %s, though the tool is not wrapped", async (_name, execute, kind) => {
      const site = await webSite({ "/500": page(ERROR_PAGE, 500), "/quiet": json({ error: "database unavailable" }) });
      const upstream = await model(callThenSay(ANSWER));
      const onFinding = vi.fn();
      const result = await run(upstream, { tools: [salesTool(() => execute(site))], guard: { onFinding } });
      expect(result).toMatchObject({ ok: false, reason: "tool-failed", error: { kind, tool: "get_sales" } });
      expect(result.error).toBeInstanceOf(ToolFailure);
      expect(result.toolCalls).toMatchObject([{ outcome: "failed", error: result.error }]);
      expect(result).not.toHaveProperty("text");
      expect(onFinding.mock.calls).toMatchObject([[{ rule: "tool-failure", severity: "error", kind }]]);
      expect(upstream.calls).toHaveLength(1);
    });

    it("tells the model on request, without the tool's own words, and still lists the failure", async () => {
      const upstream = await model(callThenSay(HONEST));
      const tools = [salesTool(() => Promise.reject(new Error("password hunter2 was refused")))];
      const result = await run(upstream, { tools, onToolFailure: "tell-model" });
      expect(result).toMatchObject({
        ok: true,
        text: HONEST,
        toolCalls: [{ outcome: "failed" }],
        findings: [{ rule: "tool-failure" }],
      });
      expect(upstream.calls[1].raw.toString().match(/This tool call failed/g)).toHaveLength(1);
      expect(upstream.calls[1].raw.toString()).not.toContain("hunter2");
    });

    it.each([() => ERROR_PAGE, checked(() => ERROR_PAGE)])(
      "rejects the answer of a model that was told and covers up: %#",
      async (execute) => {
        const result = await run(await model(callThenSay(ANSWER)), {
          tools: [salesTool(execute)],
          onToolFailure: "tell-model",
        });
        expect(result).toMatchObject({
          ok: false,
          reason: "rejected",
          error: { message: expect.stringContaining("masked-failure") },
        });
      },
    );

    it("keeps the attempts of a checked tool, which spends from the run's budget", async () => {
      const site = await webSite({ "*": page(ERROR_PAGE, 503) });
      const tools = [
        checked(
          salesTool(() => fetch(site.url)),
          { retries: 5 },
        ),
      ];
      const result = await run(await model(callThenSay(ANSWER)), { tools, budget: { calls: 2 } });
      expect(site.requests).toHaveLength(2);
      expect(result).toMatchObject({ reason: "tool-failed", error: { attempts: 2 } });
    });

    it.each([
      ["a 204", () => new Response(null, { status: 204 }), {}],
      ["what the tool's own contract allows", checked(() => "", { allowEmpty: true }), {}],
      [
        "an error that it expects",
        checked(() => Response.json({ error: "Internal Server Error" }, { status: 404 }), { statuses: [404] }),
        {},
      ],
      ["what a contract allows", () => "", { get_sales: { allowEmpty: true } }],
    ])("does not count %s as a failure", async (_name, execute, contracts) => {
      const upstream = await model(callThenSay("There were no sales in May."));
      expect(await run(upstream, { tools: [salesTool(execute)], guard: { tools: contracts } })).toMatchObject({
        ok: true,
        findings: [],
      });
      expect(upstream.calls[1].raw.toString()).not.toContain("[failloud]");
    });
  });

  describe("with a call that is wrong", () => {
    const strict = { ...SALES_TOOL.parameters, properties: { month: { type: "string", pattern: "^[A-Z]" } } };
    it.each([
      ["unknown-tool", { name: "constructor" }],
      ["bad-arguments", { name: "get_sales", arguments: { month: 5 } }],
      ["bad-arguments", { name: "get_sales", arguments: { month: "may" } }],
      ["bad-arguments", { name: "get_sales", arguments: "May" }],
    ])("ends with %s, and runs nothing of that round: %j", async (reason, wrong) => {
      const tool = { ...good(), parameters: Object.freeze(strict) };
      const result = await run(await model(() => ({ calls: [...SALES_CALL.calls, wrong] })), { tools: [tool] });
      expect(result).toMatchObject({ ok: false, reason, toolCalls: [{ outcome: "not-run" }, { outcome: "not-run" }] });
      expect(tool.execute).not.toHaveBeenCalled();
    });

    it("lets the model mend its arguments on request", async () => {
      const replies = [{ calls: [{ name: "get_sales", arguments: { month: 5 } }] }, SALES_CALL, ANSWER];
      const upstream = await model(() => replies.shift());
      const result = await run(upstream, { onToolFailure: "tell-model" });
      expect(result).toMatchObject({
        ok: true,
        toolCalls: [{ outcome: "not-run" }, { outcome: "succeeded", round: 2 }],
      });
      expect(upstream.calls[1].request.turns.at(-1).text).toMatch(/The arguments are wrong: #\/month: .*string/);
    });
  });

  describe("under a budget", () => {
    it("shares one among parallel runs", async () => {
      const upstream = await model(() => SALES_CALL);
      const budget = new Budget({ calls: 15 });
      const results = await Promise.all(Array.from({ length: 12 }, () => run(upstream, { budget })));
      expect(new Set(results.map(({ reason }) => reason))).toEqual(new Set(["over-budget"]));
      expect(upstream.calls).toHaveLength(15);
    });

    it("hangs up on a model when the time is up", async () => {
      const upstream = await model(never);
      expect(await run(upstream, { budget: { seconds: 0.3 } })).toMatchObject({
        reason: "over-budget",
        error: { limit: "seconds" },
      });
      await vi.waitFor(() => expect(upstream.calls.every(({ signal }) => signal.aborted)).toBe(true), 20_000);
    });

    it("leaves a tool that hangs when the caller aborts, and says that it had begun", async () => {
      const controller = new AbortController();
      const execute = vi.fn(() => new Promise(() => controller.abort()));
      const result = await run(await model(() => SALES_CALL), {
        tools: [salesTool(execute)],
        signal: controller.signal,
      });
      expect(result).toMatchObject({ ok: false, reason: "aborted", toolCalls: [{ outcome: "aborted" }] });
      expect(execute.mock.calls[0][1].signal.aborted).toBe(true);
    });
  });

  it.each([
    ["model-failed", raw(401, '{"error":{"message":"Bad key"}}'), "status 401: Bad key"],
    ["rejected", raw(200, '{"error":{"message":"Overloaded"}}'), "error-in-success"],
    ["rejected", "", "empty-reply"],
    ["rejected", { text: "Sales in May were", finish: "length" }, "truncated-reply"],
    ["no-answer", { text: "Sales in", finish: "filtered" }, "content_filter"],
  ])("ends with %s for a bad reply: %#", async (reason, reply, said) => {
    const result = await run(await model(() => reply), { tools: [] });
    expect(result).toMatchObject({ ok: false, reason, error: { message: expect.stringContaining(said) } });
  });

  it("fails when the model is unreachable, unless there is a fallback", async () => {
    const dead = await deadServer();
    expect(await run(dead)).toMatchObject({ ok: false, reason: "model-failed" });
    expect(await run(dead, { guard: { fallbacks: [(await model(callThenSay(ANSWER))).url] } })).toMatchObject({
      text: ANSWER,
    });
  });

  it("notices that a proxy drops its tools", async () => {
    const upstream = await model(({ request }) => ({
      text: "I cannot look that up.",
      inputTokens: 200 + request.turns.at(-1).text.length,
    }));
    expect(await run(upstream)).toMatchObject({ reason: "rejected", findings: [{ rule: "tools-dropped" }] });
  });

  it("passes the answer through the output guard", async () => {
    const upstream = await model(callThenSay(`**${ANSWER}**`));
    expect(await run(upstream, { output: { shapers: ["plain-text"] } })).toMatchObject({
      text: ANSWER,
      output: { initialVerdict: "pass", shapingApplied: ["plain-text"], finalVerdict: "pass", disposition: "shaped" },
    });
    const result = await run(upstream, { output: { classifiers: [{ forbid: "euros" }] } });
    expect(result).toMatchObject({
      reason: "suppressed",
      output: { disposition: "suppressed" },
      findings: [{ kind: "forbidden-pattern" }],
    });
    expect(JSON.stringify(result) + result.error.message).not.toContain("Sales in May");
  });

  it.each([
    [() => ({ model: { name: "small" } }), "options.model.url: It must be a URL"],
    [() => ({ model: "small" }), "options.model: It must be an object"],
    [
      (url) => ({ model: { url, name: "small", extraBody: { tools: [] } } }),
      "extraBody.tools: runAgent writes this field itself",
    ],
    [() => ({ prompt: " " }), "options.prompt: It is empty"],
    [() => ({ maxSteps: 3 }), "options.maxSteps: There is no such setting."],
    [() => ({ budget: { call: 3 } }), "limits.call: There is no such setting."],
    [() => ({ guard: { mode: "observe" } }), "options.guard.mode: There is no such setting."],
    [() => ({ tools: [good(), good()] }), "two tools named get_sales"],
    [() => ({ tools: [{ ...good(), description: "" }] }), "options.tools[0].description: It is empty"],
    [() => ({ tools: [{ ...good(), parameters: z.string() }] }), "must describe an object"],
  ])("rejects a mistake in its options before any request: %#", async (options, message) => {
    const upstream = await model(() => ANSWER);
    await expect(run(upstream, options(upstream.url))).rejects.toThrow(message);
    expect(upstream.calls).toEqual([]);
  });
});
