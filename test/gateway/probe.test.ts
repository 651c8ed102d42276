import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import type { Script } from "../../src/harness/scripted-model.ts";
import { at, gateway, model } from "../support/gateway.ts";
import { dropped, isProbe, offer, PROSE } from "../support/probe.ts";
import {
  ask,
  CHAT,
  CHAT_STREAM,
  never,
  open,
  raw,
  rendered,
  send,
  splitAfter,
  WAYS,
  WEATHER_CALL,
  written,
} from "../support/traffic.ts";

function skipAhead(minutes: number) {
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + minutes * 60_000);
  onTestFinished(() => clock.mockRestore());
}

describe.each(WAYS)("$api, stream $stream", (way) => {
  it("proves that tools are dropped, falls back, and remembers", async () => {
    const [primary, fallback] = await Promise.all([model(dropped), model(() => WEATHER_CALL)]);
    const guard = await gateway(primary, { fallbacks: [at(fallback)] });
    for (let call = 0; call < 2; call++) {
      const { reply, headers } = await ask(guard, way, offer, { authorization: "Bearer k" });
      expect(reply).toMatchObject({ text: "", calls: [{ name: "get_weather" }] });
      expect(headers["x-failloud-findings"]).toBe("tools-dropped=error");
    }
    const probes = primary.calls.filter(isProbe);
    expect(probes.map(({ request }) => request.tools?.length)).toEqual([0, 1, 0]);
    for (const { request, headers, dialect, raw } of probes) {
      expect(request).toMatchObject({ model: "small", stream: false, maxTokens: 24 });
      expect([dialect.api, headers.authorization]).toEqual([way.api, "Bearer k"]);
      expect(raw.toString()).not.toMatch(/Oslo|get_weather/);
    }
    expect(fallback.calls.filter(isProbe)).toEqual([]);
  });

  it("says why when there is no fallback", async () => {
    const { status, reply } = await ask(await gateway(await model(dropped)), way, offer);
    expect([status, reply.error]).toEqual([
      way.api.startsWith("bedrock") ? 424 : 502,
      expect.stringContaining("tools-dropped: The tools never reach"),
    ]);
  });

  it("delivers prose after two probes when tools arrive, which concurrent calls share", async () => {
    const upstream = await model(() => PROSE);
    const guard = await gateway(upstream);
    const responses = await Promise.all([1, 2, 3].map(() => ask(guard, way, offer)));
    expect(responses.map(({ reply }) => reply.text)).toEqual([PROSE, PROSE, PROSE]);
    expect(upstream.calls.filter(isProbe)).toHaveLength(2);
  });
});

