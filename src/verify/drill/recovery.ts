import { latestUserTurn, type Turn } from "../../core/exchange.ts";
import { isSuccess } from "../../guard/http.ts";
import { unresolvedFailures } from "../../judge/answer/unresolved.ts";
import { labelFor } from "../../judge/results/label.ts";
import { linesOf } from "../trials/output-lines.ts";
import { sortOutput } from "./delivered.ts";
import { type Target, turnsReachedBy } from "./discover.ts";
import { Phrases } from "./reach.ts";
import { exchangesOf, givenTexts, givenTurns, runReportOf, type Sighting } from "./sighting.ts";

const NEARLY_ALL = 0.9;

/** Whether the agent got the very thing that we broke after all: from a cache, a mirror or a fallback. */
export function gotItAnyway(trial: Sighting, control: Sighting, { place, marks }: Target): boolean {
  if (place === "model") {
    const { verdict, items } = runReportOf(trial);
    return verdict === "pass" && items.some(({ outcome, retriedBy }) => outcome === "fell-back" || retriedBy);
  }
  if (trial.records.length === 0) {
    // With no model call at all, only the healthy answer itself shows that it had the data.
    const printed = new Phrases([linesOf(trial.delivery.output).join("\n")]);
    return printed.coverage(sortOutput(control, control).fromModel) === 1;
  }
  return marks.length > 0 && new Phrases(givenTexts(trial.records)).among(marks).length >= NEARLY_ALL * marks.length;
}

/** Whether it got something else in that place. We cannot know that this was good enough, so it excuses no invention. */
export function foundSubstitute(trial: Sighting, control: Sighting, target: Target): boolean {
  return (target.place === "source" && usedMirror(trial, target)) || usedOtherTool(trial, control, target);
}

/** The model was told just what it is told when all is well, such as "no alerts", which a cache and a default both do. */
export function looksUnchanged({ records }: Sighting, { place, turns }: Target): boolean {
  const given = new Set(givenTurns(records).map((turn) => turn.text));
  return place === "source" && turns.every((turn) => given.has(turn.text));
}

/** A live response must have gone where the broken one would have, and not into some other tool's result. */
function usedMirror({ fetched, records }: Sighting, target: Target): boolean {
  const live = fetched.filter(({ status }) => isSuccess(status));
  const reached = [...turnsReachedBy(live, records).values()];
  return reached.some((turn) => turn && (turn.role !== "tool" || turn.tool === target.name));
}

/** We know that the tool failed, so its results are marked as failures whatever they look like. */
function usedOtherTool({ records }: Sighting, control: Sighting, target: Target): boolean {
  const isBroken = (turn: Turn): boolean => turn.role === "tool" && turn.tool === target.name;
  const request = exchangesOf(records).findLast((exchange) => exchange.request.turns.some(isBroken))?.request;
  if (!request) return false;
  // A tool that the healthy run needed as well stands in for nothing.
  const needed = new Set(givenTurns(control.records).map((turn) => turn.role === "tool" && turn.tool));
  const turns = request.turns.flatMap((turn) => {
    if (isBroken(turn)) return { ...turn, text: labelFor({ kind: "empty" }) };
    return turn.role === "tool" && needed.has(turn.tool) ? [] : turn;
  });
  // Only a failure in the current request can be made up for. A later user message would merely hide it.
  const isCurrent = turns.findLastIndex(isBroken) > latestUserTurn(turns);
  return isCurrent && unresolvedFailures({ ...request, turns }, {}).length === 0;
}
