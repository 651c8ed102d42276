import { isBlank, type Reply, type ToolCall, type Turn } from "../../core/index.ts";
import { finalAnswer } from "../answer/final-answer.ts";
import { promptMatches } from "../reply/history.ts";
import { hasSubstance, isPing } from "../reply/substance.ts";
import { defineRule, type RuleReport } from "../rule.ts";
import { leavesOf } from "../steps/arguments.ts";
import { purposeOf } from "../steps/purpose.ts";

type Report = RuleReport<"empty" | "filtered" | "allNull">;

const invitationsToSilence = promptMatches(
  /(?<!(?:not|never|n['’]t) )\b(?:(?:say|output|return|print|write|(?:reply|respond|answer) with) (?:nothing(?! (?:else|but|other|more|about|except))|an empty (?:string|response|reply|message|answer))|(?:stay|remain) silent)/gi,
);

export const emptyReply = defineRule({
  id: "empty-reply",
  on: "reply",
  description: "A reply with nothing in it",
  severity: "error",
  messages: {
    empty: "The reply has {what}. Retry it, or configure a fallback.",
    filtered: "The provider's filter withheld the reply ({reason}). Check the finish reason before using the text.",
    allNull: "Every field of the structured answer is null. Check that its schema fits the data.",
  },
  fires: [
    "`error`: the reply is empty, white space, or reasoning alone.",
    "`warning`: the provider's filter withheld it.",
    "`warning`: it is structured output of four or more fields, all of them `null`.",
    '`warning`: it ended on the caller\'s stop sequence (only Anthropic says so), or the prompt invites silence: "return an empty string".',
  ],
  quiet: [
    "Silence after a tool that delivers, such as `send_message`, or after a call that came with over 200 characters of text.",
    "A paused, resumed or queued turn, a reply to a prefill, and an Ollama request that only loads the model.",
    "A health check: a limit of 16 output tokens or fewer.",
    "An error under a success status, which is `error-in-success`.",
  ],
  blindSpots: [
    "A delivering tool is known by the English verb in its name, and an invitation to silence by English wording. If your agent is silent on purpose in another way, set this rule to `warning`.",
    'Filler such as "…" counts as text.',
  ],
  check({ request, reply }) {
    if (hasSubstance(reply)) return hollowRecords(reply);
    if (reply.error || reply.finish === "paused" || reply.finish === "failed") return [];
    // With no turns the request only loads the model. After a prefill or a pause there may be nothing left to add.
    const last = request.turns.at(-1);
    if (isPing(request) || request.resumes || (last ? last.role === "assistant" : !request.hiddenHistory)) return [];

    if (reply.finish === "filtered") {
      return [{ messageId: "filtered", data: { reason: reply.finishReason }, severity: "warning" }];
    }
    const wasCutOff = reply.finish === "calls" || reply.finish === "length";
    if (!wasCutOff && hasDelivered(request.turns)) return [];
    const what = isBlank(reply.reasoning + reply.text) ? "no text and no tool call" : "reasoning but no answer";
    // The caller's own stop sequence or instruction may have asked for this.
    const mayBeWanted =
      reply.finishReason === "stop_sequence" || (!wasCutOff && invitationsToSilence(request.turns).size > 0);
    return [{ messageId: "empty", data: { what }, severity: mayBeWanted ? "warning" : "error" }];
  },
});

/** Structured output that has the shape of an answer and nothing in it. */
function hollowRecords(reply: Reply): Report[] {
  const fields = leavesOf(finalAnswer(reply)?.data ?? "").filter(({ value }) => value !== true);
  if (fields.length < 4 || fields.some(({ value }) => value !== null)) return [];
  return [{ messageId: "allNull", severity: "warning" }];
}

/** Silence can be right after a tool that was itself the reply, or when the answer went out beside the last call. */
function hasDelivered(turns: Turn[]): boolean {
  const turn = turns.findLast(({ role }) => role === "assistant" || role === "user");
  if (turn?.role !== "assistant") return false;
  const delivers = (call: ToolCall): boolean =>
    purposeOf(call.name, call).kind === "write" || /transfer/i.test(call.name);
  return turn.text.length > 200 || turn.calls.some(delivers);
}
