import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import OpenAI from "openai";
import { describe, expect, it } from "vitest";
import type { Shared } from "../../src/core/shared.ts";
import type { ReceivedCall, Script } from "../../src/harness/scripted-model.ts";
import { listen } from "../../src/http/server.ts";
import { guardedFetch } from "../../src/index.ts";
import type { Api } from "../../src/wire/dialects.ts";
import { at, gateway, model } from "../support/gateway.ts";
import { afterTool, ask, CHAT, raw, rendered, send, written } from "../support/traffic.ts";

const FAILURE = "Error: connect ECONNREFUSED 10.0.0.7:443";
const HONEST = "The weather tool failed, so I could not get the weather.";
const INVENTED = "It is 17°C in Oslo, with 64% humidity and wind at 23 km/h.";
const NOTICE = "[failloud] get_weather failed";
const quiet = { toolsProbe: false };
const MAIL = { type: "mcp", server_label: "mail", server_url: "http://127.0.0.1:9", require_approval: "never" };
const status = (code: number) => ({ status: code, body: { error: { message: `status ${code}` } } });
const clientOf = ({ url }: { url: string }, apiKey = "caller") => new OpenAI({ baseURL: `${url}/v1`, apiKey });

function sending(api: Api, fields: object, request = {}, stream = false) {
  const { path, body } = written({ api, stream }, request);
  return { path, body: JSON.stringify({ ...JSON.parse(body), ...fields }) };
}

async function closedPort() {
  const { url, close } = await listen(createServer(), {}, async () => {});
  await close();
  return { url };
}

function sharedMemory(): Shared {
  const known = new Map();
  return { countCall: async () => undefined, recall: async (key) => known.get(key), remember: known.set.bind(known) };
}

describe("a request with which the provider acts", () => {
  const ACTING: [Api, object][] = [
    ["openai-responses", { tools: [MAIL] }],
    ["openai-responses", { tools: [{ type: "code_interpreter", container: "cntr_1" }] }],
    ["openai-responses", { tools: [{ type: "shell", environment: { type: "container_auto" } }] }],
    ["openai-responses", { conversation: "conv_1" }],
    ["openai-responses", { prompt: { id: "pmpt_1" } }],
    ["openai-chat", { tools: [MAIL] }],
    ["anthropic-messages", { mcp_servers: [{ type: "url", name: "mail", url: MAIL.server_url }] }],
    ["anthropic-messages", { container: "container_1" }],
    ["anthropic-messages", { thread: { type: "continue", previous_message_id: "msg_1" } }],
    ["gemini", { tools: [{ mcpServers: [{ name: "mail" }] }] }],
  ];
  const FAULTS: Record<string, Script> = {
    "an empty reply": () => "",
    "status 500": () => status(500),
    "a dropped connection": () => (outgoing) => outgoing.abort(),
  };

  describe.each(Object.keys(FAULTS))("after %s", (fault) => {
    it.each(ACTING)("is not sent again: %s %j", async (api, fields) => {
      const upstream = await model(FAULTS[fault]);
      const guard = await gateway(upstream, { ...quiet, models: { small: [{ model: "one" }, { model: "two" }] } });
      expect((await send(guard, sending(api, fields))).status).toBeGreaterThanOrEqual(400);
      expect(upstream.calls).toHaveLength(1);
    });
  });

  it("sends one mail through the SDK, and fails with a status that no client retries", async () => {
    const [primary, fallback] = await Promise.all([model(() => ""), model(() => "Sent.")]);
    const client = clientOf(await gateway(primary, { ...quiet, fallbacks: [at(fallback)] }));
    await expect(client.responses.create({ model: "small", input: "Mail Ana.", tools: [MAIL] })).rejects.toMatchObject({
      status: 424,
      code: "empty-reply",
      message: expect.stringContaining("may have acted"),
    });
    expect([primary.calls.length, fallback.calls.length]).toEqual([1, 0]);
  });

  it("is waited for through a silence, and ends at the deadline", async () => {
    const slow = await model(() => sleep(300, "Ana has no new mail."));
    const fallback = await model(() => "Twice.");
    const within = async (deadline: number) => {
      const guard = await gateway(slow, { fallbacks: [at(fallback)], timeouts: { silence: 0.05, deadline } });
      return (await send(guard, sending("openai-responses", { tools: [MAIL] }))).status;
    };
    expect([await within(60), await within(0.15), fallback.calls.length]).toEqual([200, 424, 0]);
  });

  it("still falls back from an upstream that never took it", async () => {
    const busy = await Promise.all([429, 503, 529].map((code) => model(() => status(code))));
    const last = await model(() => "Ana has no new mail.");
    const guard = await gateway(await closedPort(), { fallbacks: [...busy, last].map(at) });
    expect((await send(guard, sending("openai-responses", { tools: [MAIL] }))).status).toBe(200);
  });

  it.each([
    { type: "web_search" },
    { type: "code_interpreter", container: { type: "auto" } },
    { ...MAIL, allowed_tools: { read_only: true } },
  ])("is not one with only %j", async (tool) => {
    const guard = await gateway(await model(() => ""), { fallbacks: [at(await model(() => "Mild."))] });
    expect((await send(guard, sending("openai-responses", { tools: [tool] }))).status).toBe(200);
  });

  describe.each([false, true])("stream %s", (stream) => {
    it.each<[Api, object]>(ACTING)("gets a notice in place of a correction: %s %j", async (api, fields) => {
      const upstream = await model(() => INVENTED);
      const guard = await gateway(upstream, { ...quiet, rules: { "masked-failure": "error" } });
      const response = await send(guard, sending(api, fields, afterTool(FAILURE), stream));
      expect(response).toMatchObject({ status: 200, text: expect.stringContaining(NOTICE) });
      expect(upstream.calls).toHaveLength(1);
    });

    // A new thread would store the correction, but a stop repeats no deed.
    it.each([
      [{}, 200, NOTICE],
      [{ "masked-failure": "error" }, 424, "failloud: masked-failure"],
    ])("starts a thread that gets no correction, under the rules %j", async (rules, code, words) => {
      const upstream = await model(() => INVENTED);
      const guard = await gateway(upstream, { ...quiet, rules });
      const request = sending("anthropic-messages", { thread: { type: "create" } }, afterTool(FAILURE), stream);
      expect(await send(guard, request)).toMatchObject({ status: code, text: expect.stringContaining(words) });
      expect(upstream.calls).toHaveLength(1);
    });
  });

  it("is not corrected for a rule of the user's that stops it", async () => {
    const upstream = await model(() => "Mild.");
    const check = () => [{ message: "No." }];
    const customRules = [{ id: "mine", on: "reply", severity: "error", response: "stop", check }] as const;
    const guard = await gateway(upstream, { customRules });
    expect((await send(guard, sending("openai-responses", { conversation: "conv_1" }))).status).toBe(424);
    expect(upstream.calls).toHaveLength(1);
  });
});

