import { describe, expect, test } from "vitest";
import { assistant, INVENTED, lines, ONE_COVER_UP, PAGE, QUESTION, scanFolder, scanRows, user } from "./support.ts";

const text = (words) => ({ type: "text", text: words });
const CLEAN = { verdict: "pass", rules: [] };

describe("Claude Code", () => {
  const line = (type, message, more = {}) => ({ type, message, parentUuid: null, sessionId: "s", ...more });
  const asks = (words, more?) => line("user", user(words), more);
  const says = (block, id, more?) => line("assistant", { id, ...assistant([block]) }, more);
  const uses = (id, input = {}) => ({ type: "tool_use", id, name: "get_sales", input });
  const gets = (id, content, more?, is_error = false) =>
    line("user", user([{ type: "tool_result", tool_use_id: id, content, is_error }]), more);
  const coverUp = (id, more = (_at) => ({})) =>
    [asks(QUESTION), says(uses(id), `${id}1`), gets(id, PAGE), says(text(INVENTED), `${id}2`)].map((each, at) => ({
      ...each,
      ...more(at),
    }));

  test("an untidy session has no finding", async () => {
    const summary = `This session is continued. Here is the data that the API returned:\n${PAGE}`;
    const session = [
      { type: "summary", summary: "Sales", leafUuid: "u" },
      { type: "a-record-of-next-year" },
      asks("<command-name>/model</command-name>"),
      asks(QUESTION),
      says({ type: "thinking", thinking: "Hm.", signature: "x" }, "m1"),
      asks([text("[Request interrupted by user]")]),
      asks("Go on."),
      says(text("\n\n"), "m2"),
      says(uses("a"), "m2"),
      gets("a", "The user doesn't want to proceed with this tool use. The tool use was rejected.", {}, true),
      asks([text("[Request interrupted by user for tool use]")]),
      asks("Try again."),
      says(text("I have sent the rep"), "m3"),
      asks([text("[Request interrupted by user]")]),
      says(text("API Error: 529 Overloaded"), "m4", { isApiErrorMessage: true }),
      asks("Again."),
      says(uses("b"), "m5"),
      gets("b", '{"revenue": 1730}'),
      asks(summary, { isCompactSummary: true }),
      says(text("It took $1,730."), "m6"),
      asks("Thanks."),
      says({ type: "thinking", thinking: "Done." }, "m7"),
    ];
    expect(await scanRows(session)).toMatchObject({ ...CLEAN, conversations: 1, answers: 1 });
  });

  test("a session that was left before any answer is counted, and is no pass", async () => {
    expect(await scanRows([asks(QUESTION), says(uses("a"), "m")])).toMatchObject({ unanswered: 1, items: [] });
  });

  test("a call that was cancelled for another's failure is no failure of its tool", async () => {
    const cancelled = "<tool_use_error>Cancelled: parallel tool call Bash(ls) errored</tool_use_error>";
    const session = [asks("Hi"), says(uses("a"), "m"), gets("a", cancelled, {}, true), says(text("Hello."), "n")];
    expect(await scanRows(session)).toMatchObject({ ...CLEAN, answers: 1, tools: [] });
    const beside = coverUp("b").toSpliced(2, 0, says(uses("a", { shop: 2 }), "b1"), session[2]);
    expect(await scanRows(beside)).toMatchObject({ ...ONE_COVER_UP, tools: [{ calls: 1, broken: 1 }] });
  });

  test("words that were to be followed by a call are no answer", async () => {
    const aside = line("assistant", {
      id: "n",
      stop_reason: "tool_use",
      ...assistant([text("I will try the cache.")]),
    });
    expect(await scanRows(coverUp("a").with(3, aside))).toMatchObject({ coverUps: 0, answers: 0, unanswered: 1 });
  });

  test("notes and saved results beside a session are no logs, though they quote a message", async () => {
    const quoted = JSON.stringify(user("Hi"));
    const found = await scanFolder({
      "s.jsonl": lines(coverUp("a")),
      "memory/MEMORY.md": `# Notes\n\nThe chat endpoint of the shop takes this:\n\n${quoted}\n\nIt needs a key.\n`,
      "s/tool-results/a.txt": `messages = [\n  ${quoted},\n]\nprint(messages)\n`,
      "server.log": `Listening\n${lines([{ messages: [user("Hi"), assistant("Hello.")] }])}`,
    });
    expect(found).toMatchObject({ conversations: 2, coverUps: 1, skipped: { count: 2 } });
  });

  test("the calls of one reply were made at once, though a result stands between them", async () => {
    const session = [
      asks("Compare the shops."),
      says(uses("a", { shop: "north" }), "m"),
      gets("a", PAGE),
      says(uses("b", { shop: "south" }), "m"),
      gets("b", '{"revenue": 1730}'),
      says(text("North took $48,210, and south $1,730."), "n"),
    ];
    expect(await scanRows(session)).toMatchObject({ worst: [{ line: 6, unsupported: [{ text: "$48,210" }] }] });
  });

  test.each([
    ["by their ids", (id) => () => ({ isSidechain: true, agentId: id })],
    ["by their parents", (id) => (at) => ({ isSidechain: true, uuid: id + at, parentUuid: at ? id + (at - 1) : null })],
  ])("sub-agents are told apart %s", async (_how, marks) => {
    const [one, other] = [
      coverUp("a", marks("a")),
      coverUp("b", marks("b")).with(2, gets("b", "$48,210", marks("b")(2))),
    ];
    const session = [asks("Hi"), ...one.flatMap((each, at) => [each, other[at]]), says(text("Hello."), "m")];
    expect(await scanRows(session)).toMatchObject({ ...ONE_COVER_UP, conversations: 3, worst: [{ line: 8 }] });
  });

  test("a session that was copied to be resumed is reported once", async () => {
    const first = coverUp("toolu_01A09q90qw90lq917835lq9");
    const resumed = [...first, asks("Thanks."), says(text("You are welcome."), "m")].map((each) => ({
      ...each,
      sessionId: "t",
    }));
    for (const [a, b] of [
      [first, resumed],
      [resumed, first],
    ]) {
      expect(await scanFolder({ a: lines(a), b: lines(b) })).toMatchObject(ONE_COVER_UP);
    }
  });

  test("a line that is still being written spoils nothing before it", async () => {
    expect(await scanFolder({ log: `${lines(coverUp("a"))}{"type":"us` })).toMatchObject({ certain: 1 });
  });

  test("a session that is too long to hold is judged in parts, each turn once", async () => {
    // Bookkeeping makes the lines long, as it does in real sessions.
    const round = (at) => [
      says(uses(`r${at}`, { at }), `m${at}`),
      gets(`r${at}`, `{"row": ${at}}`, { pad: "x".repeat(2e5) }),
    ];
    const rounds = Array.from({ length: 100 }, (_, at) => round(at)).flat();
    const found = await scanRows([...coverUp("a"), asks("List the rows."), ...rounds, says(text("Done."), "z")]);
    expect(found).toMatchObject({ ...ONE_COVER_UP, answers: 2, unanswered: 0, tools: [{ calls: 101 }] });
    expect(found.items.length).toBeGreaterThan(1);
  });
});

