import { asObject, asString, isObject, type JsonObject } from "../../../core/index.ts";
import { isMessage } from "../../../wire/index.ts";
import { type Entry, type Form, timeOf } from "./form.ts";

const KINDS = /^(?:session_meta|response_item|turn_context|event_msg|compacted)$/;
const NEVER_RAN = /^(?:Wall time: .*\n)?aborted(?: by user.*)?$|^(?:exec command|patch) rejected by user$/;

export const codex: Form = {
  name: "Codex",
  reads: "Rollouts in `~/.codex/sessions`",
  hasBookkeeping: true,
  fits: (line) => (isObject(line.payload) && KINDS.test(`${line.type}`)) || isOldHeader(line) || isOldMark(line),
  read(line) {
    const { timestamp, payload = line } = line;
    const [type, item] = [isOldHeader(line) ? "session_meta" : line.type, asObject(payload)];
    const entry: Entry = { is: "entry", messages: [], time: timeOf(timestamp) };
    const system = (content: unknown): unknown[] => (content ? [{ role: "system", content }] : []);
    if (type === "session_meta") {
      const instructions = asObject(item.base_instructions).text ?? item.instructions;
      return [{ ...entry, thread: asString(item.id), messages: system(instructions) }];
    }
    if (type === "turn_context") return [{ ...entry, model: item.model }];
    if (type === "compacted") return [{ ...entry, isSummary: true, messages: system(item.message) }];
    if (type === "event_msg") return item.type === "turn_aborted" ? [{ ...entry, interrupts: true }] : [];
    // All that came before a compaction is in the file.
    const isRead = isMessage(item) && item.type !== "reasoning" && item.type !== "compaction";
    if (!isRead) return [];
    if (NEVER_RAN.test(asString(item.output) ?? "")) return [{ ...entry, messages: system(item.output) }];
    return [{ ...entry, messages: [item], isAside: item.phase === "commentary" }];
  },
};

// Older releases wrote a header, and then bare items with marks between them.

function isOldHeader(line: JsonObject): boolean {
  return /^(?:git,)?id,instructions,timestamp$/.test(Object.keys(line).sort().join());
}

function isOldMark(line: JsonObject): boolean {
  return line.record_type === "state" && Object.keys(line).length === 1;
}
