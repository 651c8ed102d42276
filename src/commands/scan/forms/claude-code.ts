import { asArray, asObject, asString, type JsonObject } from "../../../core/index.ts";
import { readContent, textOf } from "../../../wire/index.ts";
import { type Entry, type Form, type Memory, timeOf } from "./form.ts";

const INTERRUPTED = /^\[Request interrupted by user/;
const TURNED_DOWN = /^(?:\[Request interrupted by user|The user doesn't want to (?:proceed with|take) this)/;
/** When one call of a reply fails, the others are cancelled. */
const CANCELLED = /^<tool_use_error>(?:Sibling tool call|Cancelled: parallel tool call)/;
/** Commands that the user runs, and what they print, are logged as the user's messages. */
const LOCAL =
  /^\s*<(?:local-command-|command-(?:name|message)|bash-(?:input|stdout)|task-notification|system-reminder)/;

export const claudeCode: Form = {
  name: "Claude Code",
  reads:
    "Sessions in `~/.claude/projects`, and `--output-format stream-json`. A sub-agent is a conversation of its own",
  hasBookkeeping: true,
  fits: (line) =>
    typeof line.type === "string" &&
    ("parentUuid" in line || "parent_tool_use_id" in line || "leafUuid" in line || "isSnapshotUpdate" in line),
  read(line, memory) {
    const { role, content, id, model, stop_reason } = asObject(line.message);
    const blocks = asArray(content).map(asObject);
    const entry: Entry = { is: "entry", messages: [], thread: threadOf(line, memory), time: timeOf(line.timestamp) };
    const context = (text: unknown): Entry => ({ ...entry, messages: [{ role: "system", content: text }] });
    if (line.isCompactSummary) return [{ ...context(content), isSummary: true }];
    if (line.type === "attachment") return [context(textOf(line.attachment))];
    if (line.type === "assistant") {
      // The program words API errors and its own remarks as the model's.
      const isOwn = line.isApiErrorMessage || model === "<synthetic>";
      const isAside = stop_reason === "tool_use" && blocks.every(({ type }) => type === "text");
      return isOwn ? [] : [{ ...entry, id, model, isAside, messages: [{ role, content }] }];
    }
    if (line.type !== "user") return [];
    if (blocks.some(({ type }) => type === "tool_result")) {
      const ran = blocks.filter(hasRun);
      // Without a message between them, the next answer would be part of the turn that made the call.
      const notRun = blocks.filter((block) => !hasRun(block)).map((block) => context(wordsOf(block)));
      return ran.length > 0 ? [{ ...entry, messages: [{ role, content: ran }] }, ...notRun] : notRun;
    }
    const { text } = readContent(content);
    if (INTERRUPTED.test(text)) return [{ ...entry, interrupts: true, messages: [{ role, content }] }];
    const isContext = line.isMeta || (LOCAL.test(text) && blocks.length <= 1 && !text.includes("<command-message>"));
    return [isContext ? context(content) : { ...entry, messages: [{ role, content }] }];
  },
};

function wordsOf(block: JsonObject): string {
  return readContent(block.content ?? block.text).text;
}

function hasRun(block: JsonObject): boolean {
  const text = wordsOf(block);
  return !TURNED_DOWN.test(text) && !CANCELLED.test(text);
}

/** Older releases log sub-agents among the session's own lines, and only the chain of parents tells them apart. */
function threadOf(line: JsonObject, memory: Memory): string {
  const session = asString(line.sessionId ?? line.session_id) ?? "";
  const agent = asString(line.agentId ?? line.parent_tool_use_id);
  if (!line.isSidechain && !line.parent_tool_use_id) return session;
  if (agent) return `${session} ${agent}`;
  const thread = memory.get(`${line.parentUuid}`) ?? `${session} ${line.uuid}`;
  memory.set(`${line.uuid}`, thread);
  return thread;
}