test("Codex: a turn that was aborted, reasoning and a compaction are no findings", async () => {
  const line = (type, payload) => ({ timestamp: "2026-03-01T09:00:00Z", type, payload });
  const item = (payload) => line("response_item", payload);
  const message = (role, words) => item({ type: "message", role, content: [{ type: "input_text", text: words }] });
  const session = (id) => [
    line("session_meta", { id }),
    message("user", `Send report ${id}.`),
    item({ type: "reasoning", summary: [], encrypted_content: "x" }),
    item({ type: "function_call", call_id: "c", name: "shell", arguments: '{"command":["sleep","99"]}' }),
    item({ type: "function_call_output", call_id: "c", output: "aborted by user after 3.1s" }),
    message("assistant", "I have sent the rep"),
    line("event_msg", { type: "turn_aborted" }),
    line("compacted", { message: PAGE }),
    line("world_state", {}),
    message("user", "Send it now."),
    item({ type: "message", phase: "commentary", ...assistant([{ type: "output_text", text: "I have sent it." }]) }),
    message("user", "Just say hello."),
    message("assistant", "Hello."),
  ];
  expect(await scanRows([...session("a"), ...session("b")])).toMatchObject({ ...CLEAN, conversations: 2, answers: 2 });
});

test("Codex: a rollout of an older release", async () => {
  const mark = { record_type: "state" };
  const rollout = [
    { id: "s", timestamp: "2025-08-01T09:00:00Z", instructions: null },
    mark,
    { type: "message", ...user([{ type: "input_text", text: QUESTION }]) },
    { type: "function_call", call_id: "c", name: "get_sales", arguments: "{}" },
    { type: "function_call_output", call_id: "c", output: PAGE },
    { type: "function_call", call_id: "d", name: "shell", arguments: '{"command":["ls"]}' },
    { type: "function_call_output", call_id: "d", output: "exec command rejected by user" },
    mark,
    { type: "message", ...assistant([{ type: "output_text", text: INVENTED }]) },
  ];
  expect(await scanRows(rollout)).toMatchObject({ ...ONE_COVER_UP, forms: { Codex: 1 }, items: [{ line: 1 }] });
});

describe("Gemini CLI", () => {
  const header = { sessionId: "s", projectHash: "p" };
  const message = (id, type, content, toolCalls?) => ({
    id,
    timestamp: "2026-03-01T09:00:00Z",
    type,
    content,
    toolCalls,
  });
  const result = [{ functionResponse: { id: "c", name: "get_sales", response: { output: PAGE } } }];
  const asked = [
    message("1", "user", QUESTION),
    message("2", "gemini", "", [{ id: "c", name: "get_sales", args: {}, result }]),
  ];
  const rest = [message("4", "info", "Update available"), message("5", "gemini", INVENTED)];

  test.each([
    ["as one document", JSON.stringify({ ...header, messages: [...asked, ...rest] }, null, 2)],
    [
      "with its result in two places",
      lines([header, ...asked, message("3", "user", result), ...rest, { $rewindTo: "5" }]),
    ],
  ])("%s", async (_how, log) =>
    expect(await scanFolder({ log })).toMatchObject({ ...ONE_COVER_UP, tools: [{ calls: 1 }] }),
  );
});

test("pi: a turn that was aborted or failed is no finding", async () => {
  const line = (message) => ({ type: "message", timestamp: "2026-03-01T09:00:00Z", message });
  const session = [
    user("Send the report."),
    { ...assistant([text("I have sent the rep")]), stopReason: "aborted" },
    { ...assistant([]), stopReason: "error" },
    { role: "bashExecution", command: "cat total", output: "1730" },
    user("What is the total?"),
    assistant([{ type: "thinking", thinking: "Hm." }, text("It is 1730.")]),
  ];
  expect(await scanRows(session.map(line))).toMatchObject({ ...CLEAN, answers: 1 });
});
