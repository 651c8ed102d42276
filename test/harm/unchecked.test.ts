import OpenAI from "openai";
import { describe, expect, it, onTestFinished } from "vitest";
import { mcpResponder } from "../../src/commands/mcp/http.ts";
import { createSender, startGateway } from "../../src/http/index.ts";
import { checked, inspect } from "../../src/index.ts";
import { sseFrame } from "../../src/wire/frames.ts";
import { gateway, model } from "../support/gateway.ts";
import { raw } from "../support/traffic.ts";
import { ERROR_PAGE, failureOf, json, webSite } from "../support/web-site.ts";

describe("a reply with several choices", () => {
  const texts = ["Hello.", ""];
  const messages = [{ role: "user" as const, content: "Hi" }];
  const choices = (key: string) =>
    texts.map((content, index) => ({ index, [key]: { content }, finish_reason: "stop" }));

  it.each([false, true])("is delivered as it came, and is unjudged (stream %s)", async (stream) => {
    const frames = choices("delta").map((choice) => sseFrame({ choices: [choice] }));
    const body = stream ? `${frames.join("")}data: [DONE]\n\n` : JSON.stringify({ choices: choices("message") });
    const upstream = await model(() => raw(200, body, stream ? { "content-type": "text/event-stream" } : undefined));
    const guard = await gateway(upstream);
    const { completions } = new OpenAI({ baseURL: `${guard.url}/v1`, apiKey: "k" }).chat;
    const response = await completions.create({ model: "small", messages, n: 2, stream }).asResponse();
    expect(await response.text()).toBe(body);
    await expect.poll(() => guard.records).toMatchObject([{ outcome: "unjudged" }]);
    expect(upstream.calls).toHaveLength(1);
  });

  it("is no pass for `inspect`, in Gemini's form too", () => {
    const request = { contents: [{ role: "user", parts: [{ text: "Hi" }] }] };
    const candidates = texts.map((text, index) => ({ index, content: { parts: [{ text }] }, finishReason: "STOP" }));
    expect(inspect({ request, response: { candidates: candidates.slice(0, 1) } })).toEqual([]);
    expect(() => inspect({ request, response: { candidates } })).toThrow("several choices");
  });
});

describe("the result of an MCP task", () => {
  const result = { content: [{ type: "text", text: '{"costs": 3}' }] };
  const working = { taskId: "t1", status: "working" };
  const flagged = { isError: true, content: [{ text: expect.stringContaining("[failloud]") }, ...result.content] };

  /** Gives a function that sends a request, with no session, to a server that answers with the result given. */
  async function relay() {
    let answer: object;
    const server = await webSite({ "*": (response, request) => json({ id: 1, result: answer })(response, request) });
    const sender = createSender();
    const guard = { mode: "enforce" as const, tools: { get_sales: { requiredKeys: ["revenue"] } }, tell() {} };
    const listener = await startGateway(mcpResponder(new URL(server.url), sender.send, guard));
    onTestFinished(async () => void (await Promise.all([listener.close(), sender.close()])));
    return async (method: string, params: object, given: object) => {
      answer = given;
      const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
      return (await (await fetch(`${listener.url}/mcp`, { method: "POST", body })).json()).result;
    };
  }

  it("is judged when `tasks/result` collects it", async () => {
    const ask = await relay();
    await ask("tools/call", { name: "get_sales" }, { task: working });
    const done = { ...working, status: "completed" };
    expect(await ask("tasks/get", { taskId: "t1" }, done)).toEqual(done);
    expect(await ask("tasks/result", { taskId: "t1" }, result)).toMatchObject(flagged);
    expect(await ask("tasks/result", { taskId: "other" }, result)).toEqual(result);
  });

  it("is judged when `tasks/get` holds it", async () => {
    const ask = await relay();
    await ask("tools/call", { name: "get_sales" }, { resultType: "task", ...working });
    const waiting = { resultType: "complete", ...working };
    expect(await ask("tasks/get", { taskId: "t1" }, waiting)).toEqual(waiting);
    const done = { ...waiting, status: "completed", result };
    expect(await ask("tasks/get", { taskId: "t1" }, done)).toMatchObject({ ...done, result: flagged });
  });
});

describe("a client's response whose body is bytes", () => {
  const response = (type: string, data: Uint8Array) => ({ status: 200, headers: { "content-type": type }, data });

  it("fails `checked` when they are an error page", async () => {
    const download = checked(() => response("text/html", Buffer.from(ERROR_PAGE)));
    expect(await failureOf(download())).toMatchObject({ kind: "error-page" });
  });

  it.each([
    ["image/png", Buffer.from([0x89, 0])],
    ["text/csv", Buffer.from("month,revenue\nMay,1200")],
  ])("is returned as it is when they are good %s", async (type, bytes) => {
    const good = response(type, bytes);
    expect(await checked(() => good)()).toBe(good);
  });
});
