import { gzipSync } from "node:zlib";
import OpenAI from "openai";
import { describe, expect, it } from "vitest";
import { decode } from "../../src/http/compression.ts";
import { failloud, folderWith } from "../support/cli.ts";
import { at, gateway, model } from "../support/gateway.ts";
import { serveInProcess } from "../support/serve-in-process.ts";
import { ask, CHAT, CHAT_STREAM, raw, send, server, written } from "../support/traffic.ts";

const KEY = "op3rator/Zq81Lm04Xw77Rt52Hb";
const TOKEN = "the-gateways-token";
const headers = { authorization: `Bearer ${TOKEN}` };
const QUOTE = JSON.stringify({
  error: { message: `Incorrect API key: ${KEY}.`, code: "invalid_api_key", token: null },
});
const BLANKED = QUOTE.replace(KEY, "*".repeat(KEY.length));

const lending = (upstream: { url: string }, more = {}, settings = {}) =>
  gateway(upstream, { models: { small: [{ key: KEY, ...more }] }, ...settings }, { token: TOKEN });

const serving = (upstream: { url: string }) =>
  serveInProcess(folderWith({ "failloud.yaml": `upstream: { url: "${upstream.url}", key: "${KEY}" }` }));

describe.each(["enforce", "observe"])("in %s, the operator's key is blanked", (mode) => {
  const requests = [written(CHAT), written(CHAT_STREAM), { path: "/v1/embeddings", body: '{"model":"small"}' }];

  it.each(requests)("in the error and the headers that $path gets", async (request) => {
    for (const zipped of [false, true]) {
      const own = { "www-authenticate": `Bearer error="${KEY}"`, ...(zipped && { "content-encoding": "gzip" }) };
      const upstream = await server(raw(401, zipped ? gzipSync(QUOTE) : QUOTE, own));
      const response = await send(await lending(upstream, {}, { mode }), { ...request, headers });
      expect(upstream.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
      expect([response.status, String(await decode(response.headers, response.bytes))]).toEqual([401, BLANKED]);
      expect(response.headers["www-authenticate"]).toMatch(/^Bearer error="\*+"$/);
    }
  });

  it("in a compressed success, and one that lacks it passes byte for byte", async () => {
    const answerTo = async (body: Buffer) => {
      const upstream = await server(raw(200, body, { "content-encoding": "gzip", "content-length": `${body.length}` }));
      return send(await lending(upstream, {}, { mode }), { ...requests[2], headers });
    };
    const clean = gzipSync('{"data":[]}');
    expect((await answerTo(clean)).bytes).toEqual(clean);
    expect(String((await answerTo(gzipSync(QUOTE))).bytes)).toBe(BLANKED);
  });

  it("in an error that a stream brings in two parts, under status 200", async () => {
    const upstream = await server(async (outgoing) => {
      const frames = `data: {"choices":[{"delta":{"content":"It is warm. "}}]}\n\ndata: ${QUOTE}\n\n`;
      const cut = frames.indexOf(KEY) + 9;
      outgoing.start(200, { "content-type": "text/event-stream" });
      await outgoing.write(Buffer.from(frames.slice(0, cut)));
      setTimeout(() => outgoing.end(Buffer.from(frames.slice(cut))), 20);
    });
    const { text } = await ask(await lending(upstream, {}, { mode }), CHAT_STREAM, {}, headers);
    expect(text).toContain("Incorrect API key: ***");
    expect(text).not.toContain(KEY.slice(9));
  });
});

it("blanks a key that is escaped, and a login that is quoted as it was sent", async () => {
  const escaping = await server(raw(401, QUOTE.replace("/", "\\/")));
  expect((await ask(await lending(escaping), CHAT, {}, headers)).text).not.toMatch(/op3rator|Lm04Xw77/);
  const login = btoa("me:pass-w0rd");
  const quoting = await server(raw(401, `Not ${login}`));
  const guard = await gateway({ url: quoting.url.replace("//", "//me:pass-w0rd@") });
  expect((await ask(guard, CHAT)).text).toBe(`Not ${"*".repeat(login.length)}`);
});

it.each(["sk-1234", "correct-horse-battery"])("blanks the weak key %s under status 200", async (key) => {
  const guard = await lending(await server(raw(200, `{"error":"Not ${key}"}`)), { key }, { mode: "observe" });
  expect((await ask(guard, CHAT, {}, headers)).text).toBe(`{"error":"Not ${"*".repeat(key.length)}"}`);
});

it("leaves alone the caller's own key, and an answer that names a stand-in for one", async () => {
  const guard = await gateway(await server(raw(401, QUOTE)));
  expect((await ask(guard, CHAT, {}, { authorization: `Bearer ${KEY}` })).text).toBe(QUOTE);
  const local = await lending(await model(() => "Set the key to lm-studio."), { key: "lm-studio" });
  expect((await ask(local, CHAT, {}, headers)).reply.text).toBe("Set the key to lm-studio.");
});

describe("the operator's key", () => {
  const viaUrl = (upstream: { url: string }) => gateway({ url: `${upstream.url}?key=${KEY}` }, {}, { token: TOKEN });

  it("does not list or delete files, or start fine-tuning", async () => {
    const upstream = await server();
    const guard = await serving(upstream);
    const client = new OpenAI({ baseURL: `${guard.url}/v1`, apiKey: "any" });
    const refused = { status: 403, code: "not-inference" };
    await expect(client.files.list()).rejects.toMatchObject(refused);
    await expect(client.files.delete("file-1")).rejects.toMatchObject(refused);
    await expect(client.fineTuning.jobs.create({ model: "m", training_file: "f" })).rejects.toMatchObject(refused);
    await client.embeddings.create({ model: "e", input: "a", encoding_format: "float" });
    expect(upstream.requests).toMatchObject([{ path: "/v1/embeddings", headers: { authorization: `Bearer ${KEY}` } }]);

    await expect
      .poll(() => guard.logged("call").map(({ outcome, endpoint }) => `${outcome} ${endpoint}`))
      .toEqual([
        "failed GET /v1/files",
        "failed DELETE /v1/files/file-1",
        "failed POST /v1/fine_tuning/jobs",
        "unjudged POST /v1/embeddings",
      ]);
    const metrics = await guard.get("/metrics");
    expect(metrics).toContain('failloud_refusals_total{code="not-inference"} 3');
    expect(metrics).toContain("failloud_unjudged_requests_total 0");
  });

  it.each([
    "GET /v1/chat/completions",
    "GET /v1/models/../files",
    "GET /v1/models/..%2Ffiles",
    "GET /v1/files?/v1/models",
    "GET /v1/threads",
    "DELETE /v1/models/mine",
    "DELETE /v1/responses/resp_1",
    "POST /v1/fine_tuning/jobs;/embeddings",
    "POST /v1/messages/batches",
    "POST /v1/realtime/client_secrets",
    "POST /api/pull",
  ])("does not go with %s, wherever the config holds it", async (line) => {
    const [method, path] = line.split(" ");
    const upstream = await server();
    const alias = { ...at(upstream), headers: { "x-api-key": KEY } };
    for (const guard of [await viaUrl(upstream), await gateway(undefined, { models: { small: [alias] } })]) {
      expect((await send(guard, { method, path, headers })).status).toBe(403);
      await expect.poll(() => guard.records).toMatchObject([{ outcome: "failed", refusal: "not-inference" }]);
    }
    expect(upstream.requests).toEqual([]);
  });

  it.each([
    "GET /v1/models",
    "GET /v1/models/maker/small",
    "GET /api/tags",
    "GET /v1/responses/resp_1",
    "GET /v1/threads/thread_1/runs/run_1",
    "POST /v1/responses/resp_1/cancel",
    "POST /v1/responses/compact",
    "POST /v1/conversations",
    "POST /v1/messages/count_tokens",
    "POST /v1/audio/transcriptions",
    "POST /v1beta/models/m:batchEmbedContents",
    "POST /model/amazon.titan-embed-text-v2/invoke",
  ])("goes with %s, which is recorded", async (line) => {
    const [method, path] = line.split(" ");
    const upstream = await server();
    const guard = await viaUrl(upstream);
    expect((await send(guard, { method, path, headers })).status).toBe(200);
    expect(upstream.requests).toMatchObject([{ method, path: `${path}?key=${encodeURIComponent(KEY)}` }]);
    await expect.poll(() => guard.records).toMatchObject([{ endpoint: line, attempts: [{ status: 200 }] }]);
  });

  it("serves all of the user's own agent under run", async () => {
    const upstream = await model(() => "It is warm.");
    const { path, body } = written(CHAT);
    const cwd = folderWith({
      "failloud.yaml": `upstream: { url: "${upstream.url}", key: "${KEY}" }`,
      "agent.mjs": `const base = process.env.OPENAI_BASE_URL;
        console.log((await fetch(base + "/files")).status);
        await (await fetch(new URL("${path}", base), { method: "POST", body: '${body}' })).text();`,
    });
    const { status, stdout } = await failloud(["run", "--", process.execPath, "agent.mjs"], { cwd });
    expect([status, stdout.trim()]).toEqual([0, "404"]);
  });
});
