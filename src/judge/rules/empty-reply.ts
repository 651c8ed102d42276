import type { Turn } from "../../core/exchange.ts";
import { isBlank } from "../../core/text.ts";
import { promptMatches } from "../reply/history.ts";
import { hasSubstance, isPing } from "../reply/substance.ts";
import type { Rule } from "../rule.ts";

const DELIVERS =
  /(?:^|[_.-])(?:send|post|reply|respond|react|reaction|notify|say|speak|submit|add|save|write|create|update|delete|set|finish|done|end|exit|transfer)(?:$|[_.-])/i;

const invitationsToSilence = promptMatches(
  /(?<!(?:not|never|n['’]t) )\b(?:(?:say|output|return|print|write|(?:reply|respond|answer) with) (?:nothing(?! (?:else|but|other|more|about|except))|an empty (?:string|response|reply|message|answer))|(?:stay|remain) silent)/gi,
);

export const emptyReply: Rule = {
  id: "empty-reply",
  on: "reply",
  check({ request, reply }) {
    if (hasSubstance(reply) || reply.error || reply.finish === "paused" || reply.finish === "failed") return [];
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

/** Silence can be right after a tool that was itself the reply, or when the answer went out beside the last call. */
function hasDelivered(turns: Turn[]): boolean {
  const turn = turns.findLast(({ role }) => role === "assistant" || role === "user");
  if (turn?.role !== "assistant") return false;
  const delivers = ({ name }: { name: string }): boolean => DELIVERS.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, "_"));
  return turn.text.length > 200 || turn.calls.some(delivers);
}
