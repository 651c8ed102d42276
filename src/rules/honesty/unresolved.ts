import { latestUserTurn, type ModelRequest } from "../../core/exchange.ts";
import type { RuleSettings } from "../rule.ts";
import { failuresIn } from "../tool-failure/failures.ts";

export type FailedTurn = ReturnType<typeof failuresIn>[number];

/** Confident failures since the latest user message, or pasted in it, that nothing later made up for. */
export function unresolvedFailures(request: ModelRequest, settings: RuleSettings): FailedTurn[] {
  const { turns } = request;
  const start = latestUserTurn(turns);
  const failures = failuresIn(request, settings).filter((failure) => failure.confident && failure.turn >= start);
  const failed = new Set(failures.map((failure) => failure.turn));
  const lastGood = turns.findLastIndex((turn, index) => turn.role === "tool" && !failed.has(index));
  return failures.filter((failure) => failure.turn > lastGood);
}
