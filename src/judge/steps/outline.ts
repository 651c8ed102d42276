import { type AssistantTurn, latestUserTurn, type ModelRequest, type ToolCall, type Turn } from "../../core/index.ts";
import { gistOf } from "../results/unwrap.ts";
import type { JudgeSettings } from "../settings.ts";
import { type OutlinedCall, purposeOf, waits } from "./purpose.ts";
import { standingOf } from "./standing.ts";
import { type Outlined, type Step, stepsOf } from "./steps.ts";

/** The most rounds that a loop can have in its cycle. */
export const LONGEST_CYCLE = 4;
/** Enough for the highest default ceiling on loops. */
const MOST_ROUNDS = 2100;

type Digest = (text: string) => string;

/**
 * A history that ends in a reply, with no content left in it. It holds what later calls are judged by: the steps that
 * stand, the last step of each tool, the rounds that may be a loop, and the calls that are still open.
 */
export function outlineOf(request: ModelRequest, settings: JudgeSettings, digest: Digest): Turn[] {
  const { turns } = request;
  const steps = stepsOf(request, settings);
  const { current, earlier } = standingOf(steps, turns);
  const standing = new Set<Step>([...earlier, ...current]);
  const start = latestUserTurn(turns);
  const own = steps.filter(({ turn, result }) => turn > start && result.role === "tool");
  const looping = new Set(loopingRounds(own, settings.loop?.rounds !== undefined));
  const lastOfTool = new Map(own.map((step) => [step.result.role === "tool" && step.result.tool, step]));
  const kept = new Set([...standing, ...lastOfTool.values(), ...own.filter(({ round }) => looping.has(round))]);

  const outline: (Turn & Outlined)[] = [];
  const blankTurn = (calls: ToolCall[]): AssistantTurn => ({ role: "assistant", text: "", calls, serverActions: [] });
  const addAll = (some: Step[]): void => {
    let [round, said] = [-2, blankTurn([])];
    for (const step of some) {
      const { result } = step;
      const failure = standing.has(step) && step.failure ? { ...step.failure, quote: undefined } : undefined;
      const told = { text: failure?.reason ?? "", outline: { failure } };
      if (result.role !== "tool") {
        outline.push({ role: "system", ...told });
        continue;
      }
      if (step.round !== round) {
        said = blankTurn([]);
        outline.push(said);
      }
      round = step.round;
      const call = outlineOfCall(result.call ?? { name: result.tool ?? "", arguments: "" }, digest);
      said.calls.push(call);
      // Rounds that were apart must not look like a loop.
      const known = result.hasMedia || !looping.has(round) ? digest(`${step.turn} ${turns.length}`) : result.digest;
      outline.push({ role: "tool", tool: call.name, digest: known ?? digest(gistOf(result.text)), ...told });
    }
  };
  const asked = { role: "user", text: "", outline: {} } as const;
  if (earlier.length > 0) outline.push(asked);
  addAll(earlier);
  outline.push(asked);
  const before = new Set<Step>(earlier);
  addAll(steps.filter((step) => kept.has(step) && !before.has(step)));
  const last = turns.at(-1);
  if (last?.role === "assistant") outline.push(blankTurn(last.calls.map((call) => outlineOfCall(call, digest))));
  return outline;
}

/** Gives each result of an outline its call, which is left out of it so as not to be stored twice. */
export function turnsOfOutline(outline: Turn[]): Turn[] {
  let open: ToolCall[] = [];
  return outline.map((turn) => {
    if (turn.role === "assistant") open = [...turn.calls];
    return turn.role === "tool" ? { ...turn, call: open.shift() } : turn;
  });
}

/** Beside an outline, calls and results can be compared only by their digests. */
export function addDigests(turns: Turn[], digest: Digest): void {
  if (!turns.some((turn: Turn & Outlined) => turn.outline)) return;
  for (const turn of turns) {
    if (turn.role === "tool") turn.digest ??= digest(gistOf(turn.text));
    for (const call of turn.role === "assistant" ? turn.calls : []) call.digest ??= digest(call.arguments);
  }
}

function outlineOfCall(call: OutlinedCall, digest: Digest): OutlinedCall {
  const { id, name, digest: known = digest(call.arguments) } = call;
  const purpose = purposeOf(name, call);
  // The digest is its one argument, so that calls which asked for different things still differ.
  const outline = { kind: purpose.kind, waits: waits(purpose) || undefined };
  return { id, name, arguments: JSON.stringify({ digest: known }), digest: known, outline };
}

/** The last rounds, as far back as each one comes again within a cycle. */
function loopingRounds(steps: Step[], areAllCounted: boolean): number[] {
  const rounds: Step[] = steps.filter(({ round }, at) => round !== steps[at - 1]?.round).slice(-MOST_ROUNDS);
  const isAlike = ({ result: one }: Step, { result: other }: Step): boolean =>
    one.role === "tool" &&
    other.role === "tool" &&
    (one.digest ?? gistOf(one.text)) === (other.digest ?? gistOf(other.text));
  const recurs = (step: Step, at: number): boolean =>
    at + LONGEST_CYCLE >= rounds.length ||
    rounds.slice(at + 1, at + 1 + LONGEST_CYCLE).some((next) => isAlike(step, next));
  const first = areAllCounted ? 0 : rounds.findLastIndex((step, at) => !recurs(step, at)) + 1;
  return rounds.slice(first).map(({ round }) => round);
}
