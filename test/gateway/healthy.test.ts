import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import zlib from "node:zlib";
import { describe, expect, it, vi } from "vitest";
import { MODES } from "../../src/guard/settings.ts";
import { joinFrames } from "../../src/wire/frames.ts";
import { at, gateway, model } from "../support/gateway.ts";
import {
  ask,
  CHAT,
  CHAT_STREAM,
  isBinary,
  open,
  raw,
  rendered,
  send,
  server,
  splitAfter,
  WAYS,
  WEATHER,
  WEATHER_CALL,
  written,
} from "../support/traffic.ts";

/** What parsing and writing again would change. */
const ODD = '"unknown" :  [9007199254740993, 1.10, 1e400, "\\u00e9\\/ é 🌦"],';
const withOddField = (json: string) => json.replace("{", `{${ODD}`);

describe.each(WAYS)("$api, stream $stream", (way) => {
  it.each(MODES)("passes text and calls byte for byte in %s mode", async (mode) => {
    let sent: Buffer;
    const upstream = await model((call) => {
      const { headers, frames } = rendered(call, call.request.tools?.length ? WEATHER_CALL : "Mild, på kaia 🌦.");
      sent = joinFrames(isBinary(way) ? frames : frames.map(withOddField));
      return raw(200, sent, { ...headers, "x-request-id": "r1", "set-cookie": ["a=1", "b=2"] });
    });
    const guard = await gateway(upstream, { mode });
    for (const tools of [[], [WEATHER]]) {
      const { path, body } = written(way, { tools });
      const odd = ` ${withOddField(body)}\n`;
      const response = await send(guard, { path, body: odd, headers: { authorization: "Bearer k", "x-own": "1" } });
      expect(response).toMatchObject({ status: 200, bytes: sent, isDropped: false });
      expect(response.headers).toMatchObject({ "x-request-id": "r1", "set-cookie": ["a=1", "b=2"] });
      expect(response.headers["x-failloud-findings"]).toBeUndefined();
      expect(response.headers["x-failloud-upstream"]).toBe(mode === "observe" ? undefined : upstream.url);
      expect(upstream.calls.at(-1)).toMatchObject({ path, headers: { authorization: "Bearer k", "x-own": "1" } });
      expect(upstream.calls.at(-1)?.raw.toString()).toBe(odd);
    }
    expect(upstream.calls).toHaveLength(2);
    await expect.poll(() => guard.records.map((record) => record.outcome)).toEqual(["answered", "answered"]);
  });

  it.each([
    ["gzip", zlib.gzipSync],
    ["deflate", zlib.deflateSync],
    ["br", zlib.brotliCompressSync],
  ])("judges a reply compressed with %s", async (coding, compress) => {
    let plain: Buffer;
    const answers = ["Mild.", "", ""];
    const upstream = await model((call) => {
      const { headers, frames } = rendered(call, answers.shift() ?? "");
      plain = joinFrames(frames);
      return raw(200, compress(plain), { ...headers, "content-encoding": coding });
    });
    const guard = await gateway(upstream);
    const healthy = await ask(guard, way, {}, { "accept-encoding": coding });
    expect(upstream.calls[0]?.headers["accept-encoding"]).toBe(coding);
    expect(healthy.bytes).toEqual(way.stream ? Buffer.from(plain) : compress(plain));
    expect(healthy.headers["content-encoding"]).toBe(way.stream ? undefined : coding);

    expect((await ask(guard, way)).reply.error).toContain("empty-reply");

    const observer = await gateway(upstream, { mode: "observe" });
    expect((await ask(observer, way)).bytes).toEqual(compress(plain));
    await expect.poll(() => observer.records[0]?.reason).toContain("empty-reply");
  });
});

it("asks for no compression that it cannot read", async () => {
  const upstream = await model(() => "Mild.");
  await ask(await gateway(upstream), CHAT, {}, { "accept-encoding": "lzma, gzip;q=0.5" });
  expect(upstream.calls[0]?.headers["accept-encoding"]).toBe("gzip;q=0.5");
});

it("relays a reply in an unknown compression as unjudged", async () => {
  const guard = await gateway(await model(() => raw(200, "abc", { "content-encoding": "lzma" })));
  expect(await ask(guard, CHAT)).toMatchObject({ status: 200, text: "abc" });
  await expect.poll(() => guard.records[0]?.outcome).toBe("unjudged");
});

