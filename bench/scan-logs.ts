// Writes real conversations as the logs that teams have, for bench/scan.ts.
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { asArray, asObject, type JsonObject, parseJson } from "../src/core/index.ts";

const CONTENT_FIELDS = ["content", "text", "output", "instructions", "system", "arguments"];

/** Each copy's texts end in other white space, and its calls have other ids, so that nothing is known from an earlier copy. */
function copyOf(value: unknown, copy: number): unknown {
  const mark = copy.toString(2).replaceAll("0", " ").replaceAll("1", "\n");
  return JSON.parse(JSON.stringify(value), (key, each) => {
    if (typeof each !== "string") return each;
    return CONTENT_FIELDS.includes(key)
      ? each + mark
      : /^(?:tool_)?(?:call_|use_)?id$/.test(key)
        ? `${each}-${copy}`
        : each;
  });
}

const line = (value: unknown): string => `${JSON.stringify(value)}\n`;

/** Every call sends the whole history again. */
function callsIn(messages: JsonObject[]): { sent: JsonObject[]; said: JsonObject }[] {
  return messages.flatMap((said, at) =>
    said.role === "assistant" && at > 0 ? { sent: messages.slice(0, at), said } : [],
  );
}

type Writer = (messages: JsonObject[], id: string, time: number) => [file: string, text: string];

const exchanges: Writer = (messages, _id, time) => [
  "calls.jsonl",
  callsIn(messages)
    .map(({ sent, said }) => line({ time, request: { messages: sent }, response: { choices: [{ message: said }] } }))
    .join(""),
];

const otlp: Writer = (messages, traceId, time) => {
  const spans = callsIn(messages).map(({ sent, said }) => ({
    traceId,
    startTimeUnixNano: `${time}000000`,
    attributes: Object.entries({ input: sent, output: [said] }).map(([side, list]) => ({
      key: `gen_ai.${side}.messages`,
      value: { stringValue: JSON.stringify(list) },
    })),
  }));
  return ["traces.jsonl", line({ resourceSpans: [{ scopeSpans: [{ spans }] }] })];
};

const LANGFUSE = "langfuse.csv";
const langfuse: Writer = (messages, id, time) => {
  const cell = (value: unknown): string => `"${JSON.stringify(value).replaceAll('"', '""')}"`;
  const rows = callsIn(messages).map(({ sent, said }) => `${id},GENERATION,${time},${cell(sent)},${cell(said)}\n`);
  return [LANGFUSE, rows.toReversed().join("")];
};

const claudeCode: Writer = (messages, sessionId, time) => {
  const lines = messages.map(({ role, content, tool_calls, tool_call_id }) => {
    const calls = asArray(tool_calls).map((call) => {
      const { name, arguments: input } = asObject(asObject(call).function);
      return { type: "tool_use", id: asObject(call).id, name, input: parseJson(`${input}`) };
    });
    const blocks =
      role === "tool"
        ? [{ type: "tool_result", tool_use_id: tool_call_id, content }]
        : [{ type: "text", text: content ?? "" }, ...calls];
    const type = role === "assistant" ? role : "user";
    return line({ type, parentUuid: null, sessionId, timestamp: time, message: { role: type, content: blocks } });
  });
  return [`sessions/${sessionId}.jsonl`, lines.join("")];
};

const WRITERS = [exchanges, otlp, langfuse, claudeCode];

/** Returns a function that adds one more copy of the rows to the folder, and tells how many bytes that was. */
export function logWriter(folder: string, rows: JsonObject[]): () => number {
  mkdirSync(join(folder, "sessions"));
  appendFileSync(join(folder, LANGFUSE), "traceId,type,startTime,input,output\n");
  let copy = 0;
  return () => {
    let bytes = 0;
    copy++;
    for (const [at, row] of rows.entries()) {
      const messages = asArray(copyOf(row.messages ?? [], copy)).map(asObject);
      const write = WRITERS[(at + copy) % WRITERS.length] ?? exchanges;
      const [file, text] = row.request
        ? ["calls.jsonl", line({ ...row, request: copyOf(row.request, copy) })]
        : write(messages, `${copy}-${at}`, Date.UTC(2026, 0, 1 + copy));
      appendFileSync(join(folder, file), text);
      bytes += Buffer.byteLength(text);
    }
    return bytes;
  };
}
