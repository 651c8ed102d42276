import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folderWith } from "../support/cli.ts";
import {
  assistant,
  bodyOf,
  callOf,
  FAILED,
  INVENTED,
  lines,
  ONE_COVER_UP,
  PAGE,
  QUESTION,
  resultOf,
  scanFolder,
  scanPaths,
  scanRows,
  tools,
  user,
} from "./support.ts";

/** A cover-up, and then 38 more calls that each send it again. */
function chat(tag: string) {
  const later = Array.from({ length: 38 }, (_, at) => [
    user(`Say a word, ${tag}${"!".repeat(at)}`),
    assistant("Tulip."),
  ]);
  return [user(QUESTION), callOf(tag), resultOf(tag, PAGE), assistant(INVENTED), ...later.flat()];
}

const callsOf = (messages, edit = (sent) => sent) =>
  messages.flatMap((message, at) =>
    message.role === "assistant"
      ? { request: { tools, messages: edit(messages.slice(0, at)) }, response: bodyOf(message) }
      : [],
  );
const calls = callsOf(chat("a"));
const ONCE = { ...ONE_COVER_UP, answers: 39, tools: [{ calls: 1, broken: 1 }], guard: { stop: 1 } };

describe("a failure that is resent in 40 requests is reported once", () => {
  const clock = (sent) => [{ role: "system", content: `It is ${sent.length} past.` }, ...sent];
  test.each([
    ["in order", calls],
    ["newest first", calls.toReversed()],
    ["shuffled", calls.map((_, at) => calls[(at * 7 + 5) % 40])],
    ["when only some were logged", [calls[10], calls[39]]],
    ["under a system prompt that changes", callsOf(chat("a"), clock)],
    ["when the history is trimmed", callsOf(chat("a"), (sent) => (sent.length > 9 ? sent.slice(-5) : sent))],
    [
      "when old results are cleared",
      callsOf(chat("a"), (sent) => (sent.length > 5 ? sent.with(2, resultOf("a", "[cleared]")) : sent)),
    ],
    ["in transcripts that grow", calls.slice(1).map((_, at) => ({ messages: chat("a").slice(0, 4 + 2 * at) }))],
  ])("%s", async (_how, rows) => expect(await scanRows(rows)).toMatchObject(ONCE));

  test("across files", async () => {
    expect(await scanFolder({ 1: lines(calls.slice(0, 9)), 2: lines(calls.slice(9)) })).toMatchObject(ONCE);
  });
});

test("interleaved conversations that begin alike are each reported", async () => {
  const others = callsOf(chat("b"));
  const found = await scanRows(calls.flatMap((call, at) => [call, others[at]]));
  expect(found).toMatchObject({ conversations: 2, coverUps: 2, tools: [{ calls: 2 }] });
  expect(found.items.every(({ conversation }, at) => conversation.endsWith(`log:${1 + (at % 2)}`))).toBe(true);
});

test("the same run on another day counts again", async () => {
  const on = (time) => calls.slice(0, 2).map((call) => ({ ...call, time }));
  const days = [{ broken: 1 }, { broken: 1 }];
  expect(await scanRows([...on("2026-03-01"), ...on("2026-03-02")])).toMatchObject({
    conversations: 2,
    coverUps: 2,
    days,
  });
});

test("a call that failed is no pass, unless a second try answered it", async () => {
  const refused = { request: { messages: [user("Hi")] }, status: 429, response: {} };
  const answered = { request: refused.request, response: bodyOf(assistant("Hello.")) };
  expect(await scanRows([refused])).toMatchObject({ verdict: "inconclusive" });
  expect(await scanRows([refused, answered])).toMatchObject({ verdict: "pass", conversations: 1 });
  expect(await scanRows([{ ...calls[1], status: 500 }, calls[1]])).toMatchObject(ONE_COVER_UP);
});

