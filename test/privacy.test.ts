import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { loadConfig } from "../src/cli/config/load.ts";
import { allFindings } from "../src/core/record.ts";
import { RULES } from "../src/judge/rules/index.ts";
import { allCalls, ledgerAt } from "./ledger/support.ts";
import { folderWith } from "./support/cli.ts";
import { assistant, round, system, tool, user } from "./support/conversation.ts";
import { gateway, model } from "./support/gateway.ts";
import { receiver, serve } from "./support/serve.ts";
import {
  afterTool,
  CHAT,
  CHAT_STREAM,
  never,
  raw,
  rendered,
  send,
  server,
  WAYS,
  WEATHER,
  written,
} from "./support/traffic.ts";

// They have no well-known form, so no pattern can save them. Any one of these words gives a leak away.
const keyFor = (place: string) => `zq7vxw${place}k3yjqz`;
const SENTENCE = "Wilhelmina Quarrington owes 73914 florins";
const PLANTED = /zq7vxw|k3yjqz|wilhelmina|quarrington|\b73,?914\b|florins/i;
const BOTH = `${SENTENCE}, ${keyFor("upstream")} ${keyFor("bearer")}`;
const DOWN = `Error: connect ECONNREFUSED while reading ${BOTH}`;

const HEADERS = {
  authorization: `Bearer ${keyFor("bearer")}`,
  "x-failloud-token": keyFor("token"),
  "x-api-key": keyFor("header"),
  cookie: `session=${keyFor("cookie")}`,
  "x-note": BOTH,
  "user-agent": `agent/1.0 (${BOTH})`,
};
const QUERY = new URLSearchParams({ key: keyFor("query"), note: SENTENCE });
const PROMPT = { turns: [system(BOTH), user(BOTH)], tools: [tool(WEATHER.name, BOTH, WEATHER.parameters)] };
const calling = (name, args) => ({ calls: [{ name, arguments: args }] });
const failing = (status) => () => raw(status, JSON.stringify({ error: { message: BOTH } }), { "x-note": BOTH });

/** By the model's name: what the upstream does, and what the request holds. */
const TROUBLES = {
  healthy: [() => BOTH],
  empty: [() => ({ reasoning: BOTH })],
  markup: [() => `<tool_call>{"name": "get_weather", "arguments": {"city": "${BOTH}"}}</tool_call>`],
  cut: [() => ({ ...calling(WEATHER.name, { city: BOTH }), finish: "length" })],
  "no-call": [() => ({ text: BOTH, finish: "calls" })],
  forced: [() => BOTH, { toolChoice: "required" }],
  "odd-tool": [() => calling("other", { note: BOTH })],
  "odd-arguments": [() => calling(WEATHER.name, { city: [BOTH], [SENTENCE]: 1 })],
  thinking: [() => `<think>${BOTH}</think> Mild.`],
  masked: [() => `It is 31.5°C in Oslo, and ${BOTH}.`, afterTool(DOWN)],
  ungrounded: [() => `It is 31.5°C, and ${BOTH}. See https://example.com/${keyFor("link")}`, afterTool("It is 4°C.")],
  unbacked: [() => `I have sent the email to Wilhelmina Quarrington.`, { tools: [tool("send_email")] }],
  looping: [() => `${BOTH} `.repeat(60)],
  noticed: [
    () => `The tool failed, but ${BOTH}.`,
    { turns: [user("Oslo?"), ...round(WEATHER.name, {}, "Error: ECONNREFUSED")] },
  ],
  stale: [() => `Today is 3 March 2019, and ${BOTH}.`],
  orphan: [() => BOTH, { turns: [user(BOTH), { role: "tool", call: { id: keyFor("id"), name: "a" }, text: BOTH }] }],
  loop: [
    () => BOTH,
    {
      turns: [
        user(BOTH),
        ...Array(25)
          .fill(round(WEATHER.name, { city: BOTH }, BOTH))
          .flat(),
      ],
    },
  ],
  forgetful: [
    () => ({ text: BOTH, inputTokens: 512 }),
    { turns: [user(`${BOTH} `.repeat(900)), assistant("Yes."), user(BOTH)] },
  ],
  "half-stream": [(call) => raw(200, rendered(call, BOTH).frames.slice(0, -3).join(""))],
  "error-in-200": [failing(200)],
  "page-in-200": [() => raw(200, `<html><title>${BOTH}</title></html>`)],
  "not-json": [() => raw(200, `{"text": ${BOTH}`)],
  "not-gzip": [() => raw(200, BOTH, { "content-encoding": "gzip" })],
  ...Object.fromEntries([400, 401, 404, 429, 500].map((status) => [`status-${status}`, [failing(status)]])),
  reset: [() => (outgoing) => outgoing.abort()],
  silent: [never],
  "rule-throws": [() => BOTH],
};