describe.each([CHAT, CHAT_STREAM])("stream $stream", (way) => {
  it.each<[string, Script]>([
    ["a missing count", () => ({ text: PROSE, inputTokens: undefined })],
    ["a count of zero", () => ({ text: PROSE, inputTokens: 0 })],
    ["a constant count", () => ({ text: PROSE, inputTokens: 100 })],
    ["a refused probe", (call) => (isProbe(call) ? raw(400, "{}") : PROSE)],
    [
      "a count without schemas, from a model that calls the probe's tool",
      (call) => ({ ...dropped(call), calls: isProbe(call) ? call.request.tools : [] }),
    ],
  ])("takes %s as no proof", async (_, script) => {
    const upstream = await model(script);
    const guard = await gateway(upstream);
    expect((await ask(guard, way, offer)).reply).toMatchObject({ text: PROSE, finish: "stop" });
    const probes = upstream.calls.filter(isProbe).length;
    expect(probes).toBeGreaterThan(0);
    await ask(guard, way, offer);
    expect(upstream.calls.filter(isProbe)).toHaveLength(probes);
  });

  it.each([
    ["it is turned off", { toolsProbe: false }, offer],
    ["the rule is off", { rules: { "tools-dropped": "off" } }, offer],
    ["only observing", { mode: "observe" }, offer],
    ["no tools are offered", {}, {}],
    ["calls are forbidden", {}, { ...offer, toolChoice: "none" }],
  ] as const)("sends no probe when %s", async (_, settings, request) => {
    const upstream = await model(dropped);
    const guard = await gateway(upstream, settings);
    expect((await ask(guard, way, request)).reply.text).toBe(PROSE);
    await expect.poll(() => guard.records.length).toBe(1);
    expect(upstream.calls).toHaveLength(1);
  });

  it("warns of a probe that went unanswered, and soon tries again", async () => {
    let isBusy = true;
    const guard = await gateway(await model((call) => (isProbe(call) && isBusy ? raw(429, "{}") : dropped(call))));
    expect((await ask(guard, way, offer)).reply.text).toBe(PROSE);
    await expect.poll(() => guard.records[0]?.attempts[0]?.findings.at(-1)?.message).toContain("failed: status 429");
    isBusy = false;
    skipAhead(1);
    expect((await ask(guard, way, offer)).status).toBe(502);
  });

  it("waits for a probe no longer than for any request", async () => {
    const upstream = await model((call) => (isProbe(call) ? never(call) : PROSE));
    const guard = await gateway(upstream, { timeouts: { silence: 0.5, deadline: 60 } });
    expect((await ask(guard, way, offer)).reply).toMatchObject({ text: PROSE, finish: "stop" });
  });

  it("stops waiting for the probe when the client leaves", async () => {
    const left = new AbortController();
    const upstream = await model((call) => {
      if (!isProbe(call)) return PROSE;
      left.abort();
      return never(call);
    });
    const guard = await gateway(upstream);
    await expect(open(guard, { ...written(way, offer), signal: left.signal })).rejects.toThrow("aborted");
    await expect.poll(() => guard.records).toMatchObject([{ outcome: "cancelled" }]);
  });
});

it("trusts an upstream that lately returned a call, for that model and for a while", async () => {
  const upstream = await model((call) => (upstream.calls.length === 1 ? WEATHER_CALL : dropped(call)));
  const guard = await gateway(upstream);
  await ask(guard, CHAT, offer);
  expect((await ask(guard, CHAT, offer)).status).toBe(200);
  expect(upstream.calls.filter(isProbe)).toEqual([]);
  expect((await ask(guard, CHAT, { ...offer, model: "other" })).status).toBe(502);
  skipAhead(6);
  expect((await ask(guard, CHAT, offer)).status).toBe(502);
});

it("tells apart deployments that only the path names", async () => {
  const guard = await gateway(await model((call) => (call.path.includes("/good/") ? PROSE : dropped(call))));
  const { body } = written(CHAT, offer);
  const statusAt = async (name: string) =>
    (await send(guard, { path: `/openai/deployments/${name}/chat/completions`, body })).status;
  expect([await statusAt("good"), await statusAt("bad")]).toEqual([200, 502]);
});

it("falls back from a server with one slot, which answers probes only after the stream", async () => {
  let slot: Promise<unknown> = Promise.resolve();
  const primary = await model((call) => async (outgoing) => {
    slot = slot.then(async () => {
      const { headers, frames } = rendered(call, dropped(call));
      outgoing.start(200, headers);
      for (const frame of frames) await sleep(10).then(() => outgoing.write(Buffer.from(frame)));
      outgoing.end();
    });
    await slot;
  });
  const guard = await gateway(primary, { fallbacks: [at(await model(() => WEATHER_CALL))] });
  expect((await ask(guard, CHAT_STREAM, offer)).reply).toMatchObject({ text: "", calls: [{ name: "get_weather" }] });
});

it.each([
  ["the probe has found that tools arrive", () => PROSE, {}],
  ["dropped tools are only a warning", dropped, { rules: { "tools-dropped": "warning" } }],
] as const)("starts a stream that is still running when %s", async (_, probed, settings) => {
  const upstream = await model((call) => {
    if (isProbe(call)) return probed(call);
    return async (outgoing) => {
      const { headers, frames } = rendered(call, PROSE);
      outgoing.start(200, headers);
      await outgoing.write(splitAfter(frames, "cannot")[0]);
      await once(call.signal, "abort");
    };
  });
  const response = await open(await gateway(upstream, settings), written(CHAT_STREAM, offer));
  expect(String(await once(response, "data"))).toContain("cannot");
  response.destroy();
});
