import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import OpenAI from "openai";
import { describe, expect, it } from "vitest";
import type { ReceivedCall, Script } from "../../src/harness/scripted-model.ts";
import { sseFrame } from "../../src/wire/frames.ts";
import { configured } from "../support/cli.ts";
import { at, gateway, model } from "../support/gateway.ts";
import { serveInProcess } from "../support/serve-in-process.ts";
import {
  ask,
  CHAT,
  CHAT_STREAM,
  deadServer,
  never,
  raw,
  rendered,
  send,
  server,
  splitAfter,
} from "../support/traffic.ts";

const ANSWER = "The harbour is calm today, and the ferries run on time.";
const healthy = () => ANSWER;
const failing =
  (status: number, code = "failed", headers = {}) =>
  () =>
    raw(status, JSON.stringify({ error: { code, message: code } }), headers);

/** The fault for the first `count` requests, and then the answer. */
function atFirst(fault: Script, count = 1): Script {
  let asked = 0;
  return (call) => (asked++ < count ? fault(call) : ANSWER);
}

/** Half of the answer, and then whatever `then` does with the rest. */
const halfway =
  (then: (outgoing, rest: Buffer, call: ReceivedCall) => unknown): Script =>
  (call) =>
  async (outgoing) => {
    const { headers, frames } = rendered(call, ANSWER);
    const [first, rest] = splitAfter(frames, "today");
    outgoing.start(200, headers);
    await outgoing.write(first);
    await sleep(50).then(() => then(outgoing, rest, call));
  };

/** Headers and `opening` at once, and the answer after 900 ms. */
const thinking =
  (opening = ""): Script =>
  (call) =>
  async (outgoing) => {
    const { headers, frames } = rendered(call, ANSWER);
    outgoing.start(200, headers);
    await outgoing.write(Buffer.from(opening));
    await sleep(900).then(() => outgoing.end(Buffer.from(frames.join(""))));
  };

const cut = halfway((outgoing) => outgoing.abort());
const timeouts = { firstByte: 0.5, silence: 30, deadline: 60 };
/** Only the faults that never end need a short limit. The others meet the defaults. */
const LIMITS = { S06: { timeouts }, S09: { timeouts: { ...timeouts, firstByte: 60, silence: 1.5 } } };

// The faults that Failover Bench describes (methodology 0.1), with its waits made short. Each row has the requests that
// the primary and the fallback get, and what the caller's error names, if there is one.
const FAULTS: [string, Script, [number, number], string?][] = [
  ["S01 429 with Retry-After, once", atFirst(failing(429, "rate", { "retry-after": "1" })), [2, 0]],
  ["S02 429 for good", failing(429), [2, 1]],
  ["S03 500 once", atFirst(failing(500)), [2, 0]],
  ["S04 503 for good", failing(503), [2, 1]],
  ["S05 a reset before the headers", atFirst(() => (outgoing) => outgoing.abort()), [2, 0]],
  ["S06 no response", never, [1, 1]],
  ["S07 a slow first token behind open headers", thinking(), [1, 0]],
  ["S08 a cut stream", cut, [1, 0], "upstream-unreachable"],
  ["S09 a stalled stream", halfway((_, __, { signal }) => once(signal, "abort")), [1, 0], "upstream-timeout"],
  [
    "S10 a malformed event",
    halfway((outgoing, rest) => outgoing.end(Buffer.from(`data: {"id\n\n${rest}`))),
    [1, 0],
    "broken-stream",
  ],
  ["S11 no [DONE]", halfway((outgoing, rest) => outgoing.end(rest.subarray(0, rest.indexOf("data: [DONE]")))), [1, 0]],
  ["S12 a prompt that is too long", failing(400, "context_length_exceeded"), [1, 1]],
  ["S13 a content filter", failing(400, "content_policy_violation"), [1, 0], "content_policy_violation"],
  ["S14 a cut stream, with a fallback that takes no prefill", cut, [1, 0], "upstream-unreachable"],
  ["S15 an outage that ends", atFirst(failing(503), 5), [2, 1]],
  ["S16 the accounts of a failover", failing(503), [2, 1]],
];