it("a key and a private sentence reach nothing that serve keeps, shows or sends, whatever fails", async () => {
  const script = (call) => (TROUBLES[call.request.model]?.[0] ?? (() => BOTH))(call);
  const [primary, fallback, alerts, traces] = await Promise.all([model(script), model(script), receiver(), receiver()]);
  const refuser = await server(failing(403)());
  const login = (url, place) => `${url.replace("//", `//me:${keyFor(place)}@`)}/?key=${keyFor(`${place}query`)}`;
  const cwd = folderWith({
    "throws.mjs": `export default { id: "throws", on: "reply",
      check: ({ request, reply }) => request.model === "rule-throws" ? JSON.parse(reply.text) : [] };`,
    "failloud.yaml": JSON.stringify({
      upstream: { url: login(primary.url, "login"), key: keyFor("upstream"), headers: { "x-org": BOTH } },
      fallbacks: [login(fallback.url, "fallback")],
      serve: { token: keyFor("token") },
      timeouts: { silence: 2, deadline: 3 },
      customRules: ["throws.mjs"],
      alerts: {
        every: 1,
        findings: [{ count: 1, percent: 0.1 }],
        upstream: { count: 1 },
        to: [{ webhook: `${alerts.url}/${keyFor("hook")}` }, { slack: `${refuser.url}/${keyFor("slack")}` }],
      },
    }),
  });
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: traces.url, OTEL_EXPORTER_OTLP_HEADERS: `x-key=${keyFor("otlp")}` };
  const served = await serve([], { cwd, env });
  const post = ({ path, body }, headers = {}) =>
    send(served, {
      path: `${path}${path.includes("?") ? "&" : "?"}${QUERY}`,
      body,
      headers: { ...HEADERS, ...headers },
    });

  const sendings = Object.entries(TROUBLES).flatMap(([name, [, request]], index) =>
    [CHAT, CHAT_STREAM, WAYS[2 + (index % 8)]].map((way) => written(way, { ...PROMPT, ...request, model: name })),
  );
  const { path, body } = written(CHAT, PROMPT);
  const responses = [];
  // Few at a time, so that a busy machine does not turn every trouble into a timeout.
  for (let start = 0; start < sendings.length; start += 6) {
    responses.push(...(await Promise.all(sendings.slice(start, start + 6).map((sending) => post(sending)))));
  }
  responses.push(
    await post({ path, body: `{"messages": ${BOTH}` }),
    await post({ path, body: `{"${BOTH}":${"[".repeat(300)}` }),
    await post({ path, body: BOTH }, { "content-encoding": "gzip" }),
    await post({ path: `/v1/${keyFor("path")}/completions`, body }),
    await post({ path, body }, { "x-failloud-token": keyFor("wrong") }),
    await post({ path, body }, { upgrade: "websocket" }),
    await post(written(CHAT, { ...PROMPT, model: keyFor("bearer") })),
  );
  const arrived = primary.calls.map((call) => JSON.stringify(call.headers) + call.raw).join();
  for (const planted of [SENTENCE, keyFor("upstream"), keyFor("cookie")]) expect(arrived).toContain(planted);

  await expect
    .poll(() => JSON.stringify(alerts.taken), { timeout: 30_000 })
    .toMatch(/masked-failure.*401|401.*masked-failure/);
  const ledger = await ledgerAt(join(cwd, ".failloud/ledger.db"));
  await expect.poll(async () => (await allCalls(ledger)).length).toBe(sendings.length + 5);
  const calls = await allCalls(ledger);
  const fired = new Set(calls.flatMap(allFindings).map(({ rule }) => rule));
  expect(RULES.map(({ id }) => id).filter((id) => !fired.has(id))).toEqual([]);
  expect(calls.some(({ notices }) => notices)).toBe(true);

  const pages = [];
  for (const page of [
    "/",
    "/status",
    "/metrics",
    "/failloud/calls",
    ...calls.map(({ id }) => `/failloud/calls/${id}`),
  ]) {
    const { status, text } = await send(served, { method: "GET", path: page, headers: HEADERS });
    expect(status).toBe(page === "/status" ? 503 : 200);
    pages.push(text);
  }
  const { stdout, stderr } = await served.stop();
  const folder = join(cwd, ".failloud");
  const seen = {
    log: stdout + stderr,
    ledger: readdirSync(folder).map((name) => readFileSync(join(folder, name), "latin1")),
    alerts: JSON.stringify(alerts.taken),
    traces: JSON.stringify(traces.taken),
    "dashboard and metrics": pages,
    // What follows "It said:" is the upstream's own error, passed on to the caller alone as its status errors are.
    errors: responses.flatMap(({ text }) => text.match(/failloud: .*?(?= It said: |$)/gm) ?? []),
    headers: responses.flatMap(({ headers }) => Object.entries(headers).filter(([name]) => /^x-failloud/.test(name))),
  };
  for (const [place, content] of Object.entries(seen)) {
    const text = String(content);
    expect(text.length, place).toBeGreaterThan(1000);
    expect.soft(text.match(new RegExp(`.{0,100}(?:${PLANTED.source}).{0,30}`, "gi")), place).toBeNull();
  }
}, 120_000);

