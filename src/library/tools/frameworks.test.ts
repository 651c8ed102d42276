import { createOpenAI } from "@ai-sdk/openai";
import { tool as langChainTool, StructuredTool } from "@langchain/core/tools";
import { Agent, tool as agentsTool, OpenAIProvider, Runner } from "@openai/agents";
import { tool as aiTool, generateText, stepCountIs } from "ai";
import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { model } from "../../../test/support/gateway.ts";
import { ARTICLE, ERROR_PAGE, failureOf, inTurn, page, useProxy, webSite } from "../../../test/support/web-site.ts";
import { checked } from "./checked.ts";
import { ToolFailure } from "./tool-failure.ts";
import { webReader } from "./web-reader.ts";

const City = z.object({ city: z.string() });

/** A model that calls a tool once with each of `inputs`, and then answers. */
async function caller(name, ...inputs) {
  const { url, calls } = await model(() => (inputs.length ? { calls: [{ name, arguments: inputs.shift() }] } : "Done"));
  const told = () => calls.at(-1).request.turns.flatMap((turn) => (turn.role === "tool" ? [turn.text] : []));
  return { options: { baseURL: `${url}/v1`, apiKey: "none" }, calls, told };
}

describe("the AI SDK", () => {
  const generate = ({ options }, tools) =>
    generateText({ model: createOpenAI(options).chat("m"), prompt: "Go", tools, stopWhen: stepCountIs(5) });
  const weather = (execute) => aiTool({ description: "The weather", inputSchema: City, execute });

  it("gets good data, or a tool-error whose message goes to the model", async () => {
    const scripted = await caller("weather", { city: "Oslo" }, { city: "Rome" });
    const original = weather(({ city }) => (city === "Oslo" ? Response.json({ degrees: 3 }) : ERROR_PAGE));
    const { steps } = await generate(scripted, { weather: checked(original) });
    expect(scripted.told()).toEqual(['{"degrees":3}', expect.stringMatching(/^\[failloud\] .*error-page/)]);
    expect(scripted.told()[1]).not.toContain("7731");
    expect(steps[1].content.at(-1).error).toBeInstanceOf(ToolFailure);
    expect(scripted.calls[0].request.tools).toMatchObject([{ description: "The weather" }]);
    expect(original.execute({ city: "Rome" })).toBe(ERROR_PAGE);
  });

  it("judges the last thing that a generator yields", async () => {
    const yielding = (last) =>
      weather(async function* () {
        yield* ["Loading", last];
      });
    expect(await checked(yielding("Sunny")).execute({})).toBe("Sunny");
    await failureOf(checked(yielding(ERROR_PAGE)).execute({}));
  });

  it("keeps a tool's own output under a schema", async () => {
    const schema = z.object({ a: z.number() });
    const tool = weather(() => ({ a: 1, b: 2 }));
    expect(await checked(tool, { schema }).execute({})).toEqual({ a: 1, b: 2 });
  });

  it("takes the web reader as it is, checked or not", async () => {
    useProxy();
    const site = await webSite({ "/": inTurn(page(ARTICLE), page("", 503), page(ARTICLE)) });
    const reader = webReader({ allow: [site.url] });
    for (const read of [reader, checked(reader, { retries: 1 })]) {
      const scripted = await caller("read", { link: site.url }, { url: site.url });
      await generate(scripted, { read });
      expect(scripted.told()).toEqual([expect.stringContaining("url must be"), expect.stringContaining("6.42 metres")]);
      expect(scripted.calls[0].request.tools).toMatchObject([
        { description: reader.description, parameters: { required: ["url"] } },
      ]);
    }
    expect(site.requests).toHaveLength(3);
  });

  it("has tools that run elsewhere, which cannot be checked", () => {
    expect(() => checked(aiTool({ inputSchema: City }))).toThrow("runs in this process");
  });
});

