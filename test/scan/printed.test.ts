import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folderWith } from "../support/cli.ts";
import { assistant, FAILED, INVENTED, lines, ONE_COVER_UP, scanFolder, scanPaths, user } from "./support.ts";

const messages = [...FAILED, assistant(INVENTED)];
const json = JSON.stringify;
const row = json({ messages });
const healthy = lines([{ messages: [user("Hi"), assistant("Hello")] }]);
const STAMP = "2026-03-20 10:00:00,123 INFO agent";
const chatter = `${STAMP} login {"role": "admin"}\n`.repeat(3000);
const traceback = 'Traceback (most recent call last):\n  File "agent.py", line 3\nKeyError: [1]\n';

/** As Python's `str()` writes it. */
function repr(value): string {
  if (value === null) return "None";
  if (typeof value === "string") return `'${value}'`;
  if (Array.isArray(value)) return `[${value.map(repr).join(", ")}]`;
  const fields = Object.entries(value).map(([key, each]) => `'${key}': ${repr(each)}`);
  return `{${fields.join(", ")}}`;
}

describe("a program's own log is read in a folder", () => {
  test.each([
    ["behind a stamp", `${STAMP} ${row}\r\n`, 1, "2026-03-20"],
    ["behind a stamp in brackets, with a zone", `[2026-03-20T23:00:00-05:00] [main] ${row}`, 1, "2026-03-21"],
    ["far down, after a traceback", `${chatter}${traceback}${STAMP} done: ${row}\n${chatter}`, 3004, "2026-03-20"],
    ["after a banner", `Agent 1.0\n${"Mar 20 10:00:00 host agent[7]: up\n".repeat(3)}${row}\n`, 5, undefined],
    ["over several lines", `${STAMP} ${json({ messages }, null, 2)}\n${STAMP} done\n`, 1, undefined],
    ["with a message on each line", messages.map((each) => `${STAMP} ${json(each)}\n`).join(""), 4, "2026-03-20"],
    ["as Python logs a list", `INFO:root:${repr(messages)}\n`, 1, undefined],
    ["as Python prints a dict", `${repr({ messages })}\n`, 1, undefined],
    ["in a logger's field", lines([{ timestamp: "2026-03-20T10:00:00Z", data: { messages } }]), 1, "2026-03-20"],
    ["as text in a logger's field", lines([{ log: `${row}\n`, time: 1_774_000_000 }]), 1, "2026-03-20"],
    ["with its messages as text", lines([{ messages: json(messages), created_at: "2026-03-20" }]), 1, "2026-03-20"],
    ["in a column of any name", `id;transcript\n1;"${json(messages).replaceAll('"', '""')}"\n`, 2, undefined],
  ])("%s", async (_name, log, line, day) => {
    const found = await scanFolder({ log });
    expect(found).toMatchObject({ ...ONE_COVER_UP, worst: [{ line }], items: [{ verdict: "fail" }] });
    expect(found.days.map((each) => each.day)).toEqual(day ? [day] : []);
  });
});

test.each([
  ["a row that the logger has cut", `${chatter}${STAMP} ${row.slice(0, -20)}\n`],
  ["a cut list of Python's", `INFO:root:${repr(messages).slice(0, -1)}\n`],
  ["objects as Python prints them", `${STAMP} Message(role='assistant', content='Hi')\n`],
  ["a table with one message in each row", "chat,role,content\n1,user,Hi\n1,assistant,Hello\n"],
])("%s makes its folder inconclusive", async (_name, log) => {
  expect(await scanFolder({ healthy, log })).toMatchObject({ verdict: "inconclusive", skipped: { count: 0 } });
});

test("a log with no conversation, and a table of people, are skipped", async () => {
  const people = 'name,settings\nAda,"{""role"": ""admin""}"\n';
  const found = await scanFolder({ healthy, people, log: chatter + traceback });
  expect(found).toMatchObject({ verdict: "pass", skipped: { count: 2 } });
});

test("messages that were logged as their text are told so", async () => {
  const folder = folderWith({ log: lines([{ messages: ["content='Hi' id='1'"] }]) });
  const { items } = await scanPaths(join(folder, "log"));
  expect(items).toMatchObject([{ reason: expect.stringContaining("no objects with a role") }]);
});

test.each(["from agent import model, messages", "ask(model, messages, tools)", "names = a, input, b", "    messages,"])(
  "source code is no table: %s",
  async (line) => {
    const source = `${line}\nreply = {"role": "assistant", "content": text}\n`;
    expect(await scanFolder({ healthy, source })).toMatchObject({ verdict: "pass", skipped: { count: 1 } });
  },
);
