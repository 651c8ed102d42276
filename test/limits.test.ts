import { once } from "node:events";
import { request } from "node:http";
import { pipeline } from "node:stream/promises";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { MAX_BODY_BYTES } from "../src/core/limits.ts";
import { CACHED_CHARACTERS } from "../src/judge/steps/result-cache.ts";
import { failloud, folderWith, ROOT, startFailloud, startProgram, TSX } from "./support/cli.ts";
import { model } from "./support/gateway.ts";
import { serve } from "./support/serve.ts";
import { ask, CHAT, CHAT_STREAM, raw, readAll, send, server, written } from "./support/traffic.ts";

// No input here ends, or it unpacks to gigabytes. So a refusal shows that reading stopped, with no need of a clock.
const env = { NODE_OPTIONS: "--max-old-space-size=96" };
const MEGABYTE = Buffer.alloc(2 ** 20, "x");
const GZIP = { "content-encoding": "gzip" };

const bombOf = (megabyte: Buffer) => Buffer.concat(Array(4000).fill(gzipSync(megabyte)));

function* endless(start: string, piece = MEGABYTE) {
  yield Buffer.from(start);
  for (;;) yield piece;
}

function pouring(source: Iterable<Buffer>, signal: AbortSignal, status = 200) {
  return async (outgoing) => {
    outgoing.start(status, {});
    for (const piece of source) {
      if (signal.aborted) return;
      await outgoing.write(piece);
      await new Promise(setImmediate);
    }
  };
}

it("serve refuses requests and replies past its limits, and goes on", async () => {
  const deep = `${'{"a":'.repeat(100_000)}1${"}".repeat(100_000)}`;
  const replies = {
    endless: ({ signal }) => pouring(endless('data: {"a":"'), signal),
    "endless error": ({ signal }) => pouring(endless(""), signal, 500),
    packed: () => raw(200, bombOf(MEGABYTE), GZIP),
    pings: () => raw(200, bombOf(Buffer.alloc(2 ** 20, `:${" ".repeat(125)}\n\n`)), GZIP),
    deep: () => raw(200, `{"error":${deep}}`),
    small: () => "Mild.",
  };
  const upstream = await model((call) => replies[call.request.model](call));
  const gateway = await serve(["--upstream", upstream.url], { env });
  const { path } = written(CHAT);
  const refused = (status, words) => ({ status, text: expect.stringContaining(words) });

  const chunked = request(gateway.url + path, { method: "POST" });
  pipeline(endless('{"a":"'), chunked).catch(() => {});
  expect(await readAll((await once(chunked, "response"))[0])).toMatchObject(refused(413, "64 MB"));
  chunked.destroy();
  expect(await send(gateway, { path, body: bombOf(MEGABYTE), headers: GZIP })).toMatchObject(refused(413, "64 MB"));
  expect(await send(gateway, { path, body: "[".repeat(1e6) })).toMatchObject(refused(400, "256 levels"));
  const values = gzipSync(`{"messages":[${"{},".repeat(1e7)}{}]}`);
  expect(await send(gateway, { path, body: values, headers: GZIP })).toMatchObject(
    refused(413, "a million JSON values"),
  );
  expect(upstream.calls).toEqual([]);

  for (const name of ["endless", "endless error", "packed"]) {
    expect(await ask(gateway, CHAT, { model: name }), name).toMatchObject(refused(502, "64 MB"));
  }
  // A stream that has been held for some seconds has its status already, and gets the error as an event.
  for (const name of ["endless", "pings"]) {
    expect((await ask(gateway, CHAT_STREAM, { model: name })).reply.error, name).toMatch(/larger than .* (64|128) MB/);
  }
  expect(await ask(gateway, CHAT, { model: "deep" })).toMatchObject(refused(502, "error-in-success"));
  expect((await ask(gateway, CHAT)).reply.text).toBe("Mild.");
}, 120_000);

it("serve in observe judges a long stream of small frames", async () => {
  const pings = Buffer.alloc(2 ** 23, ": ping\n\n");
  const gateway = await serve(["--mode", "observe", "--upstream", (await server(raw(200, pings))).url], { env });
  expect((await send(gateway, written(CHAT_STREAM))).bytes.equals(pings)).toBe(true);
  await expect.poll(() => gateway.logged("call"), { timeout: 50_000 }).toMatchObject([{ wouldHave: "rejected" }]);
});

