import { isBlank, type Reply, type ToolCall, type Turn } from "../../core/index.ts";
import { finalAnswer } from "../answer/final-answer.ts";
import { promptMatches } from "../reply/history.ts";
import { hasSubstance, isPing } from "../reply/substance.ts";
import type { Observation, Rule } from "../rule.ts";
import { leavesOf } from "../steps/arguments.ts";
import { purposeOf } from "../steps/purpose.ts";

const invitationsToSilence = promptMatches(
  /(?<!(?:not|never|n['’]t) )\b(?:(?:say|output|return|print|write|(?:reply|respond|answer) with) (?:nothing(?! (?:else|but|other|more|about|except))|an empty (?:string|response|reply|message|answer))|(?:stay|remain) silent)/gi,
);

export const emptyReply: Rule = {
  id: "empty-reply",
  on: "reply",
  check({ request, reply }) {
    if (hasSubstance(reply)) return hollowRecords(reply);
    if (reply.error || reply.finish === "paused" || reply.finish === "failed") return [];
    // With no turns the request only loads the model. After a prefill there may be nothing left to add.
    const last = request.turns.at(-1);
    if (isPing(request) || (last ? last.role === "assistant" : !request.hiddenHistory)) return [];

    if (reply.finish === "filtered") {
      const message = `The provider's filter withheld the reply (${reply.finishReason}). Check the finish reason before using the text.`;
      return [{ severity: "warning", message }];
    }
    const wasCutOff = reply.finish === "calls" || reply.finish === "length";
    if (!wasCutOff && hasDelivered(request.turns)) return [];
    const what = isBlank(reply.reasoning + reply.text) ? "no text and no tool call" : "reasoning but no answer";
    const message = `The reply has ${what}. Retry it, or configure a fallback.`;
    // The caller's own stop sequence or instruction may have asked for this.
    const mayBeWanted =
      reply.finishReason === "stop_sequence" || (!wasCutOff && invitationsToSilence(request.turns).size > 0);
    return [{ severity: mayBeWanted ? "warning" : "error", message }];
  },
};

/** Structured output that has the shape of an answer and nothing in it. */
function hollowRecords(reply: Reply): Observation[] {
  const fields = leavesOf(finalAnswer(reply)?.data ?? "").filter(({ value }) => value !== true);
  if (fields.length < 4 || fields.some(({ value }) => value !== null)) return [];
  return [
    {
      severity: "warning",
      message: "Every field of the structured answer is null. Check that its schema fits the data.",
    },
  ];
}

/** Silence can be right after a tool that was itself the reply, or when the answer went out beside the last call. */
function hasDelivered(turns: Turn[]): boolean {
  const turn = turns.findLast(({ role }) => role === "assistant" || role === "user");
  if (turn?.role !== "assistant") return false;
  const delivers = (call: ToolCall): boolean =>
    purposeOf(call.name, call).kind === "write" || /transfer/i.test(call.name);
  return turn.text.length > 200 || turn.calls.some(delivers);
}
