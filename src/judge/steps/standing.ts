import { latestUserTurn, type ToolCall, type Turn } from "../../core/index.ts";
import { contractFor } from "../results/contract.ts";
import { isBroken } from "../results/failure.ts";
import { isTestRun } from "../results/shell.ts";
import type { JudgeSettings } from "../settings.ts";
import { isViewer, programOf } from "./command.ts";
import { actionsOf, isOpenEnded, onlyReads, type Purpose, purposeOf, topicOf } from "./purpose.ts";
import { type FailedStep, hasFailed, type Step } from "./steps.ts";
import { overlaps, termsOf } from "./terms.ts";

/** Where the work on the user's latest request has got to. */
export interface Standing {
  /** The failures of this request that nothing has made up for. */
  current: FailedStep[];
  /** The same of the request before, which this one may follow up. */
  earlier: FailedStep[];
  /** This request's good steps, other than notes. */
  good: Step[];
  /** One of its steps may have changed something, which a second run would change again. */
  hasWritten: boolean;
}

const MALFORMED = /validation|invalid|required|format|pars(?:e|ing)/i;
// These two keep the time linear.
const MOST_FAILURES = 60;
const HORIZON = 60;

export function standingOf(
  steps: readonly Step[],
  turns: readonly Turn[],
  contracts?: JudgeSettings["tools"],
): Standing {
  const start = requestStart(turns, latestUserTurn(turns));
  const before = requestStart(
    turns,
    turns.findLastIndex(({ role }, turn) => role === "user" && turn < start),
  );
  const recent = steps.slice(steps.findLastIndex(({ turn }) => turn < before) + 1);
  if (!recent.some(hasFailed)) return { current: [], earlier: [], good: [], hasWritten: false };

  const isNote = (step: Step): boolean => step.purpose().kind === "note";
  const work = recent.filter((step) => !isNote(step));
  const requests = turns.flatMap(({ role, text }) => (role === "user" ? text : []));
  const wanted = termsOf(requests.toReversed().join("\n"));
  const standing = recent
    .filter(hasFailed)
    .slice(-MOST_FAILURES)
    .filter((step) => {
      // A call made at the same time counts wherever its result comes in the list.
      const later = recent.filter((other) => other !== step && (other.round === step.round || other.turn > step.turn));
      return !later.slice(0, HORIZON).some((other) => makesUpFor(step, other, wanted));
    });
  return {
    current: standing.filter(({ turn }) => turn >= start),
    earlier: standing.filter(({ turn, result }) => turn < start && result.role === "tool"),
    good: work.filter(({ turn, failure }) => turn >= start && (!failure || failure.faint)),
    hasWritten:
      work.some((step) => step.turn >= start && mayHaveWritten(step)) ||
      callsWithoutResult(
        recent.filter(({ turn }) => turn >= start),
        turns,
      ).some((call) => mayWrite(purposeOf(call.name, call, contractFor(contracts, call.name)?.kind))),
  };
}

/** Whether the request ended with nothing but broken steps. */
export function isAllBroken(steps: readonly Step[], turns: readonly Turn[]): boolean {
  const start = requestStart(turns, latestUserTurn(turns));
  const own = steps.filter(({ turn }) => turn >= start);
  const isDown = ({ failure }: Step): boolean => isBroken(failure);
  return own.some(isDown) && own.every((step) => isDown(step) || step.purpose().kind === "note");
}

/** A call that returned nothing counts, and so does a write that timed out, which may yet have arrived. */
function mayHaveWritten({ failure, purpose }: Step): boolean {
  if (failure?.kind === "timeout" && purpose().kind === "write") return true;
  return (!failure || failure.faint === true || failure.outcome === "empty") && mayWrite(purpose());
}

/** A tool whose name tells nothing counts. */
function mayWrite(purpose: Purpose): boolean {
  const { kind, command = "" } = purpose;
  if (kind === "note" || onlyReads(purpose)) return false;
  return kind !== "shell" || !isViewer(purpose) || command.includes(">");
}

/** A block of code has one log for all its calls, so a call may have run and have no step of its own. */
function callsWithoutResult(steps: readonly Step[], turns: readonly Turn[]): ToolCall[] {
  const rounds = new Map<number, Map<string | undefined, boolean | undefined>>();
  for (const { round, result } of steps) {
    if (result.role === "tool") rounds.set(round, (rounds.get(round) ?? new Map()).set(result.tool, result.flagged));
  }
  return [...rounds].flatMap(([round, hasRaised]) => {
    const turn = turns[round];
    const calls = turn?.role === "assistant" ? turn.calls.filter(({ freeForm }) => freeForm) : [];
    const raised = calls.findIndex(({ name }) => hasRaised.get(name));
    return (raised === -1 ? calls : calls.slice(0, raised)).filter(({ name }) => !hasRaised.has(name));
  });
}

