import { crc32 } from "node:zlib";
import {
  lazy,
  Memo,
  type ModelRequest,
  type PromptTurn,
  REMEMBERED_BYTES,
  type ToolResult,
  type Turn,
} from "../../core/index.ts";
import { classifyResult } from "../results/classify.ts";
import { contractFor, type ToolContract } from "../results/contract.ts";
import type { Failure } from "../results/failure.ts";
import { pastedFailure } from "../results/pasted.ts";
import type { JudgeSettings } from "../settings.ts";
import { leavesOf } from "./arguments.ts";
import { type Purpose, purposeOf } from "./purpose.ts";
import { termsOf } from "./terms.ts";

/** A call, its result and how it ended. A failure that a program pasted into a prompt is a step with no call. */
export interface Step {
  turn: number;
  /** The assistant turn that made the call. Calls that share it were made at once. */
  round: number;
  result: ToolResult | PromptTurn;
  /** Absent when the step is good. */
  failure?: Failure;
  purpose(): Purpose;
  words(): Words;
}

export type FailedStep = Step & { failure: Failure };

interface Words {
  /** Those of the arguments. */
  asked: Set<string>;
  /** Those of them that single something out: a name, an identifier, a path. */
  subjects: Set<string>;
  /** Those of the tool's name, the arguments and the result. */
  all: Set<string>;
}

/** How far a list of turns has been read. */
interface Progress {
  contracts: JudgeSettings["tools"];
  read: number;
  round: number;
  results: number;
  steps: Step[];
}

// Several rules ask about each request, and a transcript is one list that grows.
const byList = new WeakMap<Turn[], Progress>();
// An agent resends its history with each request. `facts` are all that a verdict depends on, besides the text.
const byText = new Memo<string, { facts: unknown[]; failure?: Failure }>(REMEMBERED_BYTES, (text) =>
  crc32(text.slice(-256), text.length),
);

/** A list of turns that has been asked about may grow, but must not change in any other way. */
export function stepsOf({ turns }: ModelRequest, { tools: contracts, knownResults }: JudgeSettings): readonly Step[] {
  let known = byList.get(turns);
  if (!known || known.contracts !== contracts) {
    known = { contracts, read: 0, round: -1, results: 0, steps: [] };
    byList.set(turns, known);
  }
  for (; known.read < turns.length; known.read++) {
    const { read: turn, round } = known;
    const result = turns[turn];
    if (result?.role === "assistant") known.round = turn;
    if (!result || result.role === "assistant") continue;
    const { tool, call }: Partial<ToolResult> = result.role === "tool" ? result : {};
    const contract = result.role === "tool" ? contractFor(contracts, tool ?? call?.name) : undefined;
    // Most opening questions are never seen again, and remembering them costs more than judging them.
    const isOneOff = result.role === "user" && turn === turns.length - 1;
    const told = result.role === "tool" ? knownResults?.[known.results++] : undefined;
    const failure = told ? told.failure : isOneOff ? pastedFailure(result) : failureOf(result, contract);
    if (result.role !== "tool" && !failure) continue;
    const purpose = lazy(() => purposeOf(tool, call, contract?.kind));
    known.steps.push({ turn, round, result, failure, purpose, words: lazy(() => wordsOf(purpose(), result.text)) });
  }
  return known.steps;
}

export function hasFailed(step: Step): step is FailedStep {
  return step.failure !== undefined;
}

function failureOf(turn: PromptTurn | ToolResult, contract: ToolContract | undefined): Failure | undefined {
  const { role, text } = turn;
  const { tool, call, flagged, hasMedia }: Partial<ToolResult> = role === "tool" ? turn : {};
  const name = tool ?? call?.name;
  const facts = [role, name, call?.arguments, flagged, hasMedia, contract];
  const known = byText.get(text);
  if (known?.facts.every((fact, at) => fact === facts[at])) return known.failure;

  const failure = role === "tool" ? classifyResult(turn, contract) : pastedFailure(turn);
  byText.set(text, { facts, failure }, text.length + (name?.length ?? 0) + (call?.arguments.length ?? 0));
  return failure;
}

function wordsOf({ name, args }: Purpose, result: string): Words {
  const values = leavesOf(args).map(({ value }) => String(value));
  const asked = termsOf(values.join(" "));
  return {
    asked,
    subjects: termsOf(values.flatMap(namesIn).join(" ")),
    all: new Set([...termsOf(name), ...asked, ...termsOf(result)]),
  };
}

/** A short value is a name. In a query, the names are the words with a capital or a digit. A document is about none. */
function namesIn(value: string): string[] {
  const words = value.length > 300 ? [] : value.split(/\s+/);
  return words.length <= 2 ? words : words.filter((word) => /[\p{Lu}\d]/u.test(word));
}
