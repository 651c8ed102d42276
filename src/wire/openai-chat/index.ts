import { asArray, asObject } from "../../core/index.ts";
import type { DialectDefinition } from "../dialect.ts";
import { sseFrame } from "../frames.ts";
import { addParagraph } from "../splice.ts";
import { readReply, readStream, slotsIn } from "./reply.ts";
import { readRequest, readState } from "./request.ts";
import { errorBody, writeReply, writeRequest, writeStream, writeTurn } from "./write.ts";

export const openaiChat: DialectDefinition = {
  endpoint: /\/chat\/completions$/,
  isVersioned: true,
  modelAt: ["model"],
  framing: () => "sse",
  readRequest,
  readState,
  readReply,
  readStream,
  slotsIn,

  labelResult: (body, path, label) => [addParagraph(body, [...path, "content"], "start", label)],
  replaceResult: (_body, path, text) => [{ op: "set", path: [...path, "content"], value: text }],
  addSystemLine(body, line) {
    // Many chat templates allow only one system message.
    const { role } = asObject(asArray(body.messages)[0]);
    return role === "system" || role === "developer"
      ? [addParagraph(body, ["messages", 0, "content"], "end", line)]
      : [{ op: "extend", path: ["messages"], at: "start", value: [{ role: "system", content: line }] }];
  },
  addTurns({ messages }, turns) {
    // Some servers insist on this field and others refuse it. The client's own history shows which.
    const keepsReasoning = asArray(messages).some((message) => asObject(message).reasoning_content !== undefined);
    const value = turns.map((turn) => ({
      ...writeTurn(turn),
      ...(keepsReasoning && turn.role === "assistant" && { reasoning_content: turn.reasoning ?? "" }),
    }));
    return [{ op: "extend", path: ["messages"], at: "end", value }];
  },
  addReply({ choices }) {
    const { message } = asObject(asArray(choices)[0]);
    return [{ op: "extend", path: ["messages"], at: "end", value: [{ role: "assistant", ...asObject(message) }] }];
  },

  writeRequest,
  writeReply,
  writeStream,
  errorBody,
  errorFrame: (error) => sseFrame(errorBody(error)),
};
