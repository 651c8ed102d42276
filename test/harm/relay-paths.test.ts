import { once } from "node:events";
import { request } from "node:http";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";
import { describe, expect, it, onTestFinished } from "vitest";
import { startProxy } from "../../src/http/proxy/proxy.ts";
import { at, gateway } from "../support/gateway.ts";
import { send, server } from "../support/traffic.ts";

describe("an alias", () => {
  async function aliased() {
    const [primary, other] = await Promise.all([server(), server()]);
    const models = { fast: [{ model: "small" }], smart: [{ ...at(other), key: "its-own", model: "large" }] };
    return { primary, other, ...(await gateway(primary, { models })) };
  }
  const seen = ({ requests }) => requests.map(({ path, body }) => [path, JSON.parse(body).model]);

  it("holds for counting tokens and for compacting", async () => {
    const { primary, other, url } = await aliased();
    const anthropic = new Anthropic({ baseURL: url, apiKey: "callers" });
    const openai = new OpenAI({ baseURL: `${url}/v1`, apiKey: "callers" });
    for (const model of ["fast", "smart"]) {
      await anthropic.messages.countTokens({ model, messages: [] });
      await openai.responses.compact({ model, input: "Hi" });
      await openai.responses.inputTokens.count({ model, input: "Hi" });
    }
    const paths = ["/v1/messages/count_tokens", "/v1/responses/compact", "/v1/responses/input_tokens"];
    expect(seen(primary)).toEqual(paths.map((path) => [path, "small"]));
    expect(seen(other)).toEqual(paths.map((path) => [path, "large"]));
    expect(other.requests[0].headers["x-api-key"]).toBe("its-own");
    expect(JSON.stringify(other.requests)).not.toContain("callers");
  });

  it("holds where Gemini names it in the path", async () => {
    const { other, url } = await aliased();
    const google = new GoogleGenAI({ apiKey: "callers", httpOptions: { baseUrl: url } });
    await google.models.countTokens({ model: "smart", contents: "Hi" });
    await google.models.embedContent({ model: "smart", contents: "Hi" });
    expect(other.requests).toMatchObject([
      { path: "/v1beta/models/large:countTokens", headers: { "x-goog-api-key": "its-own" } },
      { path: "/v1beta/models/large:batchEmbedContents" },
    ]);
    expect(JSON.parse(other.requests[1].body.toString()).requests).toMatchObject([{ model: "models/large" }]);
  });

  it("changes only the name, and leaves other models to the primary", async () => {
    const guard = await aliased();
    const body = (model: string) => `{ "model": "${model}", "seed": 9007199254740993 }`;
    for (const model of ["fast", "embedder"]) await send(guard, { path: "/v1/embeddings", body: body(model) });
    expect(guard.primary.requests.map(({ body }) => body.toString())).toEqual([body("small"), body("embedder")]);
  });
});

it.each([
  ["", "/ui/", "/ui/"],
  ["/v1", "/ui/", "/ui/"],
  ["/v1", "/ui/_next/app.js", "/ui/_next/app.js"],
  ["", "/key/info", "/key/info"],
  ["", "/model/m/converse", "/model/m/converse"],
  ["", "/models", "/v1/models"],
  ["", "/messages/count_tokens", "/v1/messages/count_tokens"],
  ["/v1", "/search", "/v1/search"],
])("at the base '%s', %s goes to %s", async (base, path, expected) => {
  const upstream = await server();
  await send(await gateway({ url: upstream.url + base }), { method: "GET", path });
  expect(upstream.requests).toMatchObject([{ path: expected }]);
});

it("refuses a WebSocket with the status on which clients turn to HTTP", async () => {
  const upstream = await server();
  const headers = { connection: "Upgrade", upgrade: "websocket" };
  expect((await send(await gateway(upstream), { method: "GET", path: "/v1/responses", headers })).status).toBe(426);

  const proxy = await startProxy(undefined, async (_, outgoing) => outgoing.abort());
  onTestFinished(() => proxy.close());
  const asking = request(proxy.url, { path: `${upstream.url}/v1/responses`, headers, agent: false });
  const [response] = await once(asking.end(), "response");
  expect(response.resume().statusCode).toBe(426);
  expect(upstream.requests).toEqual([]);
});
