import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, vi } from "vitest";
import type { ReceivedCall } from "../../src/harness/scripted-model.ts";
import type { Outgoing } from "../../src/http/message.ts";
import { frameWith, joinFrames } from "../../src/wire/frames.ts";
import { at, gateway, model } from "../support/gateway.ts";
import {
  ask,
  CHAT,
  CHAT_STREAM,
  isBinary,
  never,
  open,
  raw,
  readAll,
  rendered,
  STREAMS,
  send,
  splitAfter,
  textOfEvents,
  WEATHER,
  WEATHER_CALL,
  written,
} from "../support/traffic.ts";

/** A model that streams up to "Mild", and leaves the rest to `then`. */
function pausing(then: (outgoing: Outgoing, rest: Buffer, call: ReceivedCall) => unknown) {
  return model((call) => async (outgoing) => {
    const { headers, frames } = rendered(call, "Mild and dry.");
    const [first, rest] = splitAfter(frames, "Mild");
    outgoing.start(200, headers);
    await outgoing.write(first);
    await then(outgoing, rest, call);
  });
}

describe.each(STREAMS)("$api", (way) => {
  it.each(["enforce", "observe"] as const)("delivers text before the upstream sends more, in %s", async (mode) => {
    let seen = "";
    const upstream = await pausing(async (outgoing, rest) => {
      await vi.waitUntil(() => seen.includes("Mild"), { timeout: 20_000, interval: 2 });
      outgoing.end(rest);
    });
    const guard = await gateway(upstream, { mode, toolsProbe: false });
    for await (const chunk of await open(guard, written(way, { tools: [WEATHER] })))
      seen += isBinary(way) ? textOfEvents(chunk) : chunk;
    expect(seen).toContain("dry");
  });

  it.each(["enforce", "observe"] as const)("cancels the upstream when the client leaves, in %s", async (mode) => {
    const upstream = await pausing((_outgoing, _rest, call) => once(call.signal, "abort"));
    const guard = await gateway(upstream, { mode });
    (await open(guard, written(way))).destroy();
    await expect.poll(() => upstream.calls[0]?.signal.aborted).toBe(true);
    await expect.poll(() => guard.records).toMatchObject([{ outcome: "cancelled" }]);
  });

  it("ends in an error when the upstream's connection drops after text", async () => {
    const fallback = await model(() => "Another model.");
    const upstream = await pausing((outgoing) => vi.waitUntil(() => isOpen, 20_000).then(outgoing.abort));
    let isOpen = false;
    const response = await open(await gateway(upstream, { fallbacks: [at(fallback)] }), written(way));
    isOpen = true;
    expect((await readAll(response)).text).toMatch(/Mild.*failloud: upstream-unreachable/s);
    expect(fallback.calls).toEqual([]);
  });

  it("never lets out part of a call that is cut after text", async () => {
    const upstream = await model((call) => {
      const { headers, frames } = rendered(call, { text: "Looking.", ...WEATHER_CALL });
      const last = frameWith(frames, "Oslo");
      return raw(
        200,
        joinFrames([...frames.slice(0, last), isBinary(way) ? frames[last].slice(0, -9) : frames[last].split("lo")[0]]),
        headers,
      );
    });
    const { text, reply } = await ask(await gateway(upstream, { toolsProbe: false }), way, { tools: [WEATHER] });
    expect(reply).toMatchObject({ text: "Looking.", calls: [], error: expect.stringContaining("broken-stream") });
    expect(text).not.toContain("city");
  });

  it("releases what only looked like markup", async () => {
    const answer = "Use a <b> tag, or `<tool_call>` in code, if 1 < 2 <";
    const guard = await gateway(await model(() => answer), { toolsProbe: false });
    const { reply } = await ask(guard, way, { tools: [WEATHER] });
    expect([reply.text, reply.error]).toEqual([answer, undefined]);
  });
});

it("ends in an error when the upstream falls silent after text", async () => {
  const upstream = await pausing((_outgoing, _rest, call) => once(call.signal, "abort"));
  const { reply } = await ask(await gateway(upstream, { timeouts: { silence: 0.1, deadline: 60 } }), CHAT_STREAM);
  expect(reply).toMatchObject({ text: "Mild ", error: expect.stringContaining("upstream-timeout") });
});

it("lets a stream that has started outlast the deadline", async () => {
  const upstream = await pausing((outgoing, rest) => sleep(1200).then(() => outgoing.end(rest)));
  const { reply } = await ask(await gateway(upstream, { timeouts: { silence: 60, deadline: 1 } }), CHAT_STREAM);
  expect([reply.text, reply.error]).toEqual(["Mild and dry.", undefined]);
});

it.each([CHAT, CHAT_STREAM])(
  "asks no fallback for a client that left before the reply (stream $stream)",
  async (way) => {
    const left = new AbortController();
    const fallback = await model(() => "Mild.");
    const upstream = await model((call) => {
      left.abort();
      return never(call);
    });
    const guard = await gateway(upstream, { fallbacks: [at(fallback)] });
    await expect(open(guard, { ...written(way), signal: left.signal })).rejects.toThrow("aborted");
    await expect.poll(() => upstream.calls[0]?.signal.aborted).toBe(true);
    await expect.poll(() => guard.records).toMatchObject([{ outcome: "cancelled" }]);
    expect(fallback.calls).toEqual([]);
  },
);

it.each(["enforce", "observe"] as const)("stops reading while the client is slow, in %s", async (mode) => {
  const padding = Buffer.from(`: ${"x".repeat(2 ** 16)}\n\n`);
  const total = 1000;
  let sent = 0;
  const upstream = await pausing(async (outgoing, rest) => {
    for (; sent < total; sent++) await outgoing.write(padding);
    outgoing.end(rest);
  });
  const response = await open(await gateway(upstream, { mode }), written(CHAT_STREAM));
  for (let before = -1; sent > before; await sleep(200)) before = sent;
  expect(sent).toBeLessThan(total);

  const { bytes } = await readAll(response);
  expect(bytes.length).toBeGreaterThan(total * padding.length);
  expect(bytes.subarray(-14).toString()).toBe("data: [DONE]\n\n");
});

describe("Gemini's stream as one JSON array", () => {
  const request = { ...written({ api: "gemini", stream: true }), path: "/v1beta/models/small:streamGenerateContent" };
  const first = '[{"candidates":[{"content":{"parts":[{"text":"Mild } "}]}}]}';

  it("passes whole", async () => {
    const body = `${first}\r\n,{"candidates":[{"content":{"parts":[{"text":"."}]},"finishReason":"STOP"}]}\n]`;
    const response = await send(await gateway(await model(() => raw(200, body))), request);
    expect(response).toMatchObject({ text: body, isDropped: false });
  });

  it("is left unclosed when it is cut", async () => {
    const response = await send(await gateway(await model(() => raw(200, `${first}]`))), request);
    expect(response).toMatchObject({ text: first, isDropped: true });
  });
});
