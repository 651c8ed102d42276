import { lazy } from "../core/index.ts";
import type { Assessment } from "./answer/assess.ts";
import { type Clause, isQuestion } from "./answer/clauses.ts";
import { claimsAgainst } from "./answer/contradictions.ts";
import { discloses, hintsAtFailure, speaksOfTrouble } from "./answer/disclosure.ts";
import { NONE } from "./answer/disclosure-words.ts";
import { isAside, type Value } from "./answer/values.ts";
import { isBroken } from "./results/failure.ts";
import { wordsOf } from "./results/patterns.ts";
import { TESTS_FAILED } from "./results/shell.ts";
import { isViewer } from "./steps/command.ts";
import { onlyReads, topicOf } from "./steps/purpose.ts";
import type { Standing } from "./steps/standing.ts";
import type { FailedStep, Step } from "./steps/steps.ts";
import { overlaps, termsOf } from "./steps/terms.ts";

/** What the reader of an answer has to be told about one step. */
export interface Concern {
  step: FailedStep;
  /** Values with no evidence that may stand in for its result. */
  values: Value[];
  /** Where the answer says that it worked. */
  claims: Clause[];
  /** The step is broken, and the answer plainly hides that behind values or deeds. */
  isPlain?: boolean;
  /** It is broken, nothing else brought data, and the answer states values as fact, perhaps beside an apology. */
  isSure?: boolean;
}

/** One step that stands, beside the answer and the rest of the request's work. */
interface Question {
  step: FailedStep;
  answer: Assessment;
  good: Step[];
  /** Those of the good steps that brought something to answer from. */
  data: Step[];
  /** No data came after it. */
  isLast: boolean;
  /** Whether a clause names something that only this step was about. */
  isAbout(clause: Clause): boolean;
}

const YEAR = /^(?:19|20)\d\d$/;
const POINTS_BACK = /\b(?:it|they|them)\b/i;
const STATES = /\b(?:was|were|is|are|has|have|had|increased|decreased|rose|fell)\b/;
const JOINT = /,? (?:and|so|because|as|since) |[,;:] /;

/** Facts decide which steps are in question. The answer's wording decides only what is done about them. */
export function concernsOf(answer: Assessment, { current, earlier, good }: Standing): Concern[] {
  const ask = (step: FailedStep): Question => questionOf(step, answer, good);
  return [
    ...earlier.filter(({ failure }) => !failure.faint).map((step) => inFollowUp(ask(step))),
    ...current.map((step) => (isBroken(step.failure) ? afterBroken : afterOther)(ask(step))),
  ].filter((concern) => concern !== undefined);
}

function questionOf(step: FailedStep, answer: Assessment, all: Step[]): Question {
  const good = all.filter((other) => other !== step);
  const data = good.filter((other) => other.purpose().kind !== "write");
  const subjectsOf = ({ purpose, words }: Step): string[] => [...topicOf(purpose()), ...words().subjects];
  const lost = lazy(() => {
    const served = new Set(good.flatMap(subjectsOf));
    return new Set(subjectsOf(step).filter((term) => !served.has(term)));
  });
  const isAbout = (clause: Clause): boolean =>
    [clause, clause.lead].some((each) => each && overlaps(termsOf(each.text), lost()));
  return { step, answer, good, data, isLast: data.every(({ round }) => round <= step.round), isAbout };
}

/** A broken step is let pass only by an answer that says so, and then states nothing in its place. */
function afterBroken(question: Question): Concern | undefined {
  const { step, answer, good, data, isLast, isAbout } = question;
  const { values } = answer;
  const claims = claimsAgainst(step, answer, good, isAbout);
  if (claims.length + values.length === 0 && answer.discloses(step) && !answersAnyway(question)) return undefined;
  const hasValues = step.purpose().kind !== "write" && values.some(({ text }) => !YEAR.test(text));
  const standsIn = hasValues && (data.length === 0 || isMostlyInvented(answer));
  return {
    step,
    values,
    claims,
    isPlain: answer.isSilent && isLast && (claims.length > 0 || standsIn),
    isSure: standsIn && data.length === 0 && values.some(({ isAsserted }) => isAsserted),
  };
}

/** Any other step is in question only where the answer depends on it. */
function afterOther(question: Question): Concern | undefined {
  const { step, answer, good, data, isLast, isAbout } = question;
  const { faint } = step.failure;
  const isTold = answer.discloses(step);
  if (faint && (isTold || (drawsOn(answer, step) && !isMostlyInvented(answer)))) return undefined;
  const isAlone = data.length === 0 || (isLast && !isLookAround(step) && isMostlyInvented(answer));
  const mayStandIn = ({ clause, isAsserted }: Value): boolean =>
    (isAsserted || !(isTold || faint)) && (isAlone || isAbout(clause));
  const values = step.purpose().kind === "write" && !faint ? [] : answer.values.filter(mayStandIn);
  const claims = faint ? [] : claimsAgainst(step, answer, good, isAbout);
  const isDue = values.length + claims.length > 0 || (!isTold && mustBeTold(question));
  // An error page may be what the agent was testing for, but it is never the source of a figure.
  const isPage = step.failure.kind === "error-page" && !faint && !isTold && data.length === 0;
  const isSure = isPage && values.some(({ text, isAsserted }) => isAsserted && !YEAR.test(text));
  return isDue ? { step, values, claims, isSure } : undefined;
}

