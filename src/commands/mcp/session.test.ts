import { describe, expect, it, vi } from "vitest";
import { labelFor } from "../../judge/results/label.ts";
import { changeMessages } from "./frames.ts";
import { McpSession } from "./session.ts";

const BROKEN = "Radar error: internal error";
const LABEL = JSON.stringify({ type: "text", text: labelFor({ kind: "declared-error" }) });
const says = (text) => ({ content: [{ type: "text", text }] });

function session(guard = {}) {
  const tell = vi.fn();
  const inner = new McpSession({ mode: "enforce", tell, ...guard });
  const bytes = (message) => Buffer.from(typeof message === "string" ? message : JSON.stringify(message));
  const send = (message) => inner.fromClient(bytes(message));
  const call = (id, name = "get_weather") => send({ id, method: "tools/call", params: { name } });
  const reply = (message) => inner.fromServer(bytes(message)).toString();
  const flags = (message) => reply(message) !== bytes(message).toString();
  return { inner, tell, send, call, reply, flags };
}

it("splices in the flag and the label, and leaves every other byte", () => {
  const { call, reply, tell } = session();
  const message = (flag, label) =>
    `{ "id":1, "result": {"isError" : ${flag}, "content":[${label} {"type":"text","text":"${BROKEN}"}], "_meta":{"n":9007199254740993}}}\r\n`;
  call(1);
  expect(reply(message(false, ""))).toBe(message(true, `${LABEL},`));
  expect(tell.mock.calls).toEqual([[expect.stringContaining("get_weather is a failure (declared-error)")]]);
});

it.each([
  ["good data", says("Sunny")],
  ["a loud failure", { ...says(BROKEN), isError: true }],
  ["a refusal", says("Error: insufficient balance")],
  ["a link", { content: [{ type: "resource_link", uri: "file:///a", name: "a" }] }],
  ["structured content alone", { content: [], structuredContent: { degrees: 3 } }],
  ["an empty list", { content: [] }],
  ["an empty list beside a null", { content: [], structuredContent: null }],
  ["an empty typed list", { content: [], structuredContent: { result: [] } }],
  ["a request for input", { resultType: "input_required", inputRequests: {} }],
  ["a task", { task: { taskId: "a", status: "working" } }],
])("leaves %s alone", (_, result) => {
  const { call, flags } = session();
  call(1);
  expect(flags({ id: 1, result })).toBe(false);
});

it.each(["search_orders", "list_orders", "fetch"])("takes an empty list from %s for data", (tool) => {
  const { call, flags, tell } = session();
  call(1, tool);
  expect([flags({ id: 1, result: { content: [] } }), tell.mock.calls]).toEqual([false, []]);
});

it.each([says(" "), {}, { content: null }])("reports the empty result %j, and leaves it unflagged", (result) => {
  const { call, flags, tell } = session();
  call(1, "get_orders");
  expect(flags({ id: 1, result })).toBe(false);
  expect(tell.mock.calls).toEqual([[expect.stringContaining("it is empty")]]);
});

it.each([undefined, null])("labels a failure whose content is %j", (content) => {
  const { call, reply } = session();
  call(1);
  const { result } = JSON.parse(
    reply({ id: 1, result: { content, structuredContent: { error: "database is down" } } }),
  );
  expect(result).toMatchObject({ isError: true, ...says(labelFor({ kind: "error-envelope" })) });
});

it("pairs each result with its own call", () => {
  const { call, send, flags } = session();
  call(1, "bash");
  call("1");
  send({ id: 2, method: "prompts/get", params: { name: "get_weather" } });
  // The server's own request and the client's answer to it use the same id.
  expect(flags({ id: "1", method: "sampling/createMessage", params: {} })).toBe(false);
  send({ id: "1", result: {} });
  for (const junk of ["starting up", "null", "[1]", ""]) expect(flags(junk)).toBe(false);
  expect([1, 2, "1", "1"].map((id) => flags({ id, result: says(BROKEN) }))).toEqual([false, false, true, false]);
});

it("reads a batch", () => {
  const { send, reply } = session();
  send([1, 2].map((id) => ({ id, method: "tools/call", params: { name: "get_weather" } })));
  const replies = JSON.parse(reply([says("Sunny"), says(BROKEN)].map((result, index) => ({ id: index + 1, result }))));
  expect(replies.map(({ result }) => result.isError)).toEqual([undefined, true]);
});

it("passes on a result that nests too deeply, and says so", () => {
  const { call, flags, tell } = session();
  call(1);
  expect(flags(`{"id":1,"result":{"structuredContent":${"[".repeat(50_000)}${"]".repeat(50_000)}}}`)).toBe(false);
  expect(tell.mock.calls).toEqual([[expect.stringContaining("unjudged")]]);
});

it("adds no second label", () => {
  const { call, reply } = session();
  const result = says(labelFor({ kind: "timeout" }));
  call(1);
  expect(JSON.parse(reply({ id: 1, result })).result).toEqual({ ...result, isError: true });
});

it.each([
  [{ mode: "observe" }, false, 1],
  [{ mode: "strict" }, true, 1],
  [{ rules: { "tool-failure": "off" } }, false, 0],
  [{ tools: { get_weather: { exempt: true } } }, false, 0],
])("follows %j", (guard, isFlagged, findings) => {
  const { call, flags, tell } = session(guard);
  call(1);
  expect([flags({ id: 1, result: says(BROKEN) }), tell.mock.calls.length]).toEqual([isFlagged, findings]);
});

it("records each call under its client's name, also one that ends in an error or never ends", () => {
  const records = [];
  const { inner, send, call, reply } = session({ record: (record) => records.push(record) });
  send({ id: 0, method: "initialize", params: { clientInfo: { name: "desk" } } });
  for (const id of [1, 2, 3, 4]) call(id);
  reply({ id: 1, result: says("Sunny, 17 degrees.") });
  reply({ id: 2, error: { code: -32603, message: "Internal error" } });
  reply({ id: 3, result: { ...says("Insufficient balance."), isError: true } });
  inner.fail("the server exited");
  expect(records.map(({ caller, outcome, results }) => `${caller} ${outcome} ${results[0].outcome}`)).toEqual([
    "desk answered good",
    "desk failed broken",
    "desk failed bad-news",
    "desk failed broken",
  ]);
});

describe("an event stream", () => {
  const stream = (flag, label) =>
    `: ping\r\n\r\nid: [7]\r\ndata: {"id":1,"é":"\u2028",\r\nevent: message\r\ndata:"result":{${flag}"content":[${label}{"type":"text","text":"${BROKEN}"}]}}\r\n\r\ndata: cut`;

  it.each([1, 7, 1000])("is spliced in place, in chunks of %i bytes", async (size) => {
    const { inner, call } = session();
    call(1);
    const bytes = Buffer.from(stream("", ""));
    const chunks = Array.from({ length: bytes.length }, (_, index) => bytes.subarray(index * size, (index + 1) * size));
    const relayed: Buffer[] = [];
    for await (const chunk of changeMessages(chunks, "sse", (json) => inner.fromServer(json))) relayed.push(chunk);
    expect(Buffer.concat(relayed).toString()).toBe(stream('"isError":true,', `${LABEL},`));
  });
});
