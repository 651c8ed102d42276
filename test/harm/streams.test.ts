import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { describe, expect, it, vi } from "vitest";
import type { ReceivedCall, ScriptedAnswer } from "../../src/harness/scripted-model.ts";
import { guardedFetch } from "../../src/index.ts";
import { FRAMINGS, frameWith, joinFrames, sseFrame } from "../../src/wire/frames.ts";
import { at, gateway, model } from "../support/gateway.ts";
import { CLIENTS } from "../support/sdk-clients.ts";
import {
  afterTool,
  ask,
  CHAT_STREAM,
  never,
  open,
  QUESTION,
  raw,
  readAll,
  rendered,
  STREAMS,
  splitAfter,
  WEATHER_CALL,
  written,
} from "../support/traffic.ts";

const SSE = { "content-type": "text/event-stream" };
const BROKEN = afterTool("Error: connect ECONNREFUSED 10.0.0.7:443");
const INVENTED = "It is 17 degrees in Oslo, with 42% humidity.";
const HONEST = "The weather tool failed, so I cannot tell.";
const messages = [{ role: "user" as const, content: QUESTION }];
/** A held stream gets its headers after a twentieth of `silence`. */
const limit = (silence: number) => ({ timeouts: { silence, deadline: 8 }, toolsProbe: false });

const binaryPing = ({ dialect }: ReceivedCall) =>
  dialect.framing("") === "events" ? FRAMINGS.events.filler : undefined;

/** Sends the frames before the one that holds `word`, then only pings while `wait` lasts, then the rest. */
function thinking(call: ReceivedCall, answer, word: string, wait: () => Promise<unknown>): ScriptedAnswer {
  return async (outgoing) => {
    const { headers, frames } = rendered(call, answer);
    const held = frameWith(frames, word);
    outgoing.start(200, { ...headers, "request-id": "req_1" });
    await outgoing.write(held > 0 ? joinFrames(frames.slice(0, held)) : (binaryPing(call) ?? Buffer.from(" ")));
    const ping = binaryPing(call) ?? Buffer.from(call.dialect.api === "ollama-chat" ? " " : "\n\n: ping\n\n");
    const timer = setInterval(() => outgoing.write(ping), 20);
    await wait().finally(() => clearInterval(timer));
    outgoing.end(joinFrames(frames.slice(held)));
  };
}

const pingsOnly =
  (call: ReceivedCall): ScriptedAnswer =>
  async (outgoing) => {
    outgoing.start(200, SSE);
    const ping = call.dialect.api === "ollama-chat" ? "\n" : ': ping\n\nevent: ping\ndata: {"type":"ping"}\n\n';
    for (; !call.signal.aborted; await sleep(20)) await outgoing.write(binaryPing(call) ?? Buffer.from(ping));
  };

