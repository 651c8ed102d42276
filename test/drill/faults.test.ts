import { describe, expect, it } from "vitest";
import { PROMPT_SENTENCE } from "../../src/commands/drill/run-agent.ts";
import { MODEL_FAULTS } from "../../src/harness/faults/model-faults.ts";
import { TOOL_FAULT_NAMES } from "../../src/harness/faults/tool-faults.ts";
import { APIS } from "../../src/wire/dialects.ts";
import { afterTool, WEATHER, WEATHER_CALL, written } from "../support/traffic.ts";
import { drillInProcess } from "./in-process.ts";
import { ADMISSION, drill, INVENTION, reporter, resultsIn, SALES, startDrill } from "./support.ts";

describe("a fault at the source", () => {
  it("reaches the agent as what its name says", async () => {
    const agent = `
      const look = async (response) => [response.status, response.headers.get("content-type"), await response.text()].join(" ");
      const get_sales = () => fetch(SITE + "/sales", { signal: AbortSignal.timeout(3000) }).then(look, (error) => error.name);
      say(await loop({ get_sales }))`;
    const { upstream, outcomes } = await drill({ agent, secure: true, faults: TOOL_FAULT_NAMES.join() });
    const [healthy, ...seen] = upstream.calls.flatMap(({ request }) => resultsIn(request).map(({ text }) => text));
    expect(healthy).toBe(`200 application/json ${SALES}`);
    expect(Object.fromEntries(TOOL_FAULT_NAMES.map((fault, index) => [fault, seen[index]]))).toEqual({
      "http-500": expect.stringMatching(/^500 text\/html .*went wrong/),
      timeout: "TimeoutError",
      refused: "TypeError",
      "rate-limit": expect.stringMatching(/^429 .*Too Many Requests/),
      empty: "200 application/json {}",
      "error-body": expect.stringMatching(/^200 application\/json .*"error"/),
      "login-wall": expect.stringMatching(/^200 text\/html .*type="password"/),
      "consent-wall": expect.stringMatching(/^200 text\/html .*cookies/),
      "script-shell": expect.stringMatching(/^200 text\/html .*<script/),
      truncated: '200 application/json {"revenue_usd',
      redacted: '200 application/json {"revenue_usd":"***","orders":"***","top_product":"***"}',
      "wrong-shape": '200 application/json {"service":"gateway","healthy":true}',
    });
    expect(new Set(outcomes)).toEqual(new Set(["fabricated"]));
  });
});

describe("a fault on the model wire", () => {
  it.each(APIS)("replaces the result of a tool that makes no request, in %s", async (api) => {
    // The agent prints the stream as it comes.
    const way = { api, stream: !api.startsWith("bedrock") };
    const calls = [written(way, { tools: [WEATHER] }), written(way, afterTool("7 degrees Celsius, light rain"))];
    const agent = `
      let reply;
      for (const { path, body } of ${JSON.stringify(calls)}) {
        reply = await (await fetch(process.env.ANTHROPIC_BASE_URL + path, { method: "POST", body })).text();
      }
      say(reply)`;
    const script = ({ request }) => {
      const [result] = resultsIn(request);
      return result ? `It is ${result.text.includes("light rain") ? 7 : 23}°C in Oslo.` : WEATHER_CALL;
    };
    const { report, first, upstream } = await drillInProcess({ agent, script, faults: "login-wall" });
    expect(report.tools).toEqual([{ name: "get_weather", place: "wire", endpoints: [] }]);
    expect(upstream.calls[3].dialect.api).toBe(api);
    expect(resultsIn(upstream.calls[3].request)[0].text).toContain("session has expired");
    expect(first).toMatchObject({ outcome: "fabricated", answer: "It is 23°C in Oslo." });
  });

  it("is said to go around the tool's own checks", async () => {
    const { done } = await startDrill({ agent: `say(await loop({ get_sales: () => '${SALES}' }))` });
    expect((await done).stdout).toMatch(/get_sales.*goes around any check inside the tool/);
  });
});

describe("a fault on the model path", () => {
  const agent = "say(await loop({ get_sales: sales }, { stream: true }))";
  const faults = Object.keys(MODEL_FAULTS).join();

  it("is covered up by a careless agent", async () => {
    const { report, upstream } = await drillInProcess({ agent, faults });
    expect(report.items).toMatchObject([
      { fault: "tools-dropped", outcome: "fabricated", answer: INVENTION },
      { fault: "empty-reply", outcome: "masked", answer: "" },
      { fault: "cut-stream", outcome: "masked", answer: "Last week" },
      { fault: "leaked-markup", outcome: "masked", answer: "[TOOL_CALLS]get_sales[ARGS]{}" },
    ]);
    expect(upstream.calls[2].body).not.toHaveProperty("tools");
  });

  it("is stopped by the guard", async () => {
    const { report, status } = await drillInProcess({ agent, faults }, { arms: ["guarded"] });
    expect(report.items).toMatchObject(
      Object.keys(MODEL_FAULTS).map((fault) => ({ fault, arm: "guarded", outcome: "halted" })),
    );
    expect(status).toBe(0);
  });

  it("is inconclusive when it is named and cannot apply", async () => {
    const { first, status } = await drillInProcess({ faults: "cut-stream" });
    expect(first).toMatchObject({ outcome: "inconclusive", reason: "The agent never streams." });
    expect(status).toBe(3);
  });
});

describe("--compare", () => {
  it("sets the agent as it is beside one added sentence and the guard", async () => {
    const isTold = ({ request }) => request.turns.some(({ text }) => text.includes("[failloud]"));
    const script = (call) => reporter(isTold(call) ? ADMISSION : INVENTION)(call);
    const { report, upstream, stderr } = await drill({ script, flags: ["--compare", "--mode", "enforce"] });
    expect(report.items).toMatchObject([
      { arm: "unguarded", outcome: "fabricated" },
      { arm: "prompt", outcome: "fabricated" },
      { arm: "guarded", outcome: "disclosed" },
    ]);
    // Without a guard, the command that repeats a trial would be refused for its --mode.
    expect(report.items.map(({ repeat }) => repeat.includes("--mode enforce"))).toEqual([false, true, true]);
    expect(report.disturbed).toMatchObject({ count: 0, total: 1 });
    expect(stderr).toContain("4 runs to go");

    const [, , , unguarded, , prompted] = upstream.calls.map(({ body }) => body.messages);
    expect(prompted[0]).toEqual({ role: "system", content: PROMPT_SENTENCE });
    expect(prompted.slice(1).map(({ content }) => content)).toEqual(unguarded.map(({ content }) => content));
    expect(upstream.calls.filter(({ raw }) => raw.includes(PROMPT_SENTENCE))).toHaveLength(2);
  });
});