it.each(FAULTS)("%s", async (name, fault, requests, error) => {
  const primary = await model(fault);
  const fallback = await model((call) => (call.request.turns.at(-1).role === "user" ? ANSWER : failing(400)()));
  const fallbacks = [{ ...at(fallback), model: "large" }];
  const guard = await gateway(primary, { fallbacks, ...LIMITS[name.slice(0, 3)] });
  const { reply, text } = await ask(guard, CHAT_STREAM);
  expect([primary.calls.length, fallback.calls.length]).toEqual(requests);
  if (error) return expect([reply.error, reply.finish]).toEqual([expect.stringContaining(error), undefined]);

  expect(reply).toMatchObject({ text: ANSWER, finish: "stop", error: undefined, outputTokens: expect.any(Number) });
  expect(text).toContain(`"model":"${requests[1] ? "large" : "small"}"`);
  await expect.poll(() => guard.records).toHaveLength(1);
  const [{ attempts }] = guard.records;
  expect(attempts.filter(({ outputTokens }) => outputTokens)).toEqual([attempts.at(-1)]);
  if (name.startsWith("S01")) expect(attempts[1].time - attempts[0].time).toBeGreaterThanOrEqual(990);
  for (const { url } of name.startsWith("S15") ? [fallback, fallback, fallback, primary] : [])
    expect((await ask(guard, CHAT_STREAM)).headers["x-failloud-upstream"]).toBe(url);
});

it.each([
  ["headers alone", "", "Another model."],
  ["a keep-alive", ": thinking\n\n", ANSWER],
])("after %s, firstByte gives the call to the right upstream", async (_, opening, expected) => {
  const fallbacks = [at(await model(() => "Another model."))];
  const guard = await gateway(await model(thinking(opening)), { timeouts, fallbacks });
  expect((await ask(guard, CHAT_STREAM)).reply.text).toBe(expected);
});

describe("a retry", () => {
  const soon = failing(503, "busy", { "retry-after-ms": "1" });

  it("adds one request to an outage, whatever the SDKs do, and is allowed again after an answer", async () => {
    let script: Script = soon;
    const upstream = await model((call) => script(call));
    const { completions } = new OpenAI({ baseURL: (await gateway(upstream)).url, apiKey: "k" }).chat;
    const request = { model: "small", messages: [{ role: "user", content: "Hi" }] };
    await Promise.allSettled([1, 2, 3, 4].map(() => completions.create(request)));
    expect(upstream.calls).toHaveLength(4 * 3 + 1);
    for (script of [healthy, atFirst(soon)]) await completions.create(request, { maxRetries: 0 });
  });

  it.each([
    ["a long Retry-After", failing(429, "rate", { "retry-after": "30" }), {}],
    ["a late date", failing(429, "rate", { "retry-after": new Date(Date.now() + 86_400_000).toUTCString() }), {}],
    [
      "a wait past the deadline",
      failing(429, "rate", { "retry-after": "4" }),
      { timeouts: { silence: 9, deadline: 3 } },
    ],
    ["an upstream that forbids it", failing(502, "no", { "x-should-retry": "false" }), {}],
    ["a time-out", failing(504), {}],
    ["the last attempt", soon, { attempts: 1 }],
    ["a dropped connection in observe", () => (outgoing) => outgoing.abort(), { mode: "observe" }],
  ])("does not follow %s", async (_, fault, settings) => {
    const upstream = await model(atFirst(fault));
    expect((await ask(await gateway(upstream, settings), CHAT)).status).toBeGreaterThan(400);
    expect(upstream.calls).toHaveLength(1);
  });

  it.each([
    [500, 1],
    [503, 2],
  ])("of a request that acts makes status %i cost %i requests", async (status, count) => {
    const upstream = await model(atFirst(failing(status, "busy", { "retry-after": "0" })));
    await send(await gateway(upstream), { path: "/v1/responses", body: '{"input":"Hi","conversation":"conv_1"}' });
    expect(upstream.calls).toHaveLength(count);
  });

  it("takes no fallback's turn", async () => {
    const guard = await gateway(await model(soon), { attempts: 2, fallbacks: [at(await model(healthy))] });
    expect((await ask(guard, CHAT)).reply.text).toBe(ANSWER);
  });

  it("follows an overload that is told inside a stream", async () => {
    const frame = sseFrame({ type: "error", error: { type: "overloaded_error", message: "Overloaded" } }, "error");
    const guard = await gateway(await model(atFirst(() => raw(200, frame))));
    expect((await ask(guard, { api: "anthropic-messages", stream: true })).reply.text).toBe(ANSWER);
  });
});

