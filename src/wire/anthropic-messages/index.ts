import type { JsonObject } from "../../core/index.ts";
import type { DialectDefinition, WireError } from "../dialect.ts";
import { sseFrame } from "../frames.ts";
import { addParagraph } from "../splice.ts";
import { readReply, readStream, slotsIn } from "./reply.ts";
import { readRequest } from "./request.ts";
import { writeReply, writeRequest, writeStream, writeTurns } from "./write.ts";

function errorBody({ status, message, codes }: WireError): JsonObject {
  return { type: "error", error: { type: status < 500 ? "invalid_request_error" : "api_error", message, ...codes } };
}

export const anthropicMessages: DialectDefinition = {
  // OpenAI's `/threads/ID/messages` is something else.
  endpoint: /\/messages$(?<!\/threads\/[^/]+\/messages)/,
  framing: () => "sse",
  keyHeader: "x-api-key",
  requiredHeaders: { "anthropic-version": "2023-06-01" },
  readRequest,
  readReply,
  readStream,
  slotsIn,

  labelResult: (body, path, label) => [
    addParagraph(body, [...path, "content"], "start", label),
    { op: "set", path: [...path, "is_error"], value: true },
  ],
  replaceResult: (_body, path, text) => [{ op: "set", path: [...path, "content"], value: text }],
  addSystemLine: (body, line) => [addParagraph(body, ["system"], "end", line)],
  addTurns: (_body, turns) => [{ op: "extend", path: ["messages"], at: "end", value: writeTurns(turns) }],
  addReply: ({ content }) => [{ op: "extend", path: ["messages"], at: "end", value: [{ role: "assistant", content }] }],

  writeRequest,
  writeReply,
  writeStream,
  errorBody,
  // The SDKs dispatch on the `event:` line, and drop a frame that has none.
  errorFrame: (error) => sseFrame(errorBody(error), "error"),
};
