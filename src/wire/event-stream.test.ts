import { crc32 } from "node:zlib";
import { expect, test } from "vitest";
import { DIALECTS } from "./dialects.ts";
import { eventMessage } from "./event-stream.ts";
import { readStreamedReply } from "./read-reply.ts";
import { readExchange } from "./recorded.ts";

const converse = DIALECTS["bedrock-converse"];
const EVENTS = [
  { messageStart: { role: "assistant", p: "abcd" } },
  { contentBlockDelta: { contentBlockIndex: 0, delta: { reasoningContent: { text: "Hm." } } } },
  { contentBlockDelta: { contentBlockIndex: 1, delta: { text: "Looking." } } },
  { contentBlockStart: { contentBlockIndex: 2, start: { toolUse: { toolUseId: "t", name: "now" } } } },
  { contentBlockDelta: { contentBlockIndex: 2, delta: { toolUse: { input: "" } } } },
  { contentBlockStop: { contentBlockIndex: 2 } },
  { messageStop: { stopReason: "tool_use" } },
  { metadata: { usage: { inputTokens: 3, cacheReadInputTokens: 900, outputTokens: 7 } } },
];
const READ = { text: "Looking.", reasoning: "Hm.", calls: [{ name: "now", arguments: "{}" }], inputTokens: 903 };
const messages = () =>
  EVENTS.flatMap(Object.entries).map(([type, payload]) => eventMessage(type, JSON.stringify(payload)));

/** With a time stamp and a flag before its other headers. */
function withMoreHeaders(message: Buffer): Buffer {
  const more = Buffer.from("\x05:date\x08\0\0\0\0\0\0\0\x07\x02ok\0", "latin1");
  const whole = Buffer.concat([message.subarray(0, 12), more, message.subarray(12)]);
  for (const at of [0, 4]) whole.writeUInt32BE(whole.readUInt32BE(at) + more.length, at);
  for (const at of [8, whole.length - 4]) whole.writeUInt32BE(crc32(whole.subarray(0, at)), at);
  return whole;
}

test("reads a stream that comes byte by byte, with headers of other types", () => {
  const bytes = [...Buffer.concat(messages().map(withMoreHeaders))].map((byte) => Buffer.of(byte));
  expect(readStreamedReply(converse, "events", bytes)).toMatchObject({ ...READ, stream: { terminated: true } });
});

test("takes no stream with a changed byte for whole", () => {
  const whole = Buffer.concat(messages());
  for (const at of whole.keys()) {
    const { stream } = readStreamedReply(converse, "events", [Buffer.from(whole).fill(whole[at] ^ 1, at, at + 1)]);
    expect(stream.terminated && stream.unreadableFrames === 0).toBe(false);
  }
});

test("reads a log of the events, and says that the bytes are lost in one", () => {
  const row = { url: "/model/m/converse-stream", request: { messages: [] } };
  expect(readExchange({ ...row, response: EVENTS.map((each) => JSON.stringify(each)).join("\n") }).reply).toMatchObject(
    READ,
  );
  expect(() => readExchange({ ...row, stream: messages().join("") })).toThrow("one JSON object a line");
});

test("labels a JSON result beside a cache point, and sets the status that it has", () => {
  const toolResult = { toolUseId: "t", status: "success", content: [{ json: { error: "down" } }] };
  const body = { messages: [{ role: "user", content: [{ toolResult }, { cachePoint: { type: "default" } }] }] };
  const { turns } = converse.readRequest(body, "/model/m/converse");
  expect(turns).toMatchObject([{ role: "tool", text: '{"error":"down"}', hasMedia: false }]);
  expect(converse.labelResult(body, turns[0].path, "FAILED").map(({ value }) => value)).toEqual([
    [{ text: "FAILED" }],
    "error",
  ]);
});