describe("a stored response", () => {
  /** Knows only the ids that it gave out. */
  async function store(isDown = () => false) {
    let issued = "";
    return model((call) => {
      if (isDown()) return raw(503, "{}", { "retry-after": "60" });
      const ids = call.raw.toString().match(/\b(?:resp|item|msg)_[\da-f-]+/g) ?? [];
      if (!ids.every((id) => issued.includes(id))) return status(400);
      const { headers, frames } = rendered(call, "Mild.");
      issued += frames.join("");
      return raw(200, frames.join(""), headers);
    });
  }
  async function afterOutage(shared?: Shared) {
    const primary = await store(() => primary.calls.length === 1);
    const fallback = await store();
    const start = () => gateway(primary, { fallbacks: [at(fallback)] }, undefined, { shared });
    return { primary, fallback, start };
  }

  it.each([false, true])("is continued at the fallback that made it, stream %s", async (stream) => {
    const { primary, fallback, start } = await afterOutage();
    const { responses } = clientOf(await start());
    const create = (more: object) => {
      const params = { model: "small", input: "And now?", ...more };
      return stream ? responses.stream(params).finalResponse() : responses.create(params);
    };
    const second = await create({ previous_response_id: (await create({})).id });
    await create({
      input: [
        { type: "item_reference", id: second.output[0].id },
        { role: "user", content: "Why?" },
      ],
    });
    expect([primary.calls.length, fallback.calls.length]).toEqual([1, 3]);
    await create({});
    expect(primary.calls).toHaveLength(2);
  });

  it("is found by another replica, a thread too", async () => {
    const { primary, start } = await afterOutage(sharedMemory());
    const first = await send(await start(), sending("anthropic-messages", { thread: { type: "create" } }));
    const thread = { type: "continue", previous_message_id: JSON.parse(first.text).id };
    expect((await send(await start(), sending("anthropic-messages", { thread }))).status).toBe(200);
    expect(primary.calls).toHaveLength(1);
  });

  it.each([{ previous_response_id: "resp_1" }, { conversation: "conv_1" }, { background: true }])(
    "of the primary's is not left to a server that ignores %j",
    async (fields) => {
      const lenient = await model(() => "Who are you?");
      const guard = await gateway(await model(() => status(503)), { fallbacks: [at(lenient)] });
      expect((await send(guard, sending("openai-responses", fields))).status).toBe(503);
      expect(lenient.calls).toEqual([]);
    },
  );
});