describe("OpenAI Agents", () => {
  const run = ({ options }, tool) =>
    new Runner({ modelProvider: new OpenAIProvider({ ...options, useResponses: false }), tracingDisabled: true }).run(
      new Agent({ name: "agent", model: "m", tools: [tool] }),
      "Go",
    );
  const weather = (execute, more = {}) =>
    agentsTool({ name: "weather", description: "The weather", parameters: City, execute, ...more });
  const bug = new ReferenceError("radar is not defined");
  const crash = () => Promise.reject(bug);

  it("ends the run where the SDK would have gone on with a polite string", async () => {
    expect((await run(await caller("weather", { city: "Oslo" }), weather(crash))).finalOutput).toBe("Done");
    const scripted = await caller("weather", { city: "Oslo" });
    const { error } = await run(scripted, checked(weather(crash))).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ToolFailure);
    expect(error).toMatchObject({ tool: "weather", cause: expect.stringContaining("radar is not defined") });
    expect(scripted.calls).toHaveLength(1);
  });

  it("keeps the exception itself with errorFunction: null", async () => {
    const tool = checked(weather(crash, { errorFunction: null }));
    const { error } = await run(await caller("weather", { city: "Oslo" }), tool).catch((thrown) => thrown);
    expect(error.cause).toBe(bug);
  });

  it("tells the model instead when only execute is checked", async () => {
    const scripted = await caller("weather", { city: "Oslo" });
    await run(scripted, weather(checked(() => ERROR_PAGE)));
    expect(scripted.told()).toEqual([expect.stringContaining("This tool call failed (error-page)")]);
  });

  it("lets the model correct its arguments, and retries a failure", async () => {
    const execute = vi.fn().mockRejectedValueOnce(new Error("connect ECONNREFUSED")).mockResolvedValue("Sunny");
    const scripted = await caller("weather", { town: 1 }, { city: "Oslo" });
    await run(scripted, checked(weather(execute), { retries: 1 }));
    expect(scripted.told()).toEqual([expect.stringContaining("InvalidToolInputError"), "Sunny"]);
    expect(execute.mock.calls.map(([input]) => input)).toEqual([{ city: "Oslo" }, { city: "Oslo" }]);
  });

  it("still waits for approval", async () => {
    const execute = vi.fn();
    const tool = checked(weather(execute, { needsApproval: async (_, { city }) => city === "Oslo" }));
    expect((await run(await caller("weather", { city: "Oslo" }), tool)).interruptions).toHaveLength(1);
    expect(execute).not.toHaveBeenCalled();
  });
});

describe("LangChain", () => {
  const weather = (func, more = {}) => langChainTool(func, { name: "weather", schema: City, ...more });
  const call = (city) => ({ type: "tool_call", id: "1", name: "weather", args: { city } });

  it("answers a call with a message, or throws and tells the callbacks", async () => {
    const original = weather(({ city }) => (city === "Oslo" ? "Snow" : ERROR_PAGE));
    const tool = checked(original);
    const handleToolError = vi.fn();
    expect(tool).toBeInstanceOf(StructuredTool);
    expect(await tool.invoke(call("Oslo"))).toMatchObject({ content: "Snow", tool_call_id: "1" });
    const failure = await failureOf(
      tool.invoke(call("Rome"), { callbacks: [{ handleToolError, awaitHandlers: true }] }),
    );
    expect(failure).toMatchObject({ tool: "weather", kind: "error-page" });
    await vi.waitFor(() => expect(handleToolError.mock.calls[0][0]).toBe(failure));
    await expect(tool.invoke(call(5))).rejects.toThrow("did not match expected schema");
    expect((await original.invoke(call("Rome"))).content).toBe(ERROR_PAGE);
  });

  it("judges the content and keeps the artifact", async () => {
    const paired = (content) =>
      checked(weather(() => [content, { raw: 1 }], { responseFormat: "content_and_artifact" }));
    expect(await paired("Snow").invoke(call("Oslo"))).toMatchObject({ content: "Snow", artifact: { raw: 1 } });
    await failureOf(paired(ERROR_PAGE).invoke(call("Oslo")));
  });

  it("works on a subclass with private state", async () => {
    class Weather extends StructuredTool {
      name = "weather";
      description = "The weather";
      schema = City;
      #answers = ["Snow", ""];
      async _call() {
        return this.#answers.shift();
      }
    }
    const tool = checked(new Weather());
    expect(await tool.invoke({ city: "Oslo" })).toBe("Snow");
    expect((await failureOf(tool.invoke({ city: "Oslo" }))).kind).toBe("empty");
  });
});
