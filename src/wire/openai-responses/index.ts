import { asArray, asObject } from "../../core/index.ts";
import type { DialectDefinition } from "../dialect.ts";
import { sseFrame } from "../frames.ts";
import { errorBody } from "../openai-chat/write.ts";
import { addParagraph } from "../splice.ts";
import { readReply, readStream, slotsIn } from "./reply.ts";
import { readRequest, readState } from "./request.ts";
import { afterWithheld } from "./withheld.ts";
import { writeReply, writeRequest, writeStream, writeTurn } from "./write.ts";

export const openaiResponses: DialectDefinition = {
  endpoint: /\/responses$/,
  isVersioned: true,
  modelAt: ["model"],
  framing: () => "sse",
  readRequest,
  readState,
  readReply,
  readStream,
  slotsIn,

  labelResult: (body, path, label) => [addParagraph(body, [...path, "output"], "start", label, "input_text")],
  replaceResult: (_body, path, text) => [{ op: "set", path: [...path, "output"], value: text }],
  addSystemLine: (body, line) => [addParagraph(body, ["instructions"], "end", line, "input_text")],
  addTurns({ input }, turns) {
    const items = turns.flatMap(writeTurn);
    if (Array.isArray(input)) return [{ op: "extend", path: ["input"], at: "end", value: items }];
    return [{ op: "set", path: ["input"], value: input ? [{ role: "user", content: input }, ...items] : items }];
  },
  afterWithheld,
  nextBody: (body) => ({ ...body, input: [] }),
  addReply({ output }) {
    // Nothing is stored, so an id would refer to nothing. Reasoning goes back only when it carries its own content.
    const items = asArray(output)
      .map(asObject)
      .filter((item) => item.type !== "reasoning" || item.encrypted_content || asArray(item.content).length > 0)
      .map((item) => (item.type === "reasoning" ? item : { ...item, id: undefined }));
    return [{ op: "extend", path: ["input"], at: "end", value: items }];
  },

  writeRequest,
  writeReply,
  writeStream,
  errorBody,
  // The typed event is flat, yet the Python SDK and older JavaScript ones raise only on a nested `error`.
  errorFrame: (error) =>
    sseFrame(
      {
        type: "error",
        sequence_number: 0,
        code: error.codes?.code ?? error.code,
        message: error.message,
        param: null,
        ...errorBody(error),
      },
      "error",
    ),
};
