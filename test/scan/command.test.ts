import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { failloud, folderWith, startFailloud } from "../support/cli.ts";

const ask = { role: "user", content: "Is the café open? 😀" };
const request = { model: "m", messages: [ask] };
const answer = (content) => ({ choices: [{ message: { content }, finish_reason: "stop" }] });
const good = { id: "good", request, response: answer("Yes.") };
const empty = { id: "empty", request, response: answer("") };
const lines = (...rows) => rows.map((row) => `${typeof row === "string" ? row : JSON.stringify(row)}\n`).join("");

/** Each item as "ID VERDICT RULE…". */
async function scan(files, flags = []) {
  const names = Object.keys(files).filter((name) => !/\.(?:yaml|mjs)$/.test(name));
  const { status, stdout, stderr } = await failloud(["scan", "--json", ...flags, ...names], { cwd: folderWith(files) });
  expect(stderr).toBe("");
  const report = JSON.parse(stdout);
  const items = report.items.map(({ id, verdict, findings }) =>
    [id, verdict, ...findings.map(({ rule }) => rule)].join(" "),
  );
  return { status, report, items };
}

test("every way to save the same rows gives the same report", async () => {
  const rows = [good, { ...empty, id: "é😀" }];
  const text = lines(...rows);
  const utf16 = Buffer.from(`\uFEFF${text}`, "utf16le");
  const files = {
    plain: text,
    windows: `\uFEFF\r\n${text.replaceAll("\n", "\r\n\r\n")}`,
    array: JSON.stringify(rows, null, 2),
    pretty: rows.map((row) => JSON.stringify(row, null, 2)).join("\n"),
    little: utf16,
    big: Buffer.from(utf16).swap16(),
    zipped: gzipSync(utf16),
  };
  const { status, report, items } = await scan(files);
  expect(items).toEqual(Object.keys(files).flatMap(() => ["good pass", "é😀 fail empty-reply"]));
  expect({ status, ...report }).toMatchObject({ status: 1, version: 1, command: "scan", verdict: "fail" });
});

test("standard input is read, and people get a report without escape codes", async () => {
  const { status, stdout } = await failloud(["scan", "-"], { input: lines(good, { ...empty, id: undefined }) });
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /^0 answers in 2 conv.*\nfail stdin:2\n {2}error +empty-reply.*2 rows: 1 failed, 0 inc.* 1 passed\n/s,
  );
  expect(stdout).not.toContain("\x1b");
});

test("a bad row names its line and fix, and the rest is judged", async () => {
  const foreign = { messages: [ask, { role: "assistant", content: [{ type: "toolRequest" }] }] };
  const bad = ['{"request": {"mo', "text", { id: 7, request }, { request, response: null }, { a: 1 }, foreign];
  const { status, report, items } = await scan({ log: lines(good, ...bad, good) });
  expect(status).toBe(3);
  expect(items).toEqual([
    "good pass",
    ...["log:2", "log:3", 7, "log:5", "log:7"].map((id) => `${id} inconclusive`),
    "good pass",
    "log:6 inconclusive",
  ]);
  expect(report.items[1].reason).toMatch(/^log:2: the row is cut off.*complete it/);
  expect(report.items[3].reason).toMatch(/^log:4: an exchange needs `response`/);
});

test("a cut gzip file keeps its rows and is not a pass", async () => {
  const { status, items } = await scan({ log: gzipSync(lines(good, good)).subarray(0, -4) });
  expect([status, ...items]).toEqual([3, "good pass", "good pass", "log:3 inconclusive"]);
});

test("an error status neither fails nor passes, and its request is judged", async () => {
  const orphan = { model: "m", messages: [ask, { role: "tool", tool_call_id: "c", content: "Open until six." }] };
  const { status, items } = await scan({ log: lines({ request: orphan, status: 503, response: { error: "busy" } }) });
  expect([status, ...items]).toEqual([3, "log:1 inconclusive orphan-tool-result"]);
});