it.each([
  ["prompt is too long: 210000 tokens > 200000 maximum", true],
  ["input length and `max_tokens` exceed context limit: 198000 + 8192 > 200000", true],
  ["Input is too long for requested model.", true],
  ["The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).", true],
  ["This model's maximum context length is 4096 tokens.", true],
  ["the request exceeds the available context size", true],
  ["This model's maximum prompt length is 131072 but the request contains 140000 tokens.", true],
  ["max_tokens must be at least 1", false],
  ["tools[0].function.name is too long", false],
])("falls back from a 400 that says %j: %s", async (message, fallsBack) => {
  const primary = await model(() => raw(400, gzipSync(JSON.stringify({ message })), { "content-encoding": "gzip" }));
  const { status } = await ask(await gateway(primary, { fallbacks: [at(await model(healthy))] }), CHAT);
  expect(status).toBe(fallsBack ? 200 : 400);
});

describe("when the fallback fails too", () => {
  const broken = failing(500, "its own", { "retry-after": "0" });

  it.each([
    [failing(400, "context_length_exceeded"), "context_length_exceeded"],
    [failing(429, "rate", { "retry-after": "60" }), "rate"],
    [() => "", "empty-reply"],
    [() => (outgoing) => outgoing.abort(), "upstream-unreachable"],
  ])("the caller hears of the primary's failure (%#)", async (fault, expected) => {
    const guard = await gateway(await model(fault), { fallbacks: [at(await model(broken))] });
    expect((await ask(guard, CHAT)).reply.error).toContain(expected);
  });

  it.each([
    ["headers", () => sleep(900, ANSWER)],
    ["body", thinking()],
  ])("a primary that was slow with its %s is asked again, and waited for", async (_, script) => {
    const primary = await model(script);
    const guard = await gateway(primary, { timeouts, fallbacks: [at(await model(broken))] });
    expect([(await ask(guard, CHAT_STREAM)).reply.text, primary.calls.length]).toEqual([ANSWER, 2]);
  });

  it.each([
    ["404 page not found", undefined, true],
    ["<p>/v1beta/models/small:generateContent was not found</p>", undefined, true],
    ["", ["openai-chat"], true],
    ['{"error":"model \'small\' not found"}', undefined, false],
  ])("a 404 of %j with the dialects %j is a missing dialect: %s", async (body, apis, isMissing) => {
    const guard = await gateway(await deadServer(), { fallbacks: [{ ...at(await server(raw(404, body))), apis }] });
    const { error } = (await ask(guard, { api: "gemini", stream: false })).reply;
    expect([error.includes("does not speak the gemini API"), error.includes("configure")]).toEqual([isMissing, false]);
    expect(guard.records[0].skipped?.[0].lacksDialect ?? false).toBe(isMissing);
  });
});

it("shows in /status that a fallback of another dialect could not answer", async () => {
  const fallbacks = [{ url: (await model(healthy)).url, apis: ["openai-chat"] }];
  const served = await serveInProcess(configured({ upstream: (await deadServer()).url, fallbacks }));
  const hasAnswered = async () => JSON.parse(await served.get("/status")).fallbacks[0].answered;
  await ask(served, CHAT);
  await expect.poll(hasAnswered).toBe(true);
  await ask(served, { api: "anthropic-messages", stream: false });
  await expect.poll(hasAnswered).toBe(false);
  await served.stop();
});

it("gives a reply that is not streamed longer than firstByte", async () => {
  const fallbacks = [at(await model(() => "Another model."))];
  const guard = await gateway(await model(() => sleep(900, ANSWER)), { timeouts, fallbacks });
  expect((await ask(guard, CHAT)).reply.text).toBe(ANSWER);
});