it.each([CHAT, CHAT_STREAM])("falls back from corrupt compression (stream $stream)", async (way) => {
  const upstream = await model(() => raw(200, "not gzip", { "content-encoding": "gzip" }));
  const guard = await gateway(upstream, { fallbacks: [at(await model(() => "Mild."))] });
  expect((await ask(guard, way)).reply.text).toBe("Mild.");
});

it("keeps a compressed stream flowing, and cancels it when it is rejected", async () => {
  const upstream = await model((call) => async (outgoing) => {
    const { headers, frames } = rendered(call, "Mild and dry.");
    const gzip = zlib.createGzip({ flush: zlib.constants.Z_SYNC_FLUSH });
    outgoing.start(200, { ...headers, "content-encoding": "gzip" });
    gzip.on("data", outgoing.write);
    gzip.write(upstream.calls.length === 1 ? splitAfter(frames, "Mild")[0] : 'data: {"error":"Overloaded"}\n\n');
    await once(call.signal, "abort");
  });
  const guard = await gateway(upstream);
  const response = await open(guard, written(CHAT_STREAM));
  expect(String(await once(response, "data"))).toContain("Mild");
  response.destroy();

  expect((await ask(guard, CHAT_STREAM)).status).toBe(502);
  await vi.waitUntil(() => upstream.calls.every((call) => call.signal.aborted), 10_000);
});

it("passes a compressed request as it came", async () => {
  const upstream = await model(() => "Mild.");
  const guard = await gateway(upstream);
  const { path, body } = written(CHAT);
  await send(guard, { path, body: zlib.gzipSync(body), headers: { "content-encoding": "gzip" } });
  expect(upstream.calls[0]?.raw).toEqual(zlib.gzipSync(body));
  expect(guard.records[0]?.outcome).toBe("answered");
});

it("keeps its connection to the upstream between calls", async () => {
  const upstream = await model(() => "Mild.");
  const guard = await gateway(upstream);
  const connected = vi.fn();
  subscribe("undici:client:connected", connected);
  for (let round = 0; round < 10; round++) for (const way of [CHAT, CHAT_STREAM]) await ask(guard, way);
  unsubscribe("undici:client:connected", connected);
  expect(connected.mock.calls.length).toBeGreaterThan(0);
  expect(connected.mock.calls.length).toBeLessThan(5);
});

describe("what is not a readable model call", () => {
  it.each([
    ["GET", "/v1/models?after=a%20b", undefined],
    ["POST", "/v1/embeddings", '{"input":"a"}'],
    ["POST", "/v1/files", "\u0000binary"],
    ["DELETE", "/v1/responses/resp_1", undefined],
    ["GET", "/api/tags", undefined],
  ])("relays %s %s and records nothing", async (method, path, body) => {
    const upstream = await server(raw(201, "as it came", { "x-own": "1" }));
    const guard = await gateway(upstream);
    const response = await send(guard, { method, path, body });
    expect(response).toMatchObject({ status: 201, text: "as it came", headers: { "x-own": "1" } });
    expect(upstream.requests).toMatchObject([{ method, path, body: Buffer.from(body ?? "") }]);
    expect(guard.records).toEqual([]);
  });

  it.each([
    ["/v1/chat/completions", "not JSON"],
    ["/v1/chat/completions", ""],
    ["/v1/chat/completions", "[]"],
    ["/v1/messages", '{"messages":7}'],
    ["/v1/completions", '{"prompt":"Hi"}'],
    ["/api/generate", '{"prompt":"Hi"}'],
  ])("relays %s with %j and counts it as unjudged", async (path, body) => {
    const upstream = await server(raw(200, "as it came"));
    const guard = await gateway(upstream);
    expect(await send(guard, { path, body })).toMatchObject({ status: 200, text: "as it came" });
    expect(upstream.requests[0]?.body.toString()).toBe(body);
    await expect.poll(() => guard.records).toMatchObject([{ outcome: "unjudged" }]);
  });

  it("drops the client's connection when the upstream's drops", async () => {
    const upstream = await server((outgoing) => {
      outgoing.start(200, {});
      void outgoing.write(Buffer.from("half"));
      outgoing.abort();
    });
    const guard = await gateway(upstream);
    await expect(open(guard, { method: "GET", path: "/v1/files/1/content" }).then(buffer)).rejects.toThrow();
  });
});