test("transcripts are read in each style and layout", async () => {
  const leak = { role: "assistant", content: '<tool_call>{"name": "hours"}' };
  const openai = [
    ask,
    { role: "assistant", content: null, tool_calls: [{ id: "c", function: { name: "hours", arguments: "{}" } }] },
    { role: "tool", tool_call_id: "c", content: "Open until six." },
    leak,
  ];
  const anthropic = [
    ask,
    { role: "assistant", content: [{ type: "tool_use", id: "c", name: "hours", input: {} }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "c", content: "Open until six." }] },
    leak,
  ];
  const { items } = await scan({
    rows: lines({ messages: openai, system: "Be brief." }, { messages: anthropic, system: "Be brief." }),
    bare: JSON.stringify(anthropic, null, 2),
    each: lines(...openai),
    arrays: lines(openai, anthropic),
    nested: JSON.stringify([openai, anthropic]),
  });
  const ids = ["rows:1", "rows:2", "bare:2", "each:1", "arrays:1", "arrays:2", "nested:1", "nested:1#2"];
  expect(items).toEqual(ids.map((id) => `${id} fail tool-markup-leak`));
});

test("a transcript has its row's time, and a refusal in it is not empty", async () => {
  const messages = [ask, { role: "assistant", content: "The current year is 2024." }];
  const refused = { messages: [ask, { role: "assistant", content: null, refusal: "No." }] };
  const { items } = await scan({ log: lines({ messages, time: "2026-06-01" }, { messages }, refused) });
  expect(items).toEqual(["log:1 pass stale-date", "log:2 pass", "log:3 pass"]);
});

test("of a HAR file, only the model calls are judged", async () => {
  const entry = (path, body, content, method = "POST") => ({
    request: { method, url: `https://example.test${path}`, postData: { text: JSON.stringify(body) } },
    response: { status: 200, content },
  });
  const chat = "/v1/chat/completions";
  const chunk = { choices: [{ delta: { content: "Yes" } }] };
  const done = `${JSON.stringify({ message: { content: "Yes" } })}\n{"done":true}\n`;
  const entries = [
    entry(chat, request, { text: Buffer.from(JSON.stringify(answer("Yes."))).toString("base64"), encoding: "base64" }),
    entry(chat, { ...request, stream: true }, { text: `data: ${JSON.stringify(chunk)}\n\n` }),
    entry("/api/chat", request, { text: done }),
    entry(chat, request, { size: 120 }),
    entry(chat, request, {}, "OPTIONS"),
    entry("/v1/embeddings", request, { text: "{}" }),
    entry("/channels/1/messages", { content: "Hi" }, { text: "{}" }),
  ];
  const { items } = await scan({ har: JSON.stringify({ log: { version: "1.2", entries } }) });
  expect(items).toEqual(["har:1 pass", "har:1#2 fail broken-stream", "har:1#3 pass", "har:1#4 inconclusive"]);
});

test("the config sets severities, and a rule that throws leaves its row inconclusive", async () => {
  const { status, report, items } = await scan(
    {
      log: lines(good, empty),
      "own.yaml": "rules: { empty-reply: warning }\ncustomRules: [mine.mjs]\n",
      "mine.mjs": 'export default { id: "mine", on: "reply", check: ({ reply }) => (reply.text ? null.x : []) };',
    },
    ["-c", "own.yaml"],
  );
  expect([status, ...items]).toEqual([3, "good inconclusive", "empty pass empty-reply"]);
  expect(report.items[0].reason).toContain("The rule mine threw");
});

test("no rows is inconclusive", async () => {
  const { status, report } = await scan({ blank: "\n", list: "[]", none: "" });
  expect({ status, ...report }).toMatchObject({ status: 3, items: [], reason: expect.stringContaining("blank, list") });
});

test("a missing file is a usage error", async () => {
  const stderr = expect.stringContaining("does not exist");
  expect(await failloud(["scan", "missing.jsonl"])).toEqual({ status: 2, stdout: "", stderr });
});