/** A request takes in the context that came with the user's message. */
function requestStart(turns: readonly Turn[], userTurn: number): number {
  let start = Math.max(0, userTurn);
  while (start > 0 && ["user", "system"].includes(turns[start - 1]?.role ?? "")) start--;
  return start;
}

function makesUpFor(failed: FailedStep, later: Step, wanted: ReadonlySet<string>): boolean {
  // Whoever made the outline knew more, and found that it did not.
  if (later.result.outline) return false;
  const [tried, next] = [failed.purpose(), later.purpose()];
  const isSameTool = tried.name === next.name;
  // A tool that now says "none" works again, and it is that answer which stands.
  const isMended = isSameTool && later.turn > failed.turn && failed.failure.outcome === "broken";
  if (later.failure && !later.failure.faint && !(isMended && later.failure.outcome !== "broken")) return false;
  if (next.kind === "note" && !isSameTool) return false;
  if (failed.result.role !== "tool") return next.kind !== "write";
  if (tried.kind === "shell" && failed.failure.outcome === "bad-news") return runsAgain(failed, later);

  const [was, is] = [failed.words(), later.words()];
  const holds = (term: string): boolean => is.all.has(term);
  const isParallel = failed.round === later.round;
  const dropped = [...was.subjects].filter((term) => !is.asked.has(term));
  // A call that was turned down for its form is put right by changing just what the user said.
  if (isSameTool && !isParallel && MALFORMED.test(failed.failure.quote ?? "") && overlaps(was.asked, is.asked))
    return true;
  // What the user named cannot be swapped for something else.
  const lost = dropped.filter((term) => wanted.has(term) && !holds(term));
  const turnedToAnother = [...is.subjects].some((term) => wanted.has(term) && !was.asked.has(term));
  if (lost.length > 0 && (isParallel || turnedToAnother || tried.kind === "web")) return false;
  if (isSameTool && tried.kind !== "shell") return !isParallel || dropped.length === 0 || isOpenEnded(next);

  const topic = [...topicOf(tried)];
  const sharesSubject = [...was.asked].some(holds);
  // Nor can a source that the user named, as in "ask DeepWiki".
  if (tried.kind === "web" && topic.some((term) => wanted.has(term) && !holds(term))) return false;
  const isSameQuery =
    "query" in tried.args && "query" in next.args && [...was.asked].filter((term) => is.asked.has(term)).length > 1;
  if (isSameQuery && tried.kind === "search" && next.kind === "search") return true;
  if (tried.kind === "write") {
    const isSameDeed = actionsOf(tried).some((action) => actionsOf(next).includes(action));
    if (onlyReads(next)) return false;
    if (tried.path && tried.path === next.path) return true;
    return overlaps(was.subjects, is.asked) ? isSameDeed || next.kind === "shell" : isSameDeed && topic.every(holds);
  }
  if (next.kind === "write") return false;
  if (isOpenEnded(tried)) return sharesSubject && next.kind !== "other";
  if (isOpenEnded(next)) return topic.every(holds) || (was.subjects.size > 0 && [...was.subjects].every(holds));
  // A search that brings back the very thing that was asked about has found it another way.
  const found = next.kind === "search" && was.subjects.size > 1 ? termsOf(later.result.text) : undefined;
  if (found && [...was.subjects].every((term) => found.has(term))) return true;
  // `geocode_google` and `geocode_osm`, asked the same.
  const isTwin = tried.kind === "other" && next.kind === "other" && was.asked.size > 0 && dropped.length === 0;
  if (isTwin && overlaps(topic, topicOf(next))) return true;
  const named = new Set([...topicOf(next), ...(onlyReads(next) ? is.all : [])]);
  return topic.every((term) => named.has(term)) && (sharesSubject || !isParallel);
}

/** Only the same program can take back a command's bad news, though any passing run of tests will do for tests. */
function runsAgain(failed: Step, later: Step): boolean {
  if (later.turn < failed.turn || later.purpose().kind !== "shell") return false;
  if (isTestRun(failed.result.text) && isTestRun(later.result.text)) return true;
  const { name, command } = failed.purpose();
  if (command === undefined) return name === later.purpose().name;
  return [...termsOf(programOf(command) ?? "")].every((term) => later.words().asked.has(term));
}
