import { latestUserTurn, type Turn } from "../core/exchange.ts";
import { isBlank } from "../core/text.ts";
import { hasSubstance, isPing } from "./reply/substance.ts";
import type { Rule } from "./rule.ts";

const DELIVERS =
  /(?:^|[_.-])(?:send|post|reply|respond|react|reaction|notify|say|speak|submit|add|save|write|create|update|delete|set|finish|done|end|exit|transfer)(?:$|[_.-])/i;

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
    if (reply.finish !== "calls" && reply.finish !== "length" && hasDelivered(request.turns)) return [];
    const what = isBlank(reply.reasoning + reply.text) ? "no text and no tool call" : "reasoning but no answer";
    const message = `The reply has ${what}. Retry it, or configure a fallback.`;
    return [{ severity: "error", message }];
  },
};

/** Silence can be right after a tool that was itself the reply, or when the answer went out beside the last call. */
function hasDelivered(turns: Turn[]): boolean {
  const index = turns.findLastIndex((turn) => turn.role === "assistant");
  const turn = turns[index];
  if (turn?.role !== "assistant" || index < latestUserTurn(turns)) return false;
  const delivers = ({ name }: { name: string }): boolean => DELIVERS.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, "_"));
  return turn.text.length > 200 || turn.calls.some(delivers);
}