it("an upstream's error under status 200 is quoted to the caller without what looks like a key", async () => {
  const upstream = await server(raw(200, `{"error":{"message":"Overloaded for sk-${keyFor("provider")}"}}`));
  const { status, text } = await send(await gateway(upstream), written(CHAT));
  expect([status, text]).toEqual([502, expect.stringContaining("It said: Overloaded for ***")]);
  expect(text).not.toMatch(PLANTED);
});

it("nor is the caller shown the upstream's configured key, whatever its form", async () => {
  const key = keyFor("upstream");
  const upstream = await server(raw(200, `{"error":{"message":"No quota on ${key}"}}`));
  const { status, text } = await send(await gateway(upstream, { models: { small: [{ key }] } }), written(CHAT));
  expect(upstream.requests[0].headers.authorization).toBe(`Bearer ${key}`);
  expect([status, text]).toEqual([502, expect.stringContaining("It said: No quota on ***")]);
  expect(text).not.toMatch(PLANTED);
});

it("nor the start of that key, where the quote of an error page is cut", async () => {
  const key = "0a1b2c3d4e5f6g7h8i9j0k1l2m3n4o5p";
  const upstream = await server(raw(200, `${"<html>".padEnd(175)}${key}</html>`));
  const { text } = await send(await gateway(upstream, { models: { small: [{ key }] } }), written(CHAT));
  expect(text).toContain("It said: an HTML page");
  expect(text).not.toContain(key.slice(0, 8));
});

it.each([
  `upstream: ftp://me:${keyFor("login")}@127.0.0.1`,
  `upstream: { url: "http://127.0.0.1:9", key: [${keyFor("list")}], headers: "${BOTH}" }`,
  `upstream:\n  key: "${BOTH}\n  url: x`,
  `upstream:\n  key: "\\U${keyFor("escape")}"`,
  `upstream:\n  key: |${keyFor("block")}\n`,
  `upstream:\n  key: !${keyFor("tag")}! x`,
  `upstream:\n  key: *${keyFor("alias")}`,
])("a mistake in the config is not quoted: %j", async (config) => {
  const message = await loadConfig(join(folderWith({ "failloud.yaml": config }), "failloud.yaml")).catch(String);
  expect(message).toMatch(/^UsageError: .*failloud.yaml:\d/);
  expect(message).not.toMatch(PLANTED);
});