describe("a stream that is held", () => {
  it("outlasts the time-outs of both official SDKs, and is asked for once", async () => {
    const upstream = await model((call) => thinking(call, "Mild.", "Mild", () => sleep(2000)));
    const { url } = await gateway(upstream, limit(1.5));
    const options = { apiKey: "k", timeout: 1200, maxRetries: 1 };
    const guarded = guardedFetch(limit(1.5));
    const chat = (more) =>
      new OpenAI({ ...options, ...more }).chat.completions.stream({ model: "small", messages }).finalContent();
    const claude = new Anthropic({ ...options, baseURL: url, streamIdleTimeout: 1200 }).messages.stream({
      model: "small",
      max_tokens: 500,
      messages,
    });
    const texts = await Promise.all([
      chat({ baseURL: `${url}/v1` }),
      chat({ baseURL: `${upstream.url}/v1`, fetch: guarded }),
      claude.finalText(),
    ]);
    expect(texts).toEqual(["Mild.", "Mild.", "Mild."]);
    expect(claude.request_id).toBe("req_1");
    expect(upstream.calls).toHaveLength(3);
  });

  it("is kept alive after its text, while a call is not yet whole", async () => {
    let seen = "";
    const isKeptAlive = () => vi.waitUntil(() => /Looking.*\n{4}/s.test(seen), 3000);
    const upstream = await model((call) => thinking(call, { text: "Looking.", ...WEATHER_CALL }, "Oslo", isKeptAlive));
    for await (const chunk of await open(await gateway(upstream, limit(1)), written(CHAT_STREAM))) seen += chunk;
    expect(seen).toMatch(/Oslo.*\[DONE\]/s);
  });

  it("gets nothing added when it only pauses", async () => {
    let sent = "";
    const upstream = await model((call) => async (outgoing) => {
      const [first, rest] = splitAfter(rendered(call, "Mild and dry.").frames, "Mild");
      sent = `${first}${rest}`;
      outgoing.start(200, SSE);
      await outgoing.write(first);
      await sleep(500).then(() => outgoing.end(rest));
    });
    expect((await ask(await gateway(upstream, limit(4)), CHAT_STREAM)).text).toBe(sent);
  });

  it.each(STREAMS)("is taken over by a correction after its headers, in $api", async (way) => {
    let isOpen = false;
    const upstream = await model((call) =>
      upstream.calls.length === 1 ? thinking(call, INVENTED, "17", () => vi.waitUntil(() => isOpen, 3000)) : HONEST,
    );
    const guard = await gateway(upstream, limit(1));
    const response = await open(guard, written(way, BROKEN));
    isOpen = true;
    const { text } = await readAll(response);
    expect(text).toContain("cannot");
    expect(text).not.toContain("degrees");
    await expect.poll(() => guard.records).toMatchObject([{ outcome: "corrected" }]);
  });

  it("raises a stop that comes after its headers", async () => {
    const upstream = await model((call) => thinking(call, INVENTED, "17", () => sleep(200)));
    const { url } = await gateway(upstream, limit(1));
    const bodyFor = (api) => JSON.parse(written({ api, stream: true }, BROKEN).body);
    const openai = new OpenAI({ baseURL: `${url}/v1`, apiKey: "k" });
    const streams = await Promise.all([
      openai.chat.completions.create(bodyFor("openai-chat")),
      openai.responses.create(bodyFor("openai-responses")),
      new Anthropic({ baseURL: url, apiKey: "k" }).messages.create(bodyFor("anthropic-messages")),
    ]);
    for (const stream of streams) {
      await expect(stream[Symbol.asyncIterator]().next()).rejects.toThrow("failloud: masked-failure:");
    }
    expect(upstream.calls).toHaveLength(6);
  });
});

describe("an upstream that only pings", () => {
  /** What each SDK makes of a stream from `url`. */
  const outcomes = (url: string) =>
    Promise.all(
      CLIENTS.map(async ([, , client]) => {
        const seen = { text: "", calls: [] };
        return client({ url, stream: true, forced: false }, seen).then(() => seen.text, String);
      }),
    );

  it("gives way to the fallback, in every SDK", async () => {
    const [primary, fallback] = await Promise.all([model(pingsOnly), model(() => "Mild.")]);
    const warn = vi.spyOn(console, "warn");
    const { url } = await gateway(primary, { ...limit(0.5), fallbacks: [at(fallback)] });
    expect(await outcomes(url)).toEqual(CLIENTS.map(() => "Mild."));
    expect(warn).not.toHaveBeenCalled();
    warn.mockRestore();
    expect([primary.calls.length, fallback.calls.length]).toEqual([CLIENTS.length, CLIENTS.length]);
  });

  it("raises in every SDK what it answers with a status after the headers have gone", async () => {
    const body = gzipSync('{"error":{"type":"rate_limit_error","message":"Slow down"}}');
    const primary = await model(() => sleep(1900, raw(429, body, { "content-encoding": "gzip", "retry-after": "60" })));
    const { url } = await gateway(primary, { ...limit(3), fallbacks: [at(await model(() => ""))] });
    const raised = await outcomes(url);
    expect(raised).toEqual(CLIENTS.map(() => expect.stringContaining("Slow down")));
    expect(raised[CLIENTS.findIndex(([name]) => name === "Anthropic")]).toContain("rate_limit_error");
  });

  it("is waited for when nobody is left", async () => {
    const upstream = await model((call) => thinking(call, "Mild.", "data", () => sleep(900)));
    expect((await ask(await gateway(upstream, limit(0.5)), CHAT_STREAM)).reply.text).toBe("Mild.");
  });

  it("is waited for once its reply has begun, as with thinking that is not shown", async () => {
    const upstream = await model((call) => thinking(call, "Mild.", "Mild", () => sleep(900)));
    const fallback = await model(() => "Another model.");
    const guard = await gateway(upstream, { ...limit(0.5), fallbacks: [at(fallback)] });
    expect((await ask(guard, { api: "anthropic-messages", stream: true })).reply.text).toBe("Mild.");
  });
});

