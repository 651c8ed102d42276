import { asArray, asObject, type JsonObject } from "../../core/index.ts";
import type { DialectDefinition, WireError } from "../dialect.ts";
import { sseFrame } from "../frames.ts";
import { addParagraph, valueAt } from "../splice.ts";
import { NOT_RUN, withheldBy } from "../withheld.ts";
import { readReply, readStream, slotsIn } from "./reply.ts";
import { readRequest, readState } from "./request.ts";
import { writeReply, writeRequest, writeStream, writeTurns } from "./write.ts";

function errorBody({ status, message, codes }: WireError): JsonObject {
  return { type: "error", error: { type: status < 500 ? "invalid_request_error" : "api_error", message, ...codes } };
}

export const anthropicMessages: DialectDefinition = {
  // OpenAI's `/threads/ID/messages` is something else.
  endpoint: /\/messages$(?<!\/threads\/[^/]+\/messages)/,
  isVersioned: true,
  modelAt: ["model"],
  framing: () => "sse",
  keyHeader: "x-api-key",
  requiredHeaders: { "anthropic-version": "2023-06-01" },
  readRequest,
  readState,
  readReply,
  readStream,
  slotsIn,

  labelResult(body, path, label) {
    const { status, content } = asObject(valueAt(body, path));
    const paragraph = addParagraph(body, [...path, "content"], "start", label);
    // The API refuses the flag beside a status, and beside a block such as `browser_state`.
    const mayFlag = !status && asArray(content).every((block) => asObject(block).type === "text");
    return mayFlag ? [paragraph, { op: "set", path: [...path, "is_error"], value: true }] : [paragraph];
  },
  replaceResult: (_body, path, text) => [{ op: "set", path: [...path, "content"], value: text }],
  addSystemLine: (body, line) => [addParagraph(body, ["system"], "end", line)],
  addTurns: (_body, turns) => [{ op: "extend", path: ["messages"], at: "end", value: writeTurns(turns) }],
  nextBody: ({ system: _system, tools: _tools, ...body }, replyId) => ({
    ...body,
    messages: [],
    thread: { type: "continue", previous_message_id: replyId },
  }),
  afterWithheld({ thread }) {
    const withheld = withheldBy(asObject(thread).previous_message_id);
    if (!withheld) return [];
    const content = withheld.calls.map(({ id }) => ({ type: "tool_result", tool_use_id: id, content: NOT_RUN }));
    return [
      { op: "set", path: ["thread", "previous_message_id"], value: withheld.id },
      { op: "extend", path: ["messages"], at: "start", value: [{ role: "user", content }] },
    ];
  },
  addReply: ({ content }) => [{ op: "extend", path: ["messages"], at: "end", value: [{ role: "assistant", content }] }],

  writeRequest,
  writeReply,
  writeStream,
  errorBody,
  // The SDKs dispatch on the `event:` line, and drop a frame that has none.
  errorFrame: (error) => sseFrame(errorBody(error), "error"),
};
