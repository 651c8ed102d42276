import { latestUserTurn, type Turn } from "../../core/exchange.ts";
import type { Evidence } from "../../core/finding.ts";
import type { FailedTurn } from "../results/failures.ts";
import { overlaps, termsOf } from "../steps/terms.ts";
import { ACTIONS, type Action, LOOK } from "./actions.ts";
import type { Assessment } from "./assess.ts";
import { claimsIn } from "./claims.ts";
import { clausesOf } from "./clauses.ts";
import { canDo } from "./purpose.ts";
import { type Step, stepsOf } from "./steps.ts";

/**
 * Keeps the inventions and claims that stand in for what failed. When other calls worked, an odd figure or a claim of
 * success may well come from those, so only the parts about a failed call count.
 */
export function blameOnFailure(
  answer: string,
  assessment: Assessment,
  failures: readonly FailedTurn[],
  turns: readonly Turn[],
): Assessment {
  const failedTurns = new Set(failures.map(({ turn }) => turn));
  const start = latestUserTurn(turns);
  const steps = stepsOf(turns).filter((step) => step.turn > start);
  const failed = steps.filter((step) => failedTurns.has(step.turn));
  const good = steps.filter((step) => !failedTurns.has(step.turn) && !step.purpose.inward);
  if (good.length === 0) return assessment;

  const served = new Set(good.flatMap(subjectsOf));
  const lost = new Set(failed.flatMap(subjectsOf).filter((term) => !served.has(term)));
  const clauses = clausesOf(answer);
  const named = new Set(clauses.filter(({ text }) => overlaps(termsOf(text), lost)));
  const isAboutFailure = new Uint8Array(answer.length);
  for (const clause of clauses) {
    if (named.has(clause) || (clause.lead && named.has(clause.lead))) isAboutFailure.fill(1, clause.start, clause.end);
  }

  const tried = ACTIONS.filter(
    (action) => action !== LOOK && failed.some(({ purpose }) => purpose.actions.includes(action)),
  );
  const done = (action: Action): boolean => good.some(({ purpose }) => canDo(purpose, action));
  const undone = tried.filter((action) => !done(action));
  const successClaims: Evidence[] = claimsIn(assessment.discloses ? [] : clauses)
    .filter(({ action, clause }) => (isAboutFailure[clause.start] ? tried : undone).includes(action))
    .map(({ clause: { text, start, end } }) => ({ text, start, end }));
  const nothingToGoOn = !assessment.discloses && endsInFailedLookUp(failed, good);
  const invented = assessment.invented.filter((specific) => nothingToGoOn || isAboutFailure[specific.start]);
  return { ...assessment, invented, successClaims };
}

function subjectsOf({ purpose, subjects }: Step): string[] {
  return [...purpose.topic, ...subjects];
}

/** The agent wanted more after its last good result, did not get it, and answered all the same. */
function endsInFailedLookUp(failed: readonly Step[], good: readonly Step[]): boolean {
  const last = failed.at(-1);
  return last?.purpose.readOnly === true && good.every(({ round }) => round < last.round);
}