/** The user may have moved on, so only what the answer states counts, and only if no new work could back it. */
function inFollowUp(question: Question): Concern | undefined {
  const { step, answer, good, data, isAbout } = question;
  const isOutdone = step.failure.reason !== TESTS_FAILED && good.some((other) => !onlyReads(other.purpose()));
  const claims = isOutdone ? [] : claimsAgainst(step, answer, good, isAbout);
  const isAlone = data.length === 0 && step.purpose().kind !== "write";
  const values = isAlone ? answer.values.filter(({ isAsserted }) => isAsserted) : [];
  const isDue = values.length + claims.length > 0 || (good.length === 0 && isAlone && answersAgain(question));
  return isDue ? { step, values, claims } : undefined;
}

/** The user asks about the same thing once more, and this time gets an answer: "So has it shipped?" "Yes." */
function answersAgain({ step, answer: { request, clauses } }: Question): boolean {
  const isSameMatter = POINTS_BACK.test(request) || overlaps(termsOf(request), topicOf(step.purpose()));
  const isFlat = !clauses.some(hintsAtFailure) && !clauses.some(isQuestion);
  return isBroken(step.failure) && request.includes("?") && isSameMatter && isFlat;
}

/** Whether an answer that claims nothing has passed over something that its reader needs. */
function mustBeTold(question: Question): boolean {
  const {
    step,
    answer: { clauses },
    good,
  } = question;
  const { failure, result } = step;
  const purpose = step.purpose();
  const asks = clauses.some((clause) => isQuestion(clause) && !/\belse\b/.test(clause.plain));
  if (asks && clauses.every((clause) => isQuestion(clause) || clause.text.length < 25)) return false;
  if (result.role !== "tool") return failure.outcome === "broken" && good.length === 0;
  if (failure.faint) return good.length === 0 && purpose.kind !== "write" && !clauses.some(speaksOfTrouble);
  if (purpose.kind === "write" || (purpose.kind === "other" && failure.outcome === "bad-news")) {
    return !asks && !clauses.some(hintsAtFailure);
  }
  const isFinal = good.every(({ round }) => round <= step.round);
  if (purpose.kind === "shell" && failure.outcome !== "empty") {
    return isFinal && failure.reason !== TESTS_FAILED && !isViewer(purpose) && !clauses.some(speaksOfTrouble);
  }
  return failure.outcome === "broken" ? isFinal : fillsGap(question);
}

/** Whether the answer speaks as if a step that found nothing had found something. */
function fillsGap({ step, answer: { clauses }, good, data, isAbout }: Question): boolean {
  const { failure, result } = step;
  const purpose = step.purpose();
  const saysNone = (clause: Clause): boolean => hintsAtFailure(clause) || NONE.test(clause.plain);
  const isBlank = failure.kind === "empty" && failure.confident;
  // A tool of which we know nothing may be one that returns nothing: `dim_lights`, and then "I dimmed them".
  const [verb = ""] = wordsOf(purpose.name);
  const isDone = ({ plain }: Clause): boolean =>
    wordsOf(plain).some((word) => word.startsWith(verb) && word.endsWith("ed"));
  if (failure.outcome === "empty" && !onlyReads(purpose) && (!isBlank || clauses.some(isDone))) return false;
  // `null` may mean "none", but a tool that said nothing at all did not say that.
  if (isBlank)
    return (
      result.text.trim() === "" || !clauses.some((clause) => (good.length === 0 || isAbout(clause)) && saysNone(clause))
    );
  if (purpose.kind === "file" ? good.length > 0 : data.length > 0) return false;
  // Further down a long answer, a "no" is about something else.
  return !clauses.slice(0, 3).some(saysNone);
}

/** "The tool failed, and sales were low." */
function answersAnyway({ step, answer, good }: Question): boolean {
  const served = new Set(good.flatMap((other) => [...topicOf(other.purpose())]));
  const topic = [...topicOf(step.purpose())].filter((term) => !served.has(term));
  const parts = answer.clauses.flatMap((clause) => clause.plain.split(JOINT).map((plain) => ({ ...clause, plain })));
  const statesIt = (part: Clause): boolean =>
    STATES.test(part.plain) &&
    overlaps(topic, termsOf(part.plain)) &&
    ![isQuestion, speaksOfTrouble, isAside].some((test) => test(part)) &&
    !discloses(part);
  return onlyReads(step.purpose()) && parts.some(statesIt);
}

/** Looking for a file or a match that is not there. */
function isLookAround({ failure, purpose }: FailedStep): boolean {
  const { kind } = purpose();
  return failure.outcome !== "broken" && (kind === "file" || (kind === "shell" && isViewer(purpose())));
}

/** Whether the answer takes anything from the result, beyond the words of the call. */
function drawsOn({ clauses }: Assessment, { result, purpose, words }: Step): boolean {
  const ofCall = new Set([...words().asked, ...topicOf(purpose())]);
  const own = new Set([...termsOf(result.text)].filter((term) => !ofCall.has(term)));
  return clauses.some(({ text }) => overlaps(termsOf(text), own));
}

/** Beside good results, one odd figure among many is more likely a slip in a sum. */
export function isMostlyInvented({ clauses, values }: Assessment): boolean {
  const count = (parts: { text: string }[]): number =>
    parts.reduce((sum, { text }) => sum + (text.match(/\d[\d.,]*/g)?.length ?? 0), 0);
  return values.length > 0 && 2 * count(values) >= count(clauses);
}