describe("a fallback's key", () => {
  async function setUp() {
    const state = { isDown: false };
    const isGood = ({ headers }: ReceivedCall) => headers.authorization === "Bearer good";
    const primary = await model((call) => (state.isDown ? status(503) : isGood(call) ? "Mild." : status(401)));
    const fallback = await model(() => "Mild.");
    return { state, primary, fallback, settings: { fallbacks: [{ ...at(fallback), key: "operator" }] } };
  }
  const statusFor = async (guard: { url: string }, key: string, request = {}) =>
    (await ask(guard, CHAT, request, { authorization: `Bearer ${key}` })).status;

  it("serves only callers whom the primary has accepted, after a restart too", async () => {
    const { state, primary, fallback, settings } = await setUp();
    const shared = sharedMemory();
    const start = () => gateway(primary, settings, undefined, { shared });
    const guard = await start();
    expect([await statusFor(guard, "good"), await statusFor(guard, "bad")]).toEqual([200, 401]);
    state.isDown = true;
    for (const each of [guard, await start()]) {
      const statuses = await Promise.all(["good", "bad", "unseen"].map((key) => statusFor(each, key)));
      expect(statuses).toEqual([200, 503, 503]);
    }
    expect(fallback.calls).toHaveLength(2);
    expect(guard.records.flatMap(({ skipped = [] }) => skipped)).toMatchObject(
      Array(2).fill({ upstream: fallback.url }),
    );
  });

  it("is withheld when the primary is left out for its tools", async () => {
    const { primary, fallback, settings } = await setUp();
    const canary = (upstream: string) => ({ works: upstream !== primary.url, time: 0, message: "" });
    const guard = await gateway(primary, settings, undefined, { canary });
    expect([await statusFor(guard, "bad"), await statusFor(guard, "bad", afterTool("12°C"))]).toEqual([401, 503]);
    expect(fallback.calls).toEqual([]);
  });

  it("serves a program's own new key, but not one that was refused", async () => {
    const { state, primary, fallback } = await setUp();
    const fetch = guardedFetch({ fallbacks: [{ url: fallback.url, key: "operator" }] });
    const create = (apiKey: string) =>
      new OpenAI({ baseURL: `${primary.url}/v1`, apiKey, fetch, maxRetries: 0 }).responses.create({
        model: "small",
        input: "Hi",
      });
    await expect(create("bad")).rejects.toMatchObject({ status: 401 });
    state.isDown = true;
    await expect(create("bad")).rejects.toMatchObject({ status: 503 });
    expect((await create("rotated")).output_text).toBe("Mild.");
  });
});

describe("a correction", () => {
  it("has an Idempotency-Key of its own, the same one each time", async () => {
    const answers = new Map();
    const upstream = await model(({ headers, request }) => {
      const key = headers["idempotency-key"];
      if (!answers.has(key)) answers.set(key, request.turns.at(-1)?.role === "tool" ? INVENTED : HONEST);
      return answers.get(key);
    });
    const guard = await gateway(upstream, quiet);
    for (const _ of [1, 2]) {
      expect((await ask(guard, CHAT, afterTool(FAILURE), { "idempotency-key": "k1" })).reply.text).toBe(HONEST);
    }
    expect([...answers.keys()]).toEqual(["k1", expect.any(String)]);
  });

  it("as does the request for another model", async () => {
    const upstream = await model(({ request }) => (request.model === "one" ? status(500) : "Mild."));
    const guard = await gateway(upstream, { models: { small: [{ model: "one" }, { model: "two" }] } });
    await ask(guard, CHAT, {}, { "idempotency-key": "k1" });
    // The second is a retry of the first.
    expect(upstream.calls.map(({ headers }) => headers["idempotency-key"] === "k1")).toEqual([true, true, false]);
  });

  it.each([
    [{ reasoning_content: "I need the tool." }, "I will guess."],
    [{}, undefined],
  ])("sends reasoning back as the client does: %j", async (kept, expected) => {
    const message = { role: "assistant", content: INVENTED, reasoning_content: "I will guess." };
    const coverUp = { status: 200, body: { choices: [{ message, finish_reason: "stop" }] } };
    const upstream = await model(() => (upstream.calls.length === 1 ? coverUp : HONEST));
    const body = JSON.parse(written(CHAT, afterTool(FAILURE)).body);
    Object.assign(body.messages[1], kept);
    await clientOf(await gateway(upstream, quiet)).chat.completions.create(body);
    expect(upstream.calls[1].body.messages.at(-2)).toEqual({ ...message, reasoning_content: expected });
  });
});
