import type { ToolResult, Turn } from "../../core/exchange.ts";
import { lazy } from "../../core/lazy.ts";
import { argumentsOf } from "../steps/arguments.ts";
import { termsOf } from "../steps/terms.ts";
import { type Purpose, purposeOf } from "./purpose.ts";

/** A tool result, with what its call was about. */
export interface Step {
  turn: number;
  /** The assistant turn that made the call. Calls that share it were made at once. */
  round: number;
  result: ToolResult;
  purpose: Purpose;
  /** The words of the arguments. */
  terms: Set<string>;
  /** Those of them that single something out: a name, an identifier, a path. */
  subjects: Set<string>;
  resultTerms(): Set<string>;
}

export function stepsOf(turns: readonly Turn[]): Step[] {
  let round = -1;
  return turns.flatMap((result, turn) => {
    if (result.role === "assistant") round = turn;
    if (result.role !== "tool") return [];
    const values = argumentsOf(result.call?.arguments ?? "").map(({ value }) => String(value));
    return {
      turn,
      round,
      result,
      purpose: purposeOf(result.tool ?? ""),
      terms: termsOf(values.join(" ")),
      subjects: termsOf(values.flatMap(namesIn).join(" ")),
      resultTerms: lazy(() => termsOf(result.text)),
    };
  });
}

/** A short value is a name. In a longer one, such as a query, the names are the words with a capital or a digit. */
function namesIn(value: string): string[] {
  const words = value.split(/\s+/, 200);
  return words.length <= 2 ? words : words.filter((word) => /[\p{Lu}\d]/u.test(word));
}
