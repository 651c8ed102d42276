import { latestUserTurn, type Turn } from "../../core/index.ts";
import type { Observation, Rule } from "../rule.ts";

const REPEATS_WORTH_A_WARNING = 3;
const DEFAULT_REPEAT_CEILING = 20;
const LONGEST_CYCLE = 4;

/** One assistant turn's calls and what came back. */
interface Round {
  turn: number;
  tool: string;
  parts: unknown[];
  isAnswered?: boolean;
}

export const runawayLoop: Rule = {
  id: "runaway-loop",
  on: "request",
  check({ request }, { loop = {} }): Observation[] {
    const rounds = roundsSinceUser(request.turns);
    const last = rounds.at(-1);
    if (!last) return [];
    const where = { turn: last.turn, tool: last.tool };
    if (loop.rounds !== undefined && rounds.length > loop.rounds) {
      const message = `The model has made ${rounds.length} rounds of tool calls without answering, past the ceiling of ${loop.rounds}. Find out why it does not stop before you raise \`loop.rounds\`.`;
      return [{ severity: "error", message, ...where }];
    }
    // A transcript may end on a call that never got its result.
    if (!last.isAnswered) rounds.pop();
    const repeats = Math.max(
      ...Array.from({ length: LONGEST_CYCLE }, (_, index) => trailingRepeats(rounds, index + 1)),
    );
    const isPastCeiling = repeats > (loop.repeats ?? DEFAULT_REPEAT_CEILING);
    if (!isPastCeiling && repeats < REPEATS_WORTH_A_WARNING) return [];
    const message = `The model has made the same call and got the same result ${repeats} times in a row. Give the loop a way to stop; if it is polling on purpose, raise \`loop.repeats\`.`;
    return [{ severity: isPastCeiling ? "error" : "warning", message, ...where }];
  },
};

function roundsSinceUser(turns: Turn[]): Round[] {
  const rounds: Round[] = [];
  const first = latestUserTurn(turns) + 1;
  for (const [index, turn] of turns.slice(first).entries()) {
    const round = rounds.at(-1);
    if (turn.role === "tool" && round) {
      // Media is not compared, so a result that holds some is like no other.
      round.parts.push(turn.hasMedia ? turn : turn.text);
      round.isAnswered = true;
    } else if (turn.role === "assistant" && turn.calls[0]) {
      const parts = turn.calls.flatMap((call) => [call.name, call.arguments]);
      rounds.push({ turn: first + index, tool: turn.calls[0].name, parts });
    }
  }
  return rounds;
}

/** How many times the last `period` rounds stand at the end, back to back. */
function trailingRepeats(rounds: Round[], period: number): number {
  let index = rounds.length - 1;
  while (isSame(rounds[index], rounds[index - period])) index--;
  return Math.floor((rounds.length - 1 - index) / period) + 1;
}

function isSame(a: Round | undefined, b: Round | undefined): boolean {
  return !!a && !!b && a.parts.length === b.parts.length && a.parts.every((part, index) => part === b.parts[index]);
}
