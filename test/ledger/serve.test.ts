import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, it, vi } from "vitest";
import { DAY } from "../../src/ledger/tables.ts";
import { failloud, folderWith } from "../support/cli.ts";
import { user } from "../support/conversation.ts";
import { model } from "../support/gateway.ts";
import { serve } from "../support/serve.ts";
import { serveInProcess } from "../support/serve-in-process.ts";
import {
  afterTool,
  ask,
  CHAT,
  CHAT_STREAM,
  open,
  raw,
  readAll,
  rendered,
  splitAfter,
  written,
} from "../support/traffic.ts";
import { allCalls, callOf, databaseAt, ledgerAt, load, store } from "./support.ts";

const fileIn = (cwd: string) => join(cwd, ".failloud/ledger.db");

it("leaves a whole file after kill -9 under load, short of only the latest calls", async () => {
  const cwd = folderWith();
  const gateway = await serve(["--upstream", (await model(() => "Mild.")).url], { cwd });
  const traffic = load(gateway);
  await traffic.answersMore(100);
  // Calls are written in batches, and the first may come after any number of answers.
  const live = await ledgerAt(fileIn(cwd));
  await vi.waitUntil(async () => (await allCalls(live)).length > 0, { timeout: 20_000 });
  const early = (await allCalls(live)).map(({ run }) => run);
  await traffic.answersMore(100);
  gateway.child.kill("SIGKILL");
  await Promise.all([gateway.done, traffic.done]);

  const { db } = await databaseAt(fileIn(cwd));
  expect((await sql`select * from pragma_integrity_check`.execute(db)).rows).toEqual([{ integrity_check: "ok" }]);
  const ledger = await ledgerAt(fileIn(cwd));
  const stored = (await allCalls(ledger, { model: "small" })).map(({ run }) => run);
  expect(early).not.toEqual([]);
  expect(stored).toEqual(expect.arrayContaining(early));
  const counted = (await ledger.overTime({ since: 0, bucketMs: DAY })).reduce((sum, { calls }) => sum + calls, 0);
  expect([counted, (await allCalls(ledger)).length]).toEqual([stored.length, stored.length]);
});

it("drains a stream on SIGTERM under load, and loses nothing", async () => {
  const cwd = folderWith();
  const upstream = await model((call) => {
    if (call.request.model !== "slow") return "Mild.";
    return async (outgoing) => {
      const { headers, frames } = rendered(call, "Mild and dry.");
      const [first, rest] = splitAfter(frames, "Mild");
      outgoing.start(200, headers);
      await outgoing.write(first);
      await traffic.done;
      outgoing.end(rest);
    };
  });
  const gateway = await serve(["--upstream", upstream.url], { cwd });
  const traffic = load(gateway);
  const stream = await open(gateway, written(CHAT_STREAM, { model: "slow" }));
  await traffic.answersMore(100);
  gateway.child.kill("SIGTERM");
  expect((await readAll(stream)).text).toContain("[DONE]");
  expect((await gateway.done).status).toBe(0);

  const ledger = await ledgerAt(fileIn(cwd));
  const stored = (await allCalls(ledger, { model: "small", outcome: "answered" })).map(({ run }) => run);
  expect(stored.sort()).toEqual(traffic.answered.map(({ run }) => run).sort());
  expect(await allCalls(ledger, { model: "slow" })).toMatchObject([{ outcome: "answered", stream: true }]);
});

it.each([false, true])("stores no key, and a private sentence only with bodies: %s", async (bodies) => {
  const [callers, fallbacks, pasted, password] = [
    "cAller-7Qx2Lm9",
    "fAllback-3Vb8Zr1",
    `sk-${"P4sted".repeat(6)}`,
    "pAss-5Kd0Wn",
  ];
  const sentence = "Ingrid owes the clinic money";
  const primary = await model(() => raw(500, JSON.stringify({ error: `Wrong key ${callers}. ${sentence}` })));
  const backup = await model(() => `${sentence}: 4,512 kroner. The keys are ${callers} and ${fallbacks}. <think>`);
  const quoting =
    'export default { id: "quoting", on: "reply", check: ({ reply }) => [{ severity: "error", message: reply.text }] };';
  const throwing = 'export default { id: "throwing", on: "reply", check({ reply }) { throw new Error(reply.text); } };';
  const config = `
    upstream: ${primary.url.replace("//", `//me:${password}@`)}
    fallbacks: { url: "${backup.url}", key: ${fallbacks}, model: spare }
    customRules: [quoting.mjs, throwing.mjs]
    toolsProbe: false
    ledger: { bodies: ${bodies} }`;
  const cwd = folderWith({ "failloud.yaml": config, "quoting.mjs": quoting, "throwing.mjs": throwing });
  const gateway = await serveInProcess(cwd);
  const request = afterTool(`Error: 401 Unauthorized for ${callers}. ${sentence}.`);
  request.turns[0] = user(`${sentence}. Use ${pasted} or ${password}.`);
  const headers = { authorization: `Bearer ${callers}`, "user-agent": "curl/8.5.0" };
  for (const way of [CHAT, CHAT_STREAM]) await ask(gateway, way, request, headers);
  await gateway.stop();

  const folder = join(cwd, ".failloud");
  const bytes = readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), "latin1"))
    .join();
  expect([callers, fallbacks, pasted, password].filter((key) => bytes.includes(key.slice(0, 9)))).toEqual([]);
  expect(["Ingrid", "4,512"].map((word) => bytes.includes(word))).toEqual([bodies, bodies]);
  const ledger = await ledgerAt(fileIn(cwd));
  const [, { id }] = await allCalls(ledger, { rule: "tool-failure", tool: "get_weather" });
  const call = await ledger.call(id);
  expect(call).toMatchObject({
    caller: "curl",
    toolsSent: 1,
    stream: false,
    outcome: "failed",
    inputTokens: expect.any(Number),
  });
  expect(call.attempts.slice(0, 3)).toMatchObject([
    ...Array(2).fill({ upstream: primary.url, model: "small", isFallback: false, status: 500 }),
    { upstream: backup.url, model: "spare", isFallback: true, toolCalls: [] },
  ]);
  expect(call.exchange?.request.turns[0].text.length).toBe(bodies ? request.turns[0].text.length : undefined);
});

const AGENT = `
  const body = JSON.stringify({ model: "small", messages: [{ role: "user", content: "Hello" }] });
  await (await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body })).text();`;

it("records a run under its script's name, and applies the retention", async () => {
  const cwd = folderWith({ "agent.mjs": AGENT });
  const ledger = await ledgerAt(fileIn(cwd));
  await store(ledger, [callOf({ time: Date.now() - 31 * DAY })]);
  const upstream = await model(async () => {
    await vi.waitUntil(async () => (await allCalls(ledger)).length === 0, 30_000);
    return "Hello.";
  });
  const { status } = await failloud(["run", "--upstream", upstream.url, "--", "node", "agent.mjs", "private"], { cwd });
  expect(status).toBe(0);
  expect(await allCalls(ledger)).toMatchObject([{ caller: "agent.mjs", run: expect.stringMatching(/^run-/) }]);
});

it("says so when a run cannot be recorded, and does not fail it", async () => {
  const cwd = folderWith({ "agent.mjs": AGENT, ".failloud": "a file in the way" });
  const upstream = await model(() => "Hello.");
  const { status, stderr } = await failloud(["run", "--upstream", upstream.url, "--", "node", "agent.mjs"], { cwd });
  expect([status, stderr]).toEqual([0, expect.stringMatching(/1 call could not be stored in .*EEXIST/)]);
});
