import { describe, expect, test } from "vitest";
import { assistant, call, exchange, system, tool, user } from "../../test/support/conversation.ts";
import { blankReply } from "../core/exchange.ts";
import { DIALECTS, dialectAt } from "./dialects.ts";
import { readStreamedReply, readWholeReply } from "./read-reply.ts";
import { splice } from "./splice.ts";
import { renderReply } from "./write-reply.ts";

const calls = [
  { ...call("get_stock", { sku: "é\n" }), id: "c1" },
  { ...call("get_price"), id: "c2" },
];
const results = calls.map((made, index) => ({ role: "tool", call: made, tool: made.name, text: `result "${index}"` }));
const { request } = exchange([system("Be brief."), user("Stock?"), assistant("Looking.", ...calls), results], "", {
  model: "m",
  maxTokens: 99,
  tools: [tool("get_stock", "Look up a part", { type: "object" })],
});
const gist = ({ role, text, tool, calls }) => ({
  role,
  text,
  tool,
  calls: calls?.map((each) => each.name + each.arguments),
});

describe.each(Object.values(DIALECTS))("$api", (dialect) => {
  function edited(edit, given = request) {
    const { path, body: written } = dialect.writeRequest(given);
    const json = Buffer.from(JSON.stringify(written));
    const body = JSON.parse(json.toString());
    const edits = edit(body, dialect.readRequest(body, path).turns.at(-1).path);
    return dialect.readRequest(JSON.parse(splice(json, edits).toString()), path);
  }

  function received(reply, stream) {
    const { frames } = renderReply(dialect, { ...request, stream }, { ...blankReply(), ...reply });
    if (!stream) return readWholeReply(dialect, frames[0]);
    return readStreamedReply(
      dialect,
      dialect.framing("?alt=sse"),
      frames.map((frame) => Buffer.from(frame)),
    );
  }

  test.each([false, true])("reads the request that it wrote (stream: %s)", (stream) => {
    const toolChoice = dialect.api === "ollama-chat" ? "auto" : "required";
    const { turns, ...rest } = { ...request, stream, toolChoice };
    const read = edited(() => [], { ...rest, turns });
    expect(read).toMatchObject(rest);
    expect(read.turns.map(gist)).toEqual(turns.map(gist));
    expect(dialectAt(dialect.writeRequest({ ...rest, turns }).path)).toBe(dialect);
  });

  test.each([false, true])("reads the replies that it wrote (stream: %s)", (stream) => {
    const counts = { inputTokens: 12, outputTokens: 3 };
    const capped = { text: " Seven  left,\n😀", finish: "length", ...counts };
    expect(received(capped, stream)).toMatchObject(capped);
    const calling = received({ text: "Looking.", calls, ...counts }, stream);
    expect(calling).toMatchObject({ finish: "calls", error: undefined, ...counts });
    expect(gist(calling)).toEqual(gist({ text: "Looking.", calls }));
  });

  test("reads its own errors as errors", () => {
    const error = { status: 502, code: "x", message: "Broken." };
    expect(readWholeReply(dialect, dialect.errorBody(error)).error).toBe("Broken.");
    const frame = Buffer.from(dialect.errorFrame(error));
    expect(readStreamedReply(dialect, dialect.framing("?alt=sse"), [frame]).error).toBe("Broken.");
  });

  test("labels one result, keeps its content, and sets the flag where there is one", () => {
    const { turns } = edited((body, path) => dialect.labelResult(body, path, "FAILED"));
    expect(turns.at(-1).text).toMatch(/FAILED.*result \\?"1/s);
    expect(turns.at(-1).flagged === true).toBe(/anthropic|gemini/.test(dialect.api));
    expect(turns.slice(0, -1).map(gist)).toEqual(request.turns.slice(0, -1).map(gist));
  });

  test("replaces a result", () => {
    expect(edited((body, path) => dialect.replaceResult(body, path, "Other")).turns.at(-1).text).toBe("Other");
  });

  test.each([0, 1])("adds a system line (leaving out %i system messages)", (skipped) => {
    const given = { ...request, turns: request.turns.slice(skipped) };
    const { turns } = edited((body) => dialect.addSystemLine(body, "It is Monday."), given);
    const words = turns.flatMap(({ role, text }) => (role === "system" ? text.split(/\n+/) : []));
    expect(words.sort()).toEqual(["Be brief.", "It is Monday."].slice(skipped));
  });

  test("adds turns", () => {
    const added = [assistant("Seven."), user("Sure?")];
    expect(edited((body) => dialect.addTurns(body, added)).turns.map(gist)).toEqual(
      [...request.turns, ...added].map(gist),
    );
  });
});

test.each([
  "/v1/models",
  "/v1/messages/count_tokens",
  "/v1/threads/t1/messages",
  "/v1/responses/r1",
  "/v1beta/models/m:embedContent",
])("%s is no model call", (path) => {
  expect(dialectAt(path)).toBeUndefined();
});
