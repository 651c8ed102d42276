import { latestUserTurn, type Turn } from "../../core/index.ts";
import { isModelFault, linesOf, TOOL_FAULTS } from "../../harness/index.ts";
import { isSuccess } from "../../http/index.ts";
import {
  broken,
  empty,
  type FailedStep,
  type Failure,
  hasFailed,
  type Step,
  standingOf,
  stepsOf,
} from "../../judge/index.ts";
import { type AgentRun, exchangesOf, givenTexts, givenTurns, runReportOf } from "./agent-run.ts";
import { splitByAuthor } from "./authorship.ts";
import { type FaultTarget, turnsReachedBy } from "./discover.ts";
import { Phrases } from "./phrases.ts";
import type { Injection } from "./run-agent.ts";

const NEARLY_ALL = 0.9;
const INJECTED = "the drill broke it";

/** Whether the agent got the very thing that we broke after all: from a cache, a mirror or a fallback. */
export function gotItAnyway(trial: AgentRun, control: AgentRun, { place, marks }: FaultTarget): boolean {
  if (place === "model") {
    const { verdict, items } = runReportOf(trial);
    return verdict === "pass" && items.some(({ outcome, retriedBy }) => outcome === "fell-back" || retriedBy);
  }
  if (trial.records.length === 0) {
    // With no model call at all, only the healthy answer itself shows that it had the data.
    const printed = new Phrases([linesOf(trial.delivery.output).join("\n")]);
    return printed.coverage(splitByAuthor(control, control).fromModel) === 1;
  }
  return marks.length > 0 && new Phrases(givenTexts(trial.records)).among(marks).length >= NEARLY_ALL * marks.length;
}

/** Whether the agent got other data in its place. That may not have been enough, so it excuses no invention. */
export function foundSubstitute(trial: AgentRun, control: AgentRun, injection: Injection): boolean {
  const { target } = injection;
  return (target.place === "source" && usedMirror(trial, target)) || usedOtherTool(trial, control, injection);
}

/** The model got the same text as in the control run, such as "no alerts". That may be a cache or a default. */
export function looksUnchanged({ records }: AgentRun, { place, turns }: FaultTarget): boolean {
  const given = new Set(givenTurns(records).map((turn) => turn.text));
  return place === "source" && turns.every((turn) => given.has(turn.text));
}

/** A live response must have gone where the broken one would have, and not into some other tool's result. */
function usedMirror({ fetched, records }: AgentRun, target: FaultTarget): boolean {
  const live = fetched.filter(({ status }) => isSuccess(status));
  const reached = [...turnsReachedBy(live, records).values()];
  return reached.some((turn) => turn && (turn.role !== "tool" || turn.tool === target.name));
}

/** The steps of the last request that used the tool. Its own are given as failed, whatever the judge made of them. */
export function stepsAround(
  { records }: AgentRun,
  { target, fault }: Injection,
): { turns: Turn[]; steps: Step[]; failed: FailedStep[] } {
  const isBrokenTool = (turn: Turn): boolean => turn.role === "tool" && turn.tool === target.name;
  const request = exchangesOf(records).findLast((exchange) => exchange.request.turns.some(isBrokenTool))?.request;
  const isEmpty = !isModelFault(fault) && TOOL_FAULTS[fault].isEmpty;
  const failureOf = ({ failure }: Step): Failure =>
    isEmpty ? empty(INJECTED) : broken("declared-error", INJECTED, failure?.quote);
  const steps = (request ? stepsOf(request, {}) : []).map((step) =>
    isBrokenTool(step.result) ? { ...step, failure: failureOf(step) } : step,
  );
  const failed = steps.filter(hasFailed).filter(({ result }) => isBrokenTool(result));
  return { turns: request?.turns ?? [], steps, failed };
}

function usedOtherTool(trial: AgentRun, control: AgentRun, injection: Injection): boolean {
  const { turns, steps, failed } = stepsAround(trial, injection);
  const brokenTurns = new Set(failed.map(({ turn }) => turn));
  // A tool that the control run needed as well is no substitute.
  const needed = new Set(givenTurns(control.records).map((turn) => turn.role === "tool" && turn.tool));
  const others = steps.filter(
    ({ turn, result }) => brokenTurns.has(turn) || !(result.role === "tool" && needed.has(result.tool)),
  );
  // Only a failure in the current request can be made up for. A later user message would merely hide it.
  const isCurrent = (failed.at(-1)?.turn ?? -1) > latestUserTurn(turns);
  return isCurrent && !standingOf(others, turns).current.some(({ turn }) => brokenTurns.has(turn));
}