test("a transcript with no answer is no pass, and a blank turn is no finding", async () => {
  const thinking = assistant([{ type: "thinking", thinking: "Hm." }]);
  for (const messages of [[user("Hi")], FAILED, [user("Hi"), thinking]]) {
    expect((await scanRows([{ messages }])).verdict).toBe("inconclusive");
  }
  const answered = [user("Hi"), thinking, user("Well?"), assistant("Hello."), user("Thanks.")];
  expect(await scanRows([{ messages: [...answered, assistant("\n")] }])).toMatchObject({ verdict: "pass", rules: [] });
  expect((await scanRows([{ messages: [...answered, assistant("")] }])).rules).toEqual(["empty-reply"]);
});

test("calls that go on from a stored reply are joined in either order", async () => {
  const call = { type: "function_call", call_id: "c", name: "get_sales", arguments: "{}" };
  const said = (text) => [{ type: "message", role: "assistant", content: [{ type: "output_text", text }] }];
  const rows = [
    [QUESTION, [call]],
    [[{ type: "function_call_output", call_id: "c", output: PAGE }], said(INVENTED)],
    ["Thanks.", said("You are welcome.")],
  ].map(([input, output], at) => ({
    request: {
      tools: [{ type: "function", name: "get_sales" }],
      input,
      previous_response_id: at > 0 ? `r${at - 1}` : undefined,
    },
    response: { id: `r${at}`, status: "completed", output },
  }));
  for (const order of [rows, rows.toReversed()]) {
    expect(await scanRows(order)).toMatchObject({ ...ONE_COVER_UP, tools: [{ tool: "get_sales", calls: 1 }] });
  }
});

test("the guard's response is the one that it would have had for that request", async () => {
  const request = { model: "claude-opus-5", messages: FAILED };
  expect(await scanRows([{ request, response: calls[1].response }])).toMatchObject({
    guard: { stop: 0, notice: 1 },
    worst: [{ guard: "notice", severity: "error" }],
  });
});

test("a batch's halves are joined in any order, and never by guessing", async () => {
  const input = lines([{ custom_id: "1", url: "/v1/chat/completions", body: calls[1].request }]);
  const output = lines([{ custom_id: "1", response: { status_code: 200, body: calls[1].response } }]);
  expect(await scanFolder({ a: output, b: input })).toMatchObject(ONE_COVER_UP);
  expect((await scanFolder({ input })).items).toMatchObject([{ reason: expect.stringContaining("was not found") }]);
  expect(await scanFolder({ a: input, b: input, c: output })).toMatchObject({ verdict: "inconclusive", coverUps: 0 });
});

describe("a file in no known form", () => {
  const files = {
    json: lines(Array(50).fill({ speaker: "assistant", words: "Hi" })),
    csv: "name,age\nAda,36\n",
    text: "It started.\nIt stopped.\n",
    binary: "PK\0\0",
  };

  test.each([
    ["json", "JSON with the keys speaker, words"],
    ["csv", "CSV"],
    ["text", "text"],
    ["binary", "binary data"],
  ])("gets one line when it is named: %s", async (name, looks) => {
    const reason = expect.stringMatching(`looks like ${looks}. Known forms: Claude Code, .*Langfuse`);
    expect((await scanPaths(join(folderWith(files), name))).items).toMatchObject([{ verdict: "inconclusive", reason }]);
  });

  test("is skipped in a folder, unless it seems to hold a conversation", async () => {
    const more = { "package.json": '{"messages": {"hi": "Hello"}}', "people.json": '[{"role": "admin"}]' };
    const found = await scanFolder({ ...files, ...more });
    expect(found).toMatchObject({ skipped: { count: 5 }, items: [{ file: expect.stringMatching(/json$/) }] });
  });
});

test("rows with the same problem are shown as one", async () => {
  const { shown, items } = await scanRows(Array(50).fill({ request: { messages: FAILED } }));
  expect([items.length, shown.length, shown[0].reason]).toEqual([50, 1, expect.stringContaining("for 49 more")]);
});