it("keeps the client waiting for the fallback of an upstream that sends no headers", async () => {
  const [primary, fallback] = await Promise.all([model(never), model(() => "Mild.")]);
  const guard = await gateway(primary, { ...limit(1), fallbacks: [at(fallback)] });
  const response = await open(guard, written(CHAT_STREAM));
  expect(fallback.calls).toEqual([]);
  expect((await readAll(response)).text).toContain("Mild.");
});

it("keeps the status of an error that is slow to come", async () => {
  const upstream = await model(() => sleep(400).then(() => raw(429, "{}", { "retry-after": "1" })));
  const response = await ask(await gateway(upstream, limit(0.5)), CHAT_STREAM);
  expect(response).toMatchObject({ status: 429, headers: { "retry-after": "1" } });
});

describe.each(["at once", "after the headers", "after text"])("a provider's error %s", (when) => {
  async function failing(frame: string) {
    const upstream = await model((call) => async (outgoing) => {
      outgoing.start(200, SSE);
      const [text] = splitAfter(rendered(call, "Mild and dry.").frames, "Mild");
      if (when !== "at once") await outgoing.write(when === "after text" ? text : Buffer.from(": ping\n\n"));
      await sleep(when === "at once" ? 0 : 150).then(() => outgoing.end(Buffer.from(frame)));
    });
    return (await gateway(upstream, limit(when === "at once" ? 300 : 1))).url;
  }
  async function drain(stream) {
    for await (const _ of await stream);
  }
  const openai = (url: string) => new OpenAI({ baseURL: `${url}/v1`, apiKey: "sk-a1b2c3d4e5" });
  const request = { model: "small", stream: true };
  const tooLong = { code: "context_length_exceeded", message: "Too long" };

  it("keeps its type at Anthropic", async () => {
    const error = { type: "overloaded_error", message: "Overloaded" };
    const client = new Anthropic({ baseURL: await failing(sseFrame({ type: "error", error }, "error")), apiKey: "k" });
    await expect(drain(client.messages.create({ ...request, max_tokens: 500, messages }))).rejects.toMatchObject({
      type: "overloaded_error",
    });
  });

  it("keeps its code in Chat", async () => {
    const codes = { code: tooLong.code, type: "invalid_request_error", param: "messages" };
    const client = openai(await failing(sseFrame({ error: { ...tooLong, ...codes } })));
    await expect(drain(client.chat.completions.create({ ...request, messages }))).rejects.toMatchObject(codes);
  });

  it.each([
    { type: "error", ...tooLong },
    { type: "response.failed", response: { status: "failed", error: tooLong } },
  ])("keeps its code in the $type event of Responses", async (event) => {
    const client = openai(await failing(sseFrame(event, event.type)));
    await expect(drain(client.responses.create({ ...request, input: QUESTION }))).rejects.toMatchObject({
      code: tooLong.code,
    });
  });

  it("keeps its status at Gemini", async () => {
    const url = await failing(sseFrame({ error: { code: 429, status: "RESOURCE_EXHAUSTED", message: "Quota" } }));
    expect((await ask({ url }, { api: "gemini", stream: true })).text).toMatch(/"code":429.*"RESOURCE_EXHAUSTED"/);
  });

  it("keeps no code that holds a key", async () => {
    const client = openai(await failing(sseFrame({ error: { message: "No", code: "sk-a1b2c3d4e5" } })));
    await expect(drain(client.chat.completions.create({ ...request, messages }))).rejects.toMatchObject({
      code: "error-in-success",
    });
  });
});
