import { asArray, asObject, isObject, type JsonObject, type JsonPath } from "../../core/index.ts";
import type { DialectDefinition, WireError } from "../dialect.ts";
import { sseFrame } from "../frames.ts";
import { addParagraph, type Edit, valueAt } from "../splice.ts";
import { field, keyOf, listOf } from "./fields.ts";
import { readReply, slotsIn } from "./reply.ts";
import { readRequest, readState } from "./request.ts";
import { writeReply, writeRequest, writeStream, writeTurns } from "./write.ts";

function errorBody({ status, message, codes }: WireError): JsonObject {
  return { error: { code: status, message, status: status < 500 ? "FAILED_PRECONDITION" : "UNAVAILABLE", ...codes } };
}

function append(body: JsonObject, path: JsonPath, items: unknown[]): Edit {
  const list = valueAt(body, path);
  if (Array.isArray(list)) return { op: "extend", path, at: "end", value: items };
  return { op: "set", path, value: [...listOf(list), ...items] };
}

export const gemini: DialectDefinition = {
  endpoint: /\/models\/[^:]{1,256}:(?:generateContent|streamGenerateContent)$/,
  isVersioned: true,
  modelAt: "path",
  framing: (path) => (/[?&](?:%24|\$)?alt=sse\b/.test(path) ? "sse" : "array"),
  keyHeader: "x-goog-api-key",
  readRequest,
  readState,
  readReply,
  readStream: (reply) => (event) => readReply(event, reply),
  slotsIn,

  labelResult(body, resultPath, label) {
    // An `error` key is this dialect's flag, so the label goes there unless the tool has put something else in it.
    const path = [...resultPath, "response"];
    const response = valueAt(body, path);
    if (!isObject(response)) return [{ op: "set", path, value: { error: label, output: response } }];
    if (typeof response.error === "string") return [addParagraph(body, [...path, "error"], "start", label)];
    return [{ op: "set", path: [...path, (response.error ?? null) === null ? "error" : "failloud"], value: label }];
  },
  replaceResult: (_body, path, text) => [{ op: "set", path: [...path, "response"], value: { output: text } }],
  addSystemLine(body, line) {
    // The API refuses a system instruction beside cached content.
    if (field(body, "cachedContent")) return [];
    const key = keyOf(body, "systemInstruction");
    if (typeof body[key] === "string") return [addParagraph(body, [key], "end", line)];
    if (asObject(body[key]).parts) return [append(body, [key, "parts"], [{ text: line }])];
    return [{ op: "set", path: [key], value: { parts: [{ text: line }] } }];
  },
  addTurns: (body, turns) => [append(body, ["contents"], writeTurns(turns))],
  addReply({ candidates }) {
    const { content } = asObject(asArray(candidates)[0]);
    return [{ op: "extend", path: ["contents"], at: "end", value: [{ role: "model", ...asObject(content) }] }];
  },

  writeRequest,
  writeReply,
  writeStream,
  errorBody,
  errorFrame: (error) => sseFrame(errorBody(error)),
};
