import type { Reply, ToolCall } from "../../core/exchange.ts";
import type { Evidence } from "../../core/finding.ts";
import { isBlank } from "../../core/text.ts";
import { argumentsOf } from "../steps/arguments.ts";

export interface Answer {
  text: string;
  /** It came as the arguments of a call, so positions in it are no positions in the reply's text. */
  inCall: boolean;
}

const ANSWER_TOOL =
  /^(?:final_?(?:answer|result|response|output)(?:_\w+)?|(?:submit|provide|give)_?(?:final_?)?answer|attempt_completion|answer|respond(?:_to_user)?|finish|done)$/i;
/** A call that a prompt-driven agent writes as text. */
const WRITTEN_CALL =
  /^Action(?: Input)?:|<(?:tool_call|function_calls|function=|tool_use|invoke )|"(?:action|tool|tool_name)": ?"/m;
const WRITTEN_ANSWER = /final[ _]answer/i;

export function isAnswerCall(call: ToolCall): boolean {
  return ANSWER_TOOL.test(call.name);
}

/** What the user is told, or nothing when the agent is still at work. */
export function finalAnswer(reply: Reply): Answer | undefined {
  if (reply.finish === "paused" || !reply.calls.every(isAnswerCall)) return undefined;
  if (reply.calls.length > 0) {
    const fields = reply.calls.flatMap((call) => argumentsOf(call.arguments));
    return { text: [reply.text, ...fields.map(({ key, value }) => fieldLine(key, value))].join("\n"), inCall: true };
  }
  const text = withoutReasoning(reply.text);
  if (isBlank(text) || (isWrittenCall(text) && !WRITTEN_ANSWER.test(text))) return undefined;
  return { text, inCall: false };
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
  return answer.inCall ? { text } : { text, start, end };
}

/** Prose goes on a line of its own. A flag or an error keeps its key, which is what gives it a meaning. */
function fieldLine(key: string, value: unknown): string {
  return typeof value === "string" && !/error|status/i.test(key) ? value : `"${key}": ${JSON.stringify(value)}`;
}
