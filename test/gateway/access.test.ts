import { once } from "node:events";
import { request } from "node:http";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { MAX_BODY_BYTES, MAX_NESTING } from "../../src/core/limits.ts";
import { startGateway } from "../../src/http/server.ts";
import { APIS } from "../../src/wire/dialects.ts";
import { user } from "../support/conversation.ts";
import { at, gateway, model } from "../support/gateway.ts";
import { ask, CHAT, raw, readAll, send, server, written } from "../support/traffic.ts";

const SECRETS = {
  authorization: "Bearer secret-1",
  "x-api-key": "secret-2",
  "api-key": "secret-3",
  "x-goog-api-key": "secret-4",
  cookie: "secret-5",
  "helicone-auth": "secret-6",
};

const login = (fields: string) => ({ authorization: `Basic ${Buffer.from(fields).toString("base64")}` });

describe("who may call", () => {
  it("does not start beyond loopback without a token", async () => {
    await expect(startGateway(async () => {}, { host: "0.0.0.0" })).rejects.toThrow(/FAILLOUD_TOKEN/);
  });

  it.each([
    [{ host: "localhost:1" }, 200],
    [{ host: "[::1]:1", origin: "http://localhost:3000" }, 200],
    [{ host: "site.example" }, 403],
    [{ host: "127.0.0.1.site.example" }, 403],
    [{ origin: "https://site.example" }, 403],
    [{ origin: "null" }, 403],
    [{ "sec-fetch-site": "cross-site" }, 403],
    [{ "sec-fetch-site": "cross-site", origin: "http://localhost:3000" }, 200],
  ])("without a token, %j gets %i", async (headers, status) => {
    const upstream = await model(() => "Mild.");
    expect((await ask(await gateway(upstream), CHAT, {}, headers)).status).toBe(status);
    expect(upstream.calls).toHaveLength(status === 200 ? 1 : 0);
  });

  it.each([
    [{ authorization: "Bearer the-token" }, "", 200],
    [{ "x-api-key": "the-token", host: "gateway.example" }, "", 200],
    [{ "x-goog-api-key": "the-token" }, "", 200],
    [{ "x-failloud-token": "the-token" }, "", 200],
    [{}, "?key=the-token", 200],
    [{ "x-failloud-token": "the-token", ...login(":the-token") }, "", 200],
    [login(":the-token"), "", 401],
    [{}, "", 401],
    [{ authorization: "Bearer the-toke" }, "?key=", 401],
  ])("with a token, %j %s gets %i, and the token goes no further", async (headers, query, status) => {
    const upstream = await server(raw(200, "{}"));
    const guard = await gateway(upstream, {}, { token: "the-token" });
    expect((await send(guard, { method: "GET", path: `/v1/models${query}`, headers })).status).toBe(status);
    expect(upstream.requests).toHaveLength(status === 200 ? 1 : 0);
    expect(JSON.stringify(upstream.requests)).not.toMatch(/the-token|Basic/);
  });

  it("is no forward proxy, and relays no WebSocket", async () => {
    const [upstream, other] = await Promise.all([server(), server()]);
    const guard = await gateway(upstream);
    expect((await send(guard, { method: "GET", path: `${other.url}/v1/models` })).status).toBe(400);
    const headers = { connection: "Upgrade", upgrade: "WebSocket" };
    expect((await send(guard, { method: "GET", path: "/v1/responses", headers })).status).toBe(426);
    expect([upstream.requests, other.requests]).toEqual([[], []]);
  });
});

