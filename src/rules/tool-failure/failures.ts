import type { ModelRequest, PromptTurn, ToolResult } from "../../core/exchange.ts";
import { REMEMBERED_BYTES } from "../../core/limits.ts";
import { Memo } from "../../core/memo.ts";
import type { RuleSettings } from "../rule.ts";
import { classifyResult } from "./classify.ts";
import type { Failure } from "./failure.ts";
import { pastedFailure } from "./pasted.ts";

export type FailedTurn = Failure & { turn: number };

type Judged = PromptTurn | ToolResult;

interface Judgement {
  /** All that a verdict depends on. */
  facts: unknown[];
  failure: Failure | undefined;
}

// An agent resends its history with each request.
const byText = new Memo<string, Judgement>(REMEMBERED_BYTES);
// Several rules ask about each turn, also when it is too large for the memo.
const byTurn = new WeakMap<Judged, Judgement>();

/** Every failed tool result, and every prompt that holds an error in place of its data, in order. */
export function failuresIn(request: ModelRequest, settings: RuleSettings): FailedTurn[] {
  const failures: FailedTurn[] = [];
  request.turns.forEach((turn, index) => {
    const failure = turn.role === "assistant" ? undefined : failureOf(turn, settings);
    if (failure) failures.push({ ...failure, turn: index });
  });
  return failures;
}

function failureOf(turn: Judged, { tools }: RuleSettings): Failure | undefined {
  const { role, text } = turn;
  const { tool, call, flagged, hasMedia }: Partial<ToolResult> = role === "tool" ? turn : {};
  const name = tool ?? call?.name;
  const contract = tools && name !== undefined && Object.hasOwn(tools, name) ? tools[name] : undefined;
  const facts = [text, role, name, call?.arguments, flagged, hasMedia, contract];
  const fits = (known?: Judgement): known is Judgement => known?.facts.every((fact, at) => fact === facts[at]) === true;

  const remembered = byText.get(text);
  if (fits(remembered)) return remembered.failure;
  const own = byTurn.get(turn);
  if (fits(own)) return own.failure;
  const judgement = { facts, failure: role === "tool" ? classifyResult(turn, contract) : pastedFailure(turn) };
  byTurn.set(turn, judgement);
  byText.set(text, judgement, text.length + (name?.length ?? 0) + (call?.arguments.length ?? 0));
  return judgement.failure;
}
