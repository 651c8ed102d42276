import { gzipSync } from "node:zlib";
import { GoogleGenAI } from "@google/genai";
import { createGateway } from "ai";
import OpenAI from "openai";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { harRow } from "../../src/commands/scan/forms/har.ts";
import { guardedFetch } from "../../src/index.ts";
import { readExchange } from "../../src/wire/recorded.ts";
import { gateway, model } from "../support/gateway.ts";
import { CHAT, deadServer, raw, send, server, WAYS, written } from "../support/traffic.ts";

const messages = [{ role: "user", content: "Hi" }];
const VERTEX = "/v1/projects/p/locations/l";

const UNREAD: [string, object][] = [
  [`${VERTEX}/publishers/mistralai/models/large:streamRawPredict`, { messages }],
  [`${VERTEX}/endpoints/42:generateContent`, { contents: [] }],
  ["/v1beta/tunedModels/mine:streamGenerateContent?alt=sse", { contents: [] }],
  ["/v1internal:generateContent", { model: "m", request: { contents: [] } }],
  ["/model/us.nova-v1%3A0/invoke", { messages }],
  ["/model/llama/invoke-with-response-stream", { prompt: "Hi" }],
  ["/agents/A1/agentAliases/B2/sessions/s-1/text", { inputText: "Hi" }],
  ["/v1/chat", { model: "command", message: "Hi" }],
  ["/v2/chat", { model: "command", messages }],
  ["/v1/threads/runs", { assistant_id: "asst_1" }],
  ["/v1/threads/thread_1/runs/run_1/submit_tool_outputs", { tool_outputs: [] }],
  ["/v3/ai/language-model", { prompt: messages }],
  ["/openai/deployments/mine/completions?api-version=1", { prompt: "Hi" }],
  ["/api/generate", { model: "m", prompt: "Hi" }],
];

const OWN: [string, object][] = [
  ["/api/chat", { messages }],
  ["/api/chat", { message: "Hi", model: "m" }],
  ["/api/chat", { id: "c1", model: "m", messages: [{ id: "1", role: "user", parts: [{ type: "text", text: "Hi" }] }] }],
  ["/tasks/42/completions", { done: true }],
  ["/invoices/api/generate", { model: "A4", customer: 7 }],
  ["/v3/example.test/messages", { messages: [{ to: "a@example.test" }] }],
  ["/surveys/7/responses", { input: "Yes", car: { model: "T" } }],
  ["/v1/chat", { message: "Hi" }],
  ["/threads/7/runs", { assistant_id: "agent" }],
];

const post = (body: object) => ({ method: "POST", body: JSON.stringify(body) });
const entry = (path: string, body: object) => ({
  request: { method: "POST", url: `https://example.test${path}`, postData: { text: JSON.stringify(body) } },
  response: { status: 200, content: { text: "{}" } },
});

function warnings() {
  const spy = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => spy.mockRestore());
  return spy;
}

describe("a model call that cannot be read", () => {
  it.each(UNREAD)("at %s is counted by the gateway, guardedFetch and scan", async (path, body) => {
    const upstream = await server(raw(200, "as it came"));
    const guard = await gateway(upstream);
    expect((await send(guard, { path, ...post(body) })).text).toBe("as it came");
    await expect.poll(() => guard.records).toMatchObject([{ outcome: "unjudged" }]);

    const warned = warnings();
    expect(await (await guardedFetch()(upstream.url + path, post(body))).text()).toBe("as it came");
    expect(warned.mock.calls).toEqual([[expect.stringContaining("did not check a model call")]]);
    expect(upstream.requests.map((request) => JSON.parse(request.body.toString()))).toEqual([body, body]);
    expect(() => readExchange(harRow(entry(path, body)))).toThrow(/no dialect|not a request of/);
  });

  it("is counted as the SDKs send it", async () => {
    const guard = await gateway(await server(raw(200, '{"content":[]}')));
    const openai = new OpenAI({ baseURL: `${guard.url}/v1`, apiKey: "k" });
    await openai.beta.threads.runs.create("thread_1", { assistant_id: "asst_1" });
    const google = new GoogleGenAI({ apiKey: "k", httpOptions: { baseUrl: guard.url } });
    await google.models.generateContent({ model: "tunedModels/mine", contents: "Hi" });
    const vercel = createGateway({ baseURL: `${guard.url}/v3/ai`, apiKey: "k" });
    await vercel("maker/small").doGenerate({ prompt: [] });
    await expect.poll(() => guard.records.map(({ outcome }) => outcome)).toEqual(Array(3).fill("unjudged"));
  });

  it.each([
    `${VERTEX}/publishers/anthropic/models/count-tokens:rawPredict`,
    "/model/amazon.titan-embed-text-v2/invoke",
    "/v1/threads/thread_1/messages",
  ])("is not seen in %s", async (path) => {
    const guard = await gateway(await server());
    await send(guard, { path, body: "{}" });
    expect(guard.records).toEqual([]);
  });
});

describe("an application's own path that ends like a model's", () => {
  it.each(OWN)("%s with %j is left alone by guardedFetch and scan", async (path, body) => {
    const app = await server(raw(200, "Hello", { "content-type": "text/plain" }));
    const [warned, real, init] = [warnings(), vi.fn(fetch), post(body)];
    const response = await guardedFetch({ fetch: real })(app.url + path, init);
    expect([response.status, await response.text()]).toEqual([200, "Hello"]);
    expect(real.mock.calls[0][1]).toBe(init);
    expect(warned).not.toHaveBeenCalled();
    expect(harRow(entry(path, body))).toBeUndefined();
  });

  it("gets its body whole, in whatever form the global fetch is given it", async () => {
    const app = await server(raw(200, "Hello"));
    vi.stubGlobal("fetch", guardedFetch());
    onTestFinished(() => void vi.unstubAllGlobals());
    const [url, init] = [`${app.url}/api/chat`, post({ messages })];
    const streamed = () => ({ ...init, body: new Blob([init.body]).stream(), duplex: "half" as const });
    const sent = [fetch(new Request(url, init)), fetch(url, streamed()), fetch(new Request(url, streamed()))];
    for (const response of await Promise.all(sent)) expect(await response.text()).toBe("Hello");
    expect(app.requests.map(({ body }) => body.toString())).toEqual(Array(3).fill(init.body));
  });

  it("fails as fetch does when the server hangs up", async () => {
    await expect(guardedFetch()(`${(await deadServer()).url}/api/chat`, post({ messages }))).rejects.toThrow(TypeError);
  });

  it("does not hide real calls, compressed or not", async () => {
    const { url } = await model(() => "");
    for (const { path, body } of WAYS.map((way) => written(way))) {
      expect(await (await guardedFetch()(url + path, { method: "POST", body })).text()).toContain("empty-reply");
    }
    const { path, body } = written(CHAT);
    const zipped = { method: "POST", body: gzipSync(body), headers: { "content-encoding": "gzip" } };
    expect((await guardedFetch()(url + path, zipped)).status).toBe(502);
  });
});
