import { lazy, type ModelRequest, type PromptTurn, type ToolResult, type Turn } from "../../core/index.ts";
import { classifyResult } from "../results/classify.ts";
import { contractFor, type ToolContract } from "../results/contract.ts";
import { doubted, type Failure } from "../results/failure.ts";
import { pastedFailure } from "../results/pasted.ts";
import type { JudgeSettings } from "../settings.ts";
import { leavesOf } from "./arguments.ts";
import { type OutlinedCall, type Purpose, purposeOf } from "./purpose.ts";
import type { ResultCache } from "./result-cache.ts";
import { termsOf } from "./terms.ts";

/** A call, its result and how it ended. A failure that a program pasted into a prompt is a step with no call. */
export interface Step {
  turn: number;
  /** The assistant turn that made the call. Calls that share it were made at once. */
  round: number;
  result: (ToolResult | PromptTurn) & Outlined;
  /** Absent when the step is good. */
  failure?: Failure;
  purpose(): Purpose;
  words(): Words;
}

/** A turn whose text is not known comes with how it ended. */
export interface Outlined {
  outline?: { failure?: Failure };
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

/** A list of turns that has been asked about may grow, but must not change in any other way. */
export function stepsOf({ turns }: ModelRequest, settings: JudgeSettings): readonly Step[] {
  const { tools: contracts, knownResults, endings, resultCache } = settings;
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
    const { tool, call, isDerived }: Partial<ToolResult> = result.role === "tool" ? result : {};
    const stated = result.role === "tool" ? contractFor(contracts, tool ?? call?.name) : undefined;
    const contract = isDerived && stated ? { kind: stated.kind, exempt: stated.exempt } : stated;
    const told = result.role === "tool" ? knownResults?.[known.results++] : undefined;
    const isRead = told !== undefined || endings?.has(result);
    const found = isRead ? (told?.failure ?? endings?.get(result)) : failureOf(result, contract, resultCache);
    const failure = found && doubted(found, !("outline" in result) && mayHaveAskedForIt(call));
    if (result.role !== "tool" && !failure) continue;
    const purpose = lazy(() => purposeOf(tool, call, contract?.kind));
    known.steps.push({ turn, round, result, failure, purpose, words: lazy(() => wordsOf(purpose(), result.text)) });
  }
  return known.steps;
}

export function hasFailed(step: Step): step is FailedStep {
  return step.failure !== undefined;
}

/** A file or a command's output may be an error on purpose, which only the call's arguments would show. */
function mayHaveAskedForIt(call?: OutlinedCall): boolean {
  return call?.outline?.kind === "file" || call?.outline?.kind === "shell";
}

function failureOf(turn: Step["result"], contract?: ToolContract, cache?: ResultCache): Failure | undefined {
  if (turn.outline) return turn.outline.failure;
  const classify = (): Failure | undefined =>
    turn.role === "tool" ? classifyResult(turn, contract) : pastedFailure(turn);
  if (!cache) return classify();
  const { tool, call, flagged, hasMedia }: Partial<ToolResult> = turn.role === "tool" ? turn : {};
  const facts = [turn.role, tool ?? call?.name, call?.arguments, flagged, hasMedia, contract];
  return cache.failureOf(turn.text, facts, classify);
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