it("scan passes over rows past its limits, and reads the next", async () => {
  const { child, done } = startFailloud(["scan", "--json", "-"], { env });
  const large = ['{"a":"', ...Array(MAX_BODY_BYTES / MEGABYTE.length + 1).fill(MEGABYTE), '"}\n'];
  const good = {
    id: "good",
    messages: [
      { role: "user", content: "Hi" },
      { role: "assistant", content: "Hello." },
    ],
  };
  await pipeline([...large, `{"a":${"[".repeat(5e6)}${"]".repeat(5e6)}}\n`, JSON.stringify(good)], child.stdin);
  const { status, stdout } = await done;
  expect(JSON.parse(stdout).items.map(({ verdict }) => verdict)).toEqual(["inconclusive", "inconclusive", "pass"]);
  expect([status, stdout]).toEqual([3, expect.stringMatching(/128 MB.*256 levels/s)]);
});

it("scan leaves a row of millions of values unjudged, in whatever file it comes", async () => {
  const values = (count) => `[${"{},".repeat(count)}{}]`;
  const text = Buffer.from(`{"messages":${values(3e6)}}`).toString("base64");
  const request = { method: "POST", url: "/v1/chat/completions", postData: { encoding: "base64", text } };
  const cwd = folderWith({
    "a.gz": gzipSync(`{"messages":${values(1e7)}}\n`),
    "b.csv": `id,messages\n1,"${values(6e5)}"\n`,
    "c.har": JSON.stringify({ log: { entries: [{ request, response: {} }] } }),
    "d.yaml": `interactions: ${values(6e5)}`,
  });
  const { status, stdout } = await failloud(["scan", "--json", "."], { cwd, env });
  const unjudged = { verdict: "inconclusive", reason: expect.stringContaining("more than 1 million") };
  expect([status, JSON.parse(stdout).items]).toMatchObject([3, Array(4).fill(unjudged)]);
});

const aliases = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);

it.each([
  ["is too large", "#".repeat(2 ** 20 + 1), /1 MB/],
  ["multiplies its aliases", ["a0: &a0 x", ...aliases].join("\n"), /aliases/],
  ["nests without end", `upstream: ${"[".repeat(50_000)}`, /not valid YAML/],
])("a config that %s is refused", async (_name, config, words) => {
  const { status, stderr } = await failloud(["serve"], { cwd: folderWith({ "failloud.yaml": config }), env });
  expect([status, stderr]).toEqual([2, expect.stringMatching(words)]);
});

it("mcp ends at a message past the limit", async () => {
  const flood = `const piece = Buffer.alloc(2 ** 20, "x"), more = (error) => error ? process.exit() : process.stdout.write(piece, more);
    process.stdout.on("error", () => process.exit()); more();`;
  const { status, stdout, stderr } = await startFailloud(["mcp", "--", process.execPath, "-e", flood], { env }).done;
  expect([status, stdout, stderr]).toEqual([
    2,
    "",
    expect.stringMatching(/^failloud: .*MCP server is larger.*128 MB.*\n$/),
  ]);
});

it("the web reader refuses a page past its limit, packed or not", async () => {
  const stopped = new AbortController();
  const sites = await Promise.all([
    server(pouring(endless("<p>"), stopped.signal)),
    server(raw(200, bombOf(MEGABYTE), { ...GZIP, "content-type": "text/html" })),
  ]);
  const script = `import { webReader } from "failloud";
    const reader = webReader({ allow: ["127.0.0.1"] });
    for (const url of process.argv.slice(1)) await reader.execute({ url }).catch((error) => console.log(error.message));`;
  const args = ["--input-type=module", "-e", script, ...sites.map(({ url }) => url)];
  const { stdout, stderr } = await startProgram(process.execPath, args, { cwd: ROOT, env }).done;
  stopped.abort();
  expect(stdout.match(/larger than 5000000 bytes/g), stderr).toHaveLength(2);
});

it("what is remembered of tool results stays near its limit, with all that is built from them", async () => {
  const script = `import { unsupportedSpecifics } from "./src/judge/evidence/unsupported.ts";
    import { stepsOf } from "./src/judge/steps/steps.ts";
    import { ResultCache } from "./src/judge/steps/result-cache.ts";
    globalThis.resultCache = new ResultCache();
    for (let n = 0; n < 400; n++) {
      const [text, tool] = [17_000, 200_000].map((size) => Buffer.alloc(size, n + "th order ").toString());
      unsupportedSpecifics("It is ORDER-7301.", [{ text }]);
      stepsOf({ turns: [{ role: "tool", tool, text: "Order " + n }] }, { resultCache });
    }
    await new Promise(setImmediate);
    gc();
    gc();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    console.log(heapUsed + arrayBuffers);`;
  const args = [TSX, "--expose-gc", "--input-type=module", "-e", script];
  const { stdout, stderr } = await startProgram(process.execPath, args, { cwd: ROOT }).done;
  expect(Number.parseInt(stdout, 10), stderr).toBeLessThan(3 * CACHED_CHARACTERS);
});
