import {
  type Evidence,
  isBlank,
  type ModelRequest,
  parseJson,
  type Reply,
  type ToolCall,
  type Turn,
} from "../../core/index.ts";
import { leavesOf } from "../steps/arguments.ts";

export interface Answer {
  text: string;
  /** Set when a program parses the answer. `text` is then its fields, so positions in it are none in the reply. */
  data?: unknown;
}

const ANSWER_TOOL =
  /^(?:final_?(?:answer|result|response|output)(?:_\w+)?|(?:submit|provide|give)_?(?:final_?)?answer|present_\w+|structured_?output|attempt_completion|answer|respond(?:_to_user)?|finish|done)$/i;
/** A call in a text protocol that `wire` does not read. */
const WRITTEN_CALL =
  /^Action(?: Input)?:|<(?:tool_call|function_calls|function=|tool_use|invoke )|"(?:action|tool|tool_name)": ?"/m;
const WRITTEN_ANSWER = /final[ _]answer/i;

export function isAnswerCall(call: Pick<ToolCall, "name">): boolean {
  return ANSWER_TOOL.test(call.name);
}

/** A client that wants structured output and gets prose asks again. That turn is its own, and opens no new request. */
export function withoutReprompts(request: ModelRequest): Turn[] {
  const { turns, tools, toolChoice, wantsJson } = request;
  if (!wantsJson && !(toolChoice === "required" && tools?.some(isAnswerCall))) return turns;
  let latest: Turn | undefined;
  return turns.map((turn) => {
    const said = latest;
    // Pydantic AI puts a system message before its complaint.
    if (turn.role !== "system") latest = turn;
    const isRefused = said?.role === "assistant" && said.calls.length === 0 && !dataIn(said.text);
    return turn.role === "user" && isRefused ? { ...turn, role: "system" } : turn;
  });
}

/** What the user is told, or nothing when the agent is still at work. */
export function finalAnswer(reply: Reply, isAnswer: (call: ToolCall) => boolean = isAnswerCall): Answer | undefined {
  // Code may call its tools and give its answer in one go.
  const calls = reply.written?.isFinal ? [] : reply.calls;
  if (reply.finish === "paused" || !calls.every(isAnswer)) return undefined;
  const call = calls.at(-1);
  if (call) return structured(parseJson(call.arguments) ?? call.arguments, reply.text);
  const text = withoutReasoning(reply.text);
  if (isBlank(text) || (!reply.written && isWrittenCall(text) && !WRITTEN_ANSWER.test(text))) return undefined;
  const data = dataIn(text);
  return data ? structured(data, "") : { text };
}

/** The plain values of structured output with their names, as a flat list of JSON fields. */
export function fieldLines(answer: Answer | undefined): string {
  const leaves = answer?.data === undefined ? [] : leavesOf(answer.data);
  const plain = (value: unknown): unknown =>
    typeof value === "string" ? value.slice(0, 200).replaceAll('"', "") : value;
  return leaves.map(({ key, value }) => `"${key}": ${JSON.stringify(plain(value))}`).join("\n");
}

export function mayBeJson(text: string): boolean {
  return /^\s*(?:```(?:json)?\s*)?[[{]/.test(text);
}

function dataIn(text: string): unknown {
  return mayBeJson(text) ? parseJson(text.trim().replace(/^```(?:json)?|```$/g, "")) : undefined;
}

function structured(data: unknown, beside: string): Answer {
  const lines = leavesOf(data).map(({ key, value }) => fieldLine(key, value));
  return { text: [beside, ...lines].join("\n").trim(), data };
}

/** Prose goes on a line of its own. A flag or an error keeps its key, which is what gives it a meaning. */
function fieldLine(key: string, value: unknown): string {
  // A model's rating of its own answer is no value that a tool could have given.
  if (/confidence/i.test(key)) return "";
  return typeof value === "string" && !/error|status/i.test(key) ? value : `"${key}": ${JSON.stringify(value)}`;
}

function isWrittenCall(text: string): boolean {
  return (text.includes(":") || text.includes("<")) && WRITTEN_CALL.test(text);
}

/** Blanks out thinking that a server left in the text. Positions stay as they were. */
export function withoutReasoning(text: string): string {
  if (!text.includes("</think")) return text;
  const close = /<\/think(?:ing)?>/.exec(text);
  const end = close ? close.index + close[0].length : 0;
  return " ".repeat(end) + text.slice(end);
}

export function evidenceIn(answer: Answer, { text, start, end }: Evidence): Evidence {
  return answer.data === undefined ? { text, start, end } : { text };
}
