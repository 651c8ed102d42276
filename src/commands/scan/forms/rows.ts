import { asArray, asObject, asString, type JsonObject, parseJson } from "../../../core/index.ts";
import { isMessage } from "../../../wire/index.ts";
import { type Form, field, timeOf } from "./form.ts";

const OF_A_REQUEST = ["messages", "input", "contents", "model", "prompt", "previous_response_id", "conversation"];

export function timeOfRow(row: JsonObject): number | undefined {
  return timeOf(row.time ?? row.timestamp ?? field(row, "createdAt"));
}

export const exchanges: Form = {
  name: "Exchanges",
  reads: "Rows with `request`, and `response` or `stream`",
  fits({ request, api }) {
    const body = asObject(parseJson(asString(request) ?? "null") ?? request);
    return Boolean(request && api) || OF_A_REQUEST.some((key) => key in body);
  },
  read: (row) => [{ is: "call", row: { ...row, time: timeOfRow(row) } }],
};

export const transcripts: Form = {
  name: "Transcripts",
  reads: "Rows with `messages`, in any dialect or as LangChain, Pydantic AI or the AI SDK keeps them",
  fits: ({ messages }) => asArray(messages).some(isMessage),
  read: (row) => [{ is: "transcript", row: { ...row, time: timeOfRow(row) } }],
};

export const sharegpt: Form = {
  name: "ShareGPT",
  reads: "Rows with `conversations`",
  fits: ({ conversations }) => asArray(conversations).some(isMessage),
  read({ id, system, tools, conversations: messages }) {
    const list = asArray(parseJson(asString(tools) ?? "null") ?? tools);
    return [{ is: "transcript", row: { id, system, messages, tools: list.length > 0 ? list : undefined } }];
  },
};

export const looseMessages: Form = {
  name: "Messages",
  reads: "A list of such messages, or a run of lines with one each",
  fits: isMessage,
  read: (message) => [{ is: "entry", messages: [message], time: timeOfRow(message) }],
};
