import { asArray, asObject, type JsonObject, type JsonPath } from "../../core/index.ts";
import { BEDROCK } from "../bedrock.ts";
import type { DialectDefinition } from "../dialect.ts";
import { addParagraph, type Edit, type End, valueAt } from "../splice.ts";
import { readReply, readStream, slotsIn } from "./reply.ts";
import { readRequest, readState } from "./request.ts";
import { writeReply, writeRequest, writeStream, writeTurns } from "./write.ts";

function addBlock(body: JsonObject, path: JsonPath, at: End, text: string): Edit {
  const value = [{ text }];
  return Array.isArray(valueAt(body, path)) ? { op: "extend", path, at, value } : { op: "set", path, value };
}

export const bedrockConverse: DialectDefinition = {
  ...BEDROCK,
  endpoint: /\/model\/.{1,2048}\/converse(?:-stream)?$/,
  readRequest,
  readState,
  readReply,
  readStream,
  slotsIn,

  labelResult(body, path, label) {
    const { status, content } = asObject(valueAt(body, path));
    const blocks = asArray(content).map(asObject);
    const paragraph =
      typeof blocks[0]?.text === "string"
        ? addParagraph(body, [...path, "content", 0, "text"], "start", label)
        : addBlock(body, [...path, "content"], "start", label);
    // Only some models take a status, so it is set only where the client has sent one.
    const mayFlag = status && blocks.every((block) => "text" in block || "json" in block);
    return mayFlag ? [paragraph, { op: "set", path: [...path, "status"], value: "error" }] : [paragraph];
  },
  // The API refuses a blank text block.
  replaceResult: (_body, path, text) => [
    { op: "set", path: [...path, "content"], value: text.trim() ? [{ text }] : [] },
  ],
  // A stored prompt brings its own system text, and the API refuses another.
  addSystemLine: (body, line) => (body.promptVariables ? [] : [addBlock(body, ["system"], "end", line)]),
  addTurns: (_body, turns) => [{ op: "extend", path: ["messages"], at: "end", value: writeTurns(turns) }],
  addReply: ({ output }) => [{ op: "extend", path: ["messages"], at: "end", value: [asObject(output).message] }],

  writeRequest,
  writeReply,
  writeStream,
};
