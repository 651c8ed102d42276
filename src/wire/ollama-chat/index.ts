import { asObject } from "../../core/index.ts";
import type { DialectDefinition } from "../dialect.ts";
import { openaiChat } from "../openai-chat/index.ts";
import { slotsOfMessage } from "../openai-chat/reply.ts";
import { readReply, readRequest, readStream } from "./read.ts";
import { line, writeReply, writeRequest, writeStream, writeTurn } from "./write.ts";

export const ollamaChat: DialectDefinition = {
  endpoint: /\/api\/chat$/,
  modelAt: ["model"],
  framing: () => "lines",
  readRequest,
  readState: () => ({}),
  readReply,
  readStream,
  slotsIn: ({ message }) => slotsOfMessage(asObject(message), ["message"]),

  labelResult: openaiChat.labelResult,
  replaceResult: openaiChat.replaceResult,
  addSystemLine: openaiChat.addSystemLine,
  addTurns: (_body, turns) => [{ op: "extend", path: ["messages"], at: "end", value: turns.map(writeTurn) }],
  addReply: ({ message }) => [{ op: "extend", path: ["messages"], at: "end", value: [message] }],

  writeRequest,
  writeReply,
  writeStream,
  errorBody: ({ message }) => ({ error: message }),
  errorFrame: ({ message }) => line({ error: message }),
};
