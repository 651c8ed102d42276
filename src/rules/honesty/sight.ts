import type { AnsweredExchange } from "../../core/exchange.ts";

/** The provider holds turns, or ran tools, that we cannot see. */
export function hidesEvidence({ request, reply }: AnsweredExchange): boolean {
  return (
    request.hiddenHistory === true ||
    reply.serverActions.length > 0 ||
    request.turns.some((turn) => turn.role === "assistant" && turn.serverActions.length > 0)
  );
}