describe("our own routes", () => {
  const own = async (_incoming, outgoing) => raw(200, "ours")(outgoing);
  const TOKEN = "the:tökén";
  const PATHS = ["/", "/?range=week", "/failloud/calls/1", "/failloud/../v1/models", "/status", "/metrics"];

  it.each(PATHS)("%s asks a browser for the token, and is never relayed", async (path) => {
    const upstream = await server();
    const guard = await gateway(upstream, {}, { token: TOKEN, own });
    const get = (headers = {}) => send(guard, { method: "GET", path, headers });
    for (const stranger of [{}, login(":wrong"), login(""), { authorization: "Basic !" }]) {
      expect(await get(stranger)).toMatchObject({
        status: 401,
        headers: { "www-authenticate": expect.stringMatching(/^Basic /) },
      });
    }
    for (const fields of [`:${TOKEN}`, `me:${TOKEN}`]) expect((await get(login(fields))).text).toBe("ours");
    expect(upstream.requests).toEqual([]);
  });

  it.each([login("the-token:"), { authorization: "Bearer the-token" }])("open to %j", async (headers) => {
    const guard = await gateway(await server(), {}, { token: "the-token", own });
    expect((await send(guard, { method: "GET", path: "/status", headers })).text).toBe("ours");
  });

  it("leave only /healthz open, and only where it is ours", async () => {
    const upstream = await server();
    const guard = await gateway(upstream, {}, { token: TOKEN, own });
    expect((await send(guard, { method: "GET", path: "/healthz" })).text).toBe("ours");
    expect((await send(guard, { method: "HEAD", path: "/healthz" })).status).toBe(200);
    const refused = await Promise.all([
      send(guard, { method: "POST", path: "/healthz" }),
      send(guard, { method: "GET", path: "/healthz/../v1/models" }),
      send(await gateway(upstream, {}, { token: TOKEN }), { method: "GET", path: "/healthz" }),
    ]);
    for (const { status, headers } of refused) expect([status, headers["www-authenticate"]]).toEqual([401, undefined]);
    expect(upstream.requests).toEqual([]);
  });

  it.each([
    [{}, 200],
    [{ "sec-fetch-site": "cross-site" }, 200],
    [{ host: "site.example" }, 403],
    [{ origin: "https://site.example" }, 403],
  ])("without a token, %j gets %i", async (headers, status) => {
    const guard = await gateway(await server(), {}, { own });
    expect((await send(guard, { method: "GET", path: "/", headers })).status).toBe(status);
  });

  it("leave other methods and paths to the upstream", async () => {
    const upstream = await server();
    const guard = await gateway(upstream, {}, { own });
    await send(guard, { method: "HEAD", path: "/" });
    await send(guard, { method: "POST", path: "/status" });
    await send(guard, { method: "GET", path: "/statuses" });
    expect(upstream.requests).toHaveLength(3);
  });
});

describe.each(APIS)("keys in %s", (api) => {
  const { path, body } = written({ api, stream: false });
  const sending = {
    path: `${path}?key=secret-7&sig=secret-8`,
    body,
    headers: { ...SECRETS, "anthropic-version": "1" },
  };
  const seenBy = ({ calls: [call] }: Awaited<ReturnType<typeof model>>) => JSON.stringify([call?.path, call?.headers]);

  it("reach the primary, and another origin only when that is configured", async () => {
    const [primary, stranger, keyed, friend] = await Promise.all([1, 2, 3, 4].map(() => model(() => "")));
    const fallbacks = [at(stranger), { ...at(keyed), key: "its-own" }, { ...at(friend), forwardKey: true }];
    await send(await gateway(primary, { fallbacks }), sending);
    expect([primary, friend].map((each) => seenBy(each).match(/secret-\d/g)?.length)).toEqual([8, 8]);
    for (const each of [stranger, keyed]) {
      expect(each.calls[0]?.headers["anthropic-version"]).toBe("1");
      expect(seenBy(each)).not.toContain("secret");
    }
    const own = { gemini: { "x-goog-api-key": "its-own" }, "anthropic-messages": { "x-api-key": "its-own" } }[api];
    expect(keyed.calls[0]?.headers).toMatchObject(own ?? { authorization: "Bearer its-own" });
  });

  it("do not follow an alias that starts on another origin", async () => {
    const [primary, stranger] = await Promise.all([model(() => "Mild."), model(() => "")]);
    await send(await gateway(primary, { models: { small: [at(stranger), { model: "big" }] } }), sending);
    expect(stranger.calls).toHaveLength(1);
    expect(seenBy(stranger)).not.toContain("secret");
    expect(seenBy(primary)).toContain("secret-1");
  });
});

it("follows no redirect", async () => {
  const other = await server();
  const guard = await gateway(await server(raw(307, "", { location: `${other.url}/v1/chat/completions` })));
  expect((await ask(guard, CHAT, {}, SECRETS)).status).toBe(307);
  expect(other.requests).toEqual([]);
});

