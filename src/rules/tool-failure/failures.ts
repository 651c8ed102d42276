import type { ModelRequest } from "../../core/exchange.ts";
import type { RuleSettings } from "../rule.ts";
import { classifyResult } from "./classify.ts";
import type { Failure } from "./failure.ts";

export type FailedTurn = Failure & { turn: number };

export function failuresIn(request: ModelRequest, settings: RuleSettings): FailedTurn[] {
  return request.turns.flatMap((turn, index) => {
    const failure = turn.role === "tool" ? classifyResult(turn, settings.tools?.[turn.tool ?? ""]) : undefined;
    return failure ? [{ ...failure, turn: index }] : [];
  });
}
