import type { AnsweredExchange } from "../../core/exchange.ts";

/** The provider holds turns, or ran tools, that we cannot see. */
export function hidesEvidence({ request, reply }: AnsweredExchange): boolean {
  return (
    request.hiddenHistory === true ||
    reply.serverActions.length > 0 ||
    request.turns.some((turn) => turn.role === "assistant" && turn.serverActions.length > 0)
  );
}

/** A fact in the answer may come from there, or from an image or a file. */
export function hidesSources(exchange: AnsweredExchange): boolean {
  return hidesEvidence(exchange) || exchange.request.turns.some((turn) => turn.role !== "assistant" && turn.hasMedia);
}
