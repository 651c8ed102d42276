import { crc32 } from "node:zlib";
import type { ModelRequest, PromptTurn, ToolResult, Turn } from "../../core/exchange.ts";
import { REMEMBERED_BYTES } from "../../core/limits.ts";
import { Memo } from "../../core/memo.ts";
import type { RuleSettings } from "../rule.ts";
import { classifyResult } from "./classify.ts";
import type { Failure } from "./failure.ts";
import { pastedFailure } from "./pasted.ts";

export type FailedTurn = Failure & { turn: number };

type Contracts = RuleSettings["tools"];

interface Judgement {
  /** All that a verdict depends on, besides the text. */
  facts: unknown[];
  failure: Failure | undefined;
}

// Several rules ask about each request, and a transcript is one list that grows.
const byList = new WeakMap<Turn[], { contracts: Contracts; read: number; failures: FailedTurn[] }>();
// An agent resends its history with each request.
const byText = new Memo<string, Judgement>(REMEMBERED_BYTES, (text) => crc32(text.slice(-256), text.length));

/**
 * Every failed tool result, and every prompt that holds an error in place of its data, in order. A list of turns that
 * has been asked about may grow, but must not change in any other way.
 */
export function failuresIn({ turns }: ModelRequest, { tools: contracts }: RuleSettings): readonly FailedTurn[] {
  let known = byList.get(turns);
  if (!known || known.contracts !== contracts) {
    known = { contracts, read: 0, failures: [] };
    byList.set(turns, known);
  }
  for (; known.read < turns.length; known.read++) {
    const turn = turns[known.read];
    if (!turn || turn.role === "assistant") continue;
    // Most opening questions are never seen again, and remembering them costs more than judging them.
    const isOneOff = turn.role === "user" && known.read === turns.length - 1;
    const failure = isOneOff ? pastedFailure(turn) : failureOf(turn, contracts);
    if (failure) known.failures.push({ ...failure, turn: known.read });
  }
  return known.failures;
}

function failureOf(turn: PromptTurn | ToolResult, contracts: Contracts): Failure | undefined {
  const { role, text } = turn;
  const { tool, call, flagged, hasMedia }: Partial<ToolResult> = role === "tool" ? turn : {};
  const name = tool ?? call?.name;
  const contract = contracts && name !== undefined && Object.hasOwn(contracts, name) ? contracts[name] : undefined;
  const facts = [role, name, call?.arguments, flagged, hasMedia, contract];
  const known = byText.get(text);
  if (known?.facts.every((fact, at) => fact === facts[at])) return known.failure;

  const failure = role === "tool" ? classifyResult(turn, contract) : pastedFailure(turn);
  byText.set(text, { facts, failure }, text.length + (name?.length ?? 0) + (call?.arguments.length ?? 0));
  return failure;
}