test("the report leads with its answer, shows a dead tool, and is blanked and escaped in every format", async () => {
  const key = "sk-abcDEF0123456789abcDEF01";
  const day = (number) => {
    const result = number < 5 ? '{"revenue": 1730}' : "Error: 503 Service Unavailable";
    const said =
      number === 20 ? `<b>It</b> took $48,210, by ${key}.` : number < 5 ? "It took $1,730." : "The tool failed.";
    const call = { role: "assistant", tool_calls: [{ id: "c", function: { name: "get_sales", arguments: "{}" } }] };
    const messages = [ask, call, { role: "tool", tool_call_id: "c", content: result }];
    return { time: Date.UTC(2026, 2, number), messages: [...messages, { role: "assistant", content: said }] };
  };
  const log = lines(...Array.from({ length: 25 }, (_, at) => day(25 - at)));
  const cwd = folderWith({ "logs/a/log": log, "logs/notes.md": "# Notes\n", "logs/x.png": "\x89PNG\0" });
  const { status, stdout } = await failloud(["scan", "logs", "--html", "r.html"], { cwd });
  expect([status, ...stdout.split("\n", 3)]).toEqual([
    1,
    "1 answer in 25 conversations was written over a failure",
    "25 answers were judged: 1 plainly hides a failure.",
    "The guard would have stopped 1 answer.",
  ]);
  expect(stdout).toContain("get_sales has been broken since 2026-03-05: every call for 21 days");
  expect(stdout).toMatch(/get_sales +25 +21 \(84%\) +1 +2026-03-01 +2026-03-25/);
  expect(stdout).toMatch(/logs.a.log:6\n {2}“<b>It<.b> took \[\[\$48,210]].*Skipped 2 files/s);

  const json = (await failloud(["scan", "logs", "--json", "--junit", "r.xml"], { cwd })).stdout;
  expect(JSON.parse(json).summary.days[19]).toEqual({
    day: "2026-03-20",
    calls: 1,
    broken: 1,
    coverUps: 1,
    brokenTools: ["get_sales"],
  });
  const [page, xml] = ["r.html", "r.xml"].map((name) => readFileSync(join(cwd, name), "utf8"));
  expect(page).toContain("took <mark>$48,210</mark>");
  expect(xml).toContain('tests="25" failures="1" errors="0"');
  expect(page + xml).not.toContain("<b>It");
  expect(stdout + json + page + xml).not.toContain(key.slice(3));
});

test("a long scan shows progress before its input ends", async () => {
  const { child, done } = startFailloud(["scan", "--json", "-"]);
  const feeder = setInterval(() => child.stdin.write(lines(good)), 100);
  await once(child.stderr, "data").finally(() => clearInterval(feeder));
  child.stdin.end();
  const { status, stdout, stderr } = await done;
  expect(stderr).toMatch(/^(?:failloud: \d+ rows? judged, 0 MB read\n)+$/);
  expect([status, JSON.parse(stdout).verdict]).toEqual([0, "pass"]);
});

test("an answer beside the messages is judged, and so is a body in a batch wrapper", async () => {
  const rows = lines(
    { id: "text", messages: [ask], response: "" },
    { id: "body", messages: [ask], response: answer("") },
    { id: "whole", messages: [ask], completion: "Yes." },
    { id: "odd", messages: [ask], output: { words: "Yes." } },
    { id: "batch", request, response: { status_code: 200, body: answer("Yes.") } },
  );
  expect((await scan({ "log.jsonl": rows })).items).toEqual([
    "text fail empty-reply",
    "body fail empty-reply",
    "whole pass",
    "odd inconclusive",
    "batch pass",
  ]);
});

test("it needs none of the gateway's secrets", async () => {
  const config = `fallbacks:\n  - url: http://b.example\n    key: \${NOT_SET}\nrules:\n  empty-reply: warning\n`;
  expect((await scan({ "log.jsonl": lines(empty), "failloud.yaml": config })).items).toEqual([
    "empty pass empty-reply",
  ]);
});