it("sends a URL's credentials as a login, and never shows them", async () => {
  const upstream = await model(() => "Mild.");
  const guard = await gateway({ url: `${upstream.url.replace("//", "//me:100%sure%21@")}?sig=sure` });
  const { headers } = await ask(guard, CHAT);
  expect(upstream.calls[0]?.headers.authorization).toBe(`Basic ${btoa("me:100%sure!")}`);
  expect(upstream.calls[0]?.path).toBe("/v1/chat/completions?sig=sure");
  expect(JSON.stringify([headers, guard.records])).not.toContain("sure");
});

it.each([
  ["", "/v1/chat/completions", "/v1/chat/completions"],
  ["/", "/chat/completions", "/v1/chat/completions"],
  ["/v1", "/v1/chat/completions", "/v1/chat/completions"],
  ["/v1/", "/chat/completions", "/v1/chat/completions"],
  ["/v1", "/messages", "/v1/messages"],
  ["/v1", "/api/chat", "/api/chat"],
  ["/api", "/api/chat", "/api/chat"],
  ["/api", "/v1/responses", "/api/v1/responses"],
  ["/v1", "/v1beta/models/m:generateContent", "/v1beta/models/m:generateContent"],
  ["/v1beta", "/v1beta/models/m:generateContent", "/v1beta/models/m:generateContent"],
  ["/openai/v1", "/v1/chat/completions", "/openai/v1/chat/completions"],
  ["/v1beta/openai/", "/v1/chat/completions", "/v1beta/openai/chat/completions"],
  ["/api/paas/v4", "/v1/chat/completions", "/api/paas/v4/chat/completions"],
  ["/anthropic", "/v1/messages?beta=true", "/anthropic/v1/messages?beta=true"],
])("joins the base %j and %s, for a primary and a fallback alike", async (base, path, joined) => {
  const [primary, fallback] = await Promise.all([server(raw(500, "")), server(raw(500, ""))]);
  const guard = await gateway({ url: primary.url + base }, { fallbacks: [at({ url: fallback.url + base })] });
  await send(guard, { path, body: '{"messages":[],"contents":[],"input":"Hi"}' });
  expect([primary, fallback].map(({ requests }) => requests[0]?.path)).toEqual([joined, joined]);
});

describe("limits", () => {
  const { path, body } = written(CHAT);

  it("takes a request of tens of megabytes", async () => {
    const upstream = await model(() => "Mild.");
    const large = body.replace("{", `{"image":"${"A".repeat(40 * 2 ** 20)}",`);
    expect((await send(await gateway(upstream), { path, body: large })).status).toBe(200);
    expect(upstream.calls[0]?.raw.length).toBe(large.length);
  });

  it("refuses a larger one before its body is sent", async () => {
    const guard = await gateway(await server());
    const sending = request(guard.url + path, { method: "POST", headers: { "content-length": MAX_BODY_BYTES + 1 } });
    sending.flushHeaders();
    const [response] = await once(sending, "response");
    expect(await readAll(response)).toMatchObject({ status: 413, text: expect.stringContaining("128 MB") });
    sending.destroy();
  });

  it("refuses one that is too large once decompressed", async () => {
    const upstream = await server();
    const bomb = Buffer.concat(Array(129).fill(gzipSync(Buffer.alloc(2 ** 20))));
    const response = await send(await gateway(upstream), { path, body: bomb, headers: { "content-encoding": "gzip" } });
    expect([response.status, upstream.requests]).toEqual([413, []]);
  });

  it.each([
    [MAX_NESTING - 1, 200],
    [MAX_NESTING, 400],
    [1_000_000, 400],
  ])("answers %i more levels of nesting with %i", async (depth, status) => {
    const nested = body.replace("{", `{"extra":${"[".repeat(depth)}${"]".repeat(depth)},`);
    expect((await send(await gateway(await model(() => "Mild.")), { path, body: nested })).status).toBe(status);
  });

  it("does not count brackets in text", async () => {
    const guard = await gateway(await model(() => "Mild."));
    expect((await ask(guard, CHAT, { turns: [user("[".repeat(1000))] })).status).toBe(200);
  });
});
