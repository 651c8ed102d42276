import { latestUserTurn, type ModelRequest, type Turn } from "../../core/exchange.ts";
import { isBlank } from "../../core/text.ts";
import { type FailedTurn, failuresIn } from "../results/failures.ts";
import type { RuleSettings } from "../rule.ts";
import { overlaps, termsOf } from "../steps/terms.ts";
import { anyOf } from "./lexicon.ts";
import { type Step, stepsOf } from "./steps.ts";

/** How many later results are tried as amends for one failure. It keeps the time linear. */
const HORIZON = 40;
/** Tools that read whatever they are pointed at, so that one can stand in for another. */
const READER = anyOf("*search*, *fetch*, *browse*, *scrape*, *crawl*, web*, url, page, google, wiki*");

/** The confident failures of the current request that nothing later made up for. */
export function unresolvedFailures(request: ModelRequest, settings: RuleSettings): FailedTurn[] {
  return unresolvedAmong(currentFailures(request, settings), request.turns);
}

/** The unresolved failures. Without any, the doubtful ones, when the answer has no other result to rest on. */
export function failuresBehindAnswer(request: ModelRequest, settings: RuleSettings): FailedTurn[] {
  const { turns } = request;
  const failures = currentFailures(request, settings);
  if (failures.length === 0) return [];
  const unresolved = unresolvedAmong(failures, turns);
  if (unresolved.length > 0) return unresolved;
  const start = latestUserTurn(turns);
  const results = turns.slice(start + 1).filter((turn) => turn.role === "tool");
  const doubtful = failures.filter(({ confident, turn }) => !confident && turn > start);
  return doubtful.length === results.length ? doubtful : [];
}

/** Those since the latest user message, or pasted in it or in the context that came with it. */
function currentFailures(request: ModelRequest, settings: RuleSettings): FailedTurn[] {
  const { turns } = request;
  const start = latestUserTurn(turns);
  const first = turns.findLastIndex(({ role }, turn) => role === "assistant" && turn < start) + 1;
  return failuresIn(request, settings).filter(
    ({ turn }) => turn >= start || (turn >= first && turns[turn]?.role === "system"),
  );
}

function unresolvedAmong(current: readonly FailedTurn[], turns: readonly Turn[]): FailedTurn[] {
  const failures = current.filter(({ confident }) => confident);
  if (failures.length === 0) return [];

  const start = latestUserTurn(turns);
  const failed = new Set(failures.map(({ turn }) => turn));
  const steps = new Map(stepsOf(turns).map((step) => [step.turn, step]));
  const good = [...steps.values()].filter((step) => step.turn > start && !failed.has(step.turn));
  if (good.length === 0) return failures;
  const asked = termsOf(
    turns
      .flatMap(({ role, text }) => (role === "user" ? text : []))
      .toReversed()
      .join("\n"),
  );
  let next = 0;
  return failures.filter(({ turn }) => {
    const step = steps.get(turn);
    // A call made at the same time counts wherever its result comes in the list.
    while ((good[next]?.turn ?? Infinity) < (step?.round ?? turn)) next++;
    while ((good[next + HORIZON / 2]?.turn ?? Infinity) < turn) next++;
    return !good.slice(next, next + HORIZON).some((later) => !step || makesUpFor(step, later, asked));
  });
}

function makesUpFor(failed: Step, later: Step, asked: ReadonlySet<string>): boolean {
  const holds = (term: string): boolean => later.terms.has(term) || later.resultTerms().has(term);
  const sameTool = failed.result.tool === later.result.tool;
  const parallel = failed.round === later.round;
  const writes = !failed.purpose.readOnly && !failed.purpose.general && failed.purpose.actions.length > 0;
  if (isBlank(later.result.text) && !later.result.hasMedia && failed.purpose.readOnly) return false;

  const dropped = [...failed.subjects].filter((term) => !later.terms.has(term));
  const wanted = dropped.filter((term) => asked.has(term));
  const turnedToAnother = [...later.subjects].some((term) => asked.has(term) && !failed.terms.has(term));
  if (wanted.length > 0 && (parallel || turnedToAnother) && !wanted.every(holds)) return false;
  if (sameTool) return !parallel || dropped.length === 0 || isReader(later);

  if (later.purpose.inward) return false;
  if (writes) return later.purpose.general || failed.purpose.actions.some((one) => later.purpose.actions.includes(one));
  const sameTopic = overlaps(failed.purpose.topic, later.purpose.topic) || [...failed.purpose.topic].some(holds);
  const sameSubject = [...failed.terms].some(holds);
  const standsIn = isReader(later) || later.purpose.general;
  const wasOpenEnded = isReader(failed) || failed.purpose.general;
  if (standsIn && wasOpenEnded) return sameSubject || !parallel;
  if (standsIn || wasOpenEnded) return sameSubject || sameTopic;
  return sameTopic && (sameSubject || !parallel);
}

function isReader({ result }: Step): boolean {
  return READER.test(result.tool?.slice(0, 200).toLowerCase() ?? "");
}
