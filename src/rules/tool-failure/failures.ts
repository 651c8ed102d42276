import type { ModelRequest, PromptTurn, ToolResult } from "../../core/exchange.ts";
import type { RuleSettings } from "../rule.ts";
import { classifyResult } from "./classify.ts";
import type { ToolContract } from "./contract.ts";
import type { Failure } from "./failure.ts";
import { pastedFailure } from "./pasted.ts";

export type FailedTurn = Failure & { turn: number };

interface Judgement {
  text: string;
  contract: ToolContract | undefined;
  failure: Failure | undefined;
}

// Several rules ask about the same turns, and a transcript is judged once for each of its replies.
const judgements = new WeakMap<PromptTurn | ToolResult, Judgement>();

/** Every failed tool result, and every prompt that holds an error in place of its data, in order. */
export function failuresIn(request: ModelRequest, settings: RuleSettings): FailedTurn[] {
  return request.turns.flatMap((turn, index) => {
    const failure = turn.role === "assistant" ? undefined : failureOf(turn, settings);
    return failure ? [{ ...failure, turn: index }] : [];
  });
}

function failureOf(turn: PromptTurn | ToolResult, { tools = {} }: RuleSettings): Failure | undefined {
  const name = turn.role === "tool" ? (turn.tool ?? turn.call?.name) : undefined;
  const contract = name !== undefined && Object.hasOwn(tools, name) ? tools[name] : undefined;
  const known = judgements.get(turn);
  if (known && known.contract === contract && known.text === turn.text) return known.failure;
  const failure = turn.role === "tool" ? classifyResult(turn, contract) : pastedFailure(turn);
  judgements.set(turn, { text: turn.text, contract, failure });
  return failure;
}
