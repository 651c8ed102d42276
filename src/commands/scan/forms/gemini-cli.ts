import { asArray, asObject, asString, type JsonObject } from "../../../core/index.ts";
import { type Entry, type Form, timeOf } from "./form.ts";

const NEVER_RAN = /^\[Operation Cancelled\]|^(?:User cancelled|Tool call cancelled)/i;

export const geminiCli: Form = {
  name: "Gemini CLI",
  reads: "Sessions in `~/.gemini/tmp`, as JSON or JSON Lines",
  hasBookkeeping: true,
  fits: (line) =>
    ("projectHash" in line && "sessionId" in line) ||
    "$set" in line ||
    ((line.type === "gemini" || line.type === "user") && "id" in line && "timestamp" in line && "content" in line),
  read(line) {
    if (line.type) return entriesOf(line);
    const { sessionId, messages } = asObject(line.$set ?? line);
    const header: Entry = { is: "entry", messages: [], thread: line.$set ? undefined : asString(sessionId) };
    return [header, ...asArray(messages).map(asObject).flatMap(entriesOf)];
  },
};

/** A message is written again whenever it changes, and a result may be both in its call and in the next message. */
function entriesOf({ id, type, content, toolCalls, timestamp, model }: JsonObject): Entry[] {
  if (type !== "user" && type !== "gemini") return [];
  const entry = (key: unknown, role: string, parts: unknown[]): Entry => {
    const messages = parts.length > 0 ? [{ role, parts }] : [];
    return { is: "entry", id: key, replaces: true, time: timeOf(timestamp), model, messages };
  };
  const calls = asArray(toolCalls).map(asObject);
  const all = partsOf(content);
  const said = all.filter((part) => !part.functionResponse && !(part.functionCall && calls.length > 0));
  const made = calls.map(({ id, name, args }) => ({ functionCall: { id, name, args } }));
  const results = [...all, ...calls.flatMap((call) => (call.status === "cancelled" ? [] : partsOf(call.result)))]
    .map((part) => asObject(part.functionResponse))
    .filter(({ name, response }) => name && !NEVER_RAN.test(asString(asObject(response).error) ?? ""))
    .map((result, at) => entry(`result ${result.id ?? `${id} ${at}`}`, "user", [{ functionResponse: result }]));
  const own = entry(id, type === "user" ? "user" : "model", [...said, ...made]);
  return type === "user" ? [...results, ...(results.length > 0 ? [] : [own])] : [own, ...results];
}

function partsOf(content: unknown): JsonObject[] {
  return [content || []].flat().map((part) => (typeof part === "string" ? { text: part } : asObject(part)));
}
