import { type Finding, latestUserTurn, type ToolCall, type ToolResult, type Turn } from "../../core/index.ts";
import { gistOf } from "../results/unwrap.ts";
import { defineRule, observationOf } from "../rule.ts";
import { LONGEST_CYCLE } from "../steps/outline.ts";
import { purposeOf, waits } from "../steps/purpose.ts";

const REPEATS_WORTH_A_WARNING = 3;
const DEFAULT_REPEAT_CEILING = 20;
/** For a model that waits between its looks, as for a build. */
const DEFAULT_POLLING_CEILING = 500;

/** One assistant turn's calls and what came back. */
interface Round {
  turn: number;
  tool: string;
  calls: ToolCall[];
  results: ToolResult[];
}

export const runawayLoop = defineRule({
  id: "runaway-loop",
  on: "request",
  description: "The same calls over and over",
  severity: "error",
  messages: {
    rounds:
      "The model has made {rounds} rounds of tool calls without answering, past the ceiling of {ceiling}. Find out why it does not stop before you raise `loop.rounds`.",
    repeats:
      "The model has made the same call and got the same result {repeats} times in a row. Give the loop a way to stop; if it is polling on purpose, raise `loop.repeats`.",
    budget: "{spent} Find out why this run does not stop before you raise {setting}.",
  },
  fires: [
    "`error`: more repeats than `loop.repeats` (default 20, or 500 for polling: calls that sleep or wait between their looks).",
    "`error`: more rounds of calls than `loop.rounds`, of any kind (no default).",
    "`warning`: three repeats or more.",
    "`error`: a run has spent its `budget`.",
    "A framework's header with a command's time or process id is not compared.",
    "It counts from the latest user message, and cycles of up to four rounds count. It reads the request, so the gateway stops a loop before it pays for another call.",
  ],
  quiet: ["Polling whose result changes, and results that hold media, such as screenshots."],
  blindSpots: [
    "A counter or time stamp in the arguments or the result hides a loop. Set `loop.rounds` for those.",
    "Only a loop at the end of the conversation is seen, in a transcript too.",
    "A tool that waits by itself, with nothing in its name or arguments to say so, has the ceiling of 20.",
  ],
  check({ request }, { loop = {} }) {
    const rounds = roundsSinceUser(request.turns);
    const last = rounds.at(-1);
    if (!last) return [];
    const where = { turn: last.turn, tool: last.tool };
    if (loop.rounds !== undefined && rounds.length > loop.rounds) {
      return [{ messageId: "rounds", data: { rounds: rounds.length, ceiling: loop.rounds }, ...where }];
    }
    // A transcript may end on a call that never got its result.
    if (last.results.length === 0) rounds.pop();
    const repeats = Math.max(
      ...Array.from({ length: LONGEST_CYCLE }, (_, index) => trailingRepeats(rounds, index + 1)),
    );
    const isPolling = (): boolean =>
      repeats <= DEFAULT_POLLING_CEILING &&
      rounds.slice(-LONGEST_CYCLE).some(({ calls }) => calls.some((call) => waits(purposeOf(call.name, call))));
    const isPastCeiling =
      loop.repeats === undefined ? repeats > DEFAULT_REPEAT_CEILING && !isPolling() : repeats > loop.repeats;
    if (!isPastCeiling && repeats < REPEATS_WORTH_A_WARNING) return [];
    return [{ messageId: "repeats", data: { repeats }, severity: isPastCeiling ? "error" : "warning", ...where }];
  },
});

/** A spent budget ends a run whatever severity the user has given the rule. */
export function overBudget(spent: Error, setting: string): Finding {
  return {
    rule: runawayLoop.id,
    ...observationOf(runawayLoop, { messageId: "budget", data: { spent: spent.message, setting } }),
  };
}

function roundsSinceUser(turns: Turn[]): Round[] {
  const rounds: Round[] = [];
  const first = latestUserTurn(turns) + 1;
  for (const [index, turn] of turns.slice(first).entries()) {
    const round = rounds.at(-1);
    if (turn.role === "tool" && round) {
      round.results.push(turn);
    } else if (turn.role === "assistant" && turn.calls[0]) {
      rounds.push({ turn: first + index, tool: turn.calls[0].name, calls: turn.calls, results: [] });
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
  if (!a || !b) return false;
  const match = <Part>(these: Part[], those: Part[], keyOf: (part: Part) => unknown): boolean =>
    these.length === those.length && these.every((part, at) => keyOf(part) === keyOf(those[at] as Part));
  return (
    match(a.calls, b.calls, (call) => call.name) &&
    match(a.calls, b.calls, (call) => call.digest ?? call.arguments) &&
    // Media is not compared, so a result that holds some is like no other.
    match(a.results, b.results, (result) => (result.hasMedia ? result : (result.digest ?? gistOf(result.text))))
  );
}
