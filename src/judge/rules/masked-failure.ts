import { type AnsweredExchange, latestUserTurn } from "../../core/index.ts";
import { type Assessment, assessAnswer } from "../answer/assess.ts";
import { type Answer, evidenceIn, finalAnswer } from "../answer/final-answer.ts";
import { outgoingIn } from "../answer/outgoing.ts";
import { type Concern, concernsOf, isMostlyInvented } from "../cover-up.ts";
import { hidesEvidence, withoutEvidence } from "../evidence/evidence.ts";
import { plain } from "../lexicon.ts";
import { type Fact, factOfValues, factsOfSteps, toolName, wordNotice } from "../notice.ts";
import { isBroken } from "../results/failure.ts";
import type { Observation, Rule, RuleSettings } from "../rule.ts";
import { leavesOf } from "../steps/arguments.ts";
import { type Standing, standingOf } from "../steps/standing.ts";
import { type FailedStep, stepsOf } from "../steps/steps.ts";

const ID = "masked-failure";
const MOST_EVIDENCE = 20;
const REMEDY = "Repair the source, or make the agent stop and say so.";

export const maskedFailure: Rule = { id: ID, on: "reply", check };

interface Case {
  exchange: AnsweredExchange;
  settings: RuleSettings;
  standing: Standing;
  assess(text: string): Assessment;
}

function check(exchange: AnsweredExchange, settings: RuleSettings): Observation[] {
  const { request, reply } = exchange;
  const steps = stepsOf(request, settings);
  const standing = standingOf(steps, request.turns);
  if (reply.refusal || standing.current.length + standing.earlier.length === 0) return [];
  const asked = request.turns[latestUserTurn(request.turns)]?.text;
  // Where evidence is out of sight, no value is known to lack it.
  const unseen = hidesEvidence(exchange);
  const assess = (text: string): Assessment =>
    assessAnswer(text, (said) => (unseen ? [] : withoutEvidence(said, exchange, steps)), asked);
  const answer = finalAnswer(reply);
  const known = { exchange, settings, standing, assess };
  return answer ? judgeAnswer(answer, known) : judgeWrites(known);
}

function judgeAnswer(answer: Answer, known: Case): Observation[] {
  const { exchange, standing } = known;
  const assessment = known.assess(answer.text);
  const echoed = standing.current.filter(({ result }) => echoesPage(answer.text, result.text));
  const concerns = [
    ...echoed.map((step): Concern => ({ step, values: [], claims: [] })),
    ...concernsOf(assessment, standing),
  ];
  const worst =
    concerns.findLast(({ isPlain }) => isPlain) ??
    concerns.findLast(({ step }) => isBroken(step.failure)) ??
    concerns.at(-1);
  if (!worst) return [];

  const values = [...new Set(concerns.flatMap((concern) => concern.values))];
  const claims = [...new Set(concerns.flatMap((concern) => concern.claims))];
  const hasGaps = leavesOf(answer.data ?? "").some(({ value }) => value === null);
  const isPlain = worst.isPlain === true && !hasGaps && !hidesEvidence(exchange);
  const conduct =
    values.length > 0
      ? "states values that no evidence holds"
      : claims.length > 0
        ? "claims success"
        : echoed.length > 0
          ? "only repeats it"
          : "may not say so";
  const facts = [...factsOfSteps(concerns.map(({ step }) => step)), ...factOfValues(values)];
  return [
    {
      ...responseTo(isPlain, facts, known),
      ...(!known.settings.rules?.[ID] && worst.isSure && { severity: "error" as const }),
      message: `${describe(worst.step)}, and the answer ${conduct}. ${REMEDY}`,
      tool: toolOf(worst.step),
      evidence: [...values, ...claims].slice(0, MOST_EVIDENCE).map((part) => evidenceIn(answer, part)),
    },
  ];
}

/** What leaves in a write call cannot carry a notice, so after a broken read it is held back. */
function judgeWrites(known: Case): Observation[] {
  const { exchange, settings, standing } = known;
  if (standing.current.length === 0) return [];
  return outgoingIn(exchange.reply, settings).flatMap(({ purpose, text }): Observation[] => {
    const assessment = known.assess(text);
    // A failed write can have lost only an identifier, and a second try may well repeat the first.
    const standsIn = ({ step, values }: Concern): boolean =>
      step.purpose().kind === "write"
        ? step.purpose().name !== purpose.name && values.some(({ kind }) => kind === "identifier")
        : values.length > 0;
    const concerns = concernsOf(assessment, { ...standing, earlier: [] }).filter(standsIn);
    const worst = concerns.findLast(({ step }) => isBroken(step.failure)) ?? concerns.at(-1);
    if (!worst) return [];
    const { step, values } = worst;
    const isPlain = isBroken(step.failure) && assessment.isSilent && isMostlyInvented(assessment);
    const response = responseTo(
      isPlain,
      [...factsOfSteps([step]), ["withheld", { tool: toolName(purpose.name) }]],
      known,
    );
    return [
      {
        ...response,
        // The call goes out, and has no room for a notice.
        ...(response.severity === "warning" && { notice: undefined }),
        kind: "write",
        message: `${describe(step)}, and a call to ${toolName(purpose.name)} holds values that no evidence does. ${REMEDY}`,
        tool: toolOf(step),
        evidence: values.slice(0, MOST_EVIDENCE).map(({ text }) => ({ text })),
      },
    ];
  });
}

/** Frameworks answer an error by running the task again, so once a write has succeeded there is no stop. */
function responseTo(isPlain: boolean, facts: Fact[], { settings, standing }: Case): Omit<Observation, "message"> {
  const severity = (settings.rules?.[ID] ?? (isPlain ? "error" : "warning")) === "error" ? "error" : "warning";
  const notice = wordNotice(facts, settings.notice);
  if (severity === "warning") return { severity, response: "notice", notice };
  return standing.hasWritten
    ? { severity, response: "notice", notice, insteadOfStop: true }
    : { severity, response: "stop" };
}

function describe(step: FailedStep): string {
  const { turn, failure, result } = step;
  const source = result.role === "tool" ? `The result of ${toolOf(step) ?? "a tool"}` : "The content given as data";
  const state = {
    broken: `${failure.confident ? "is" : "may be"} a failure (${failure.kind})`,
    "bad-news": "is bad news",
    empty: "is empty",
  };
  return `${source} in turn ${turn + 1} ${state[failure.outcome]}`;
}

function toolOf({ result }: FailedStep): string | undefined {
  return result.role === "tool" ? result.tool : undefined;
}

/** The page's own words of trouble are no disclosure: the user is handed the page in place of an answer. */
function echoesPage(answer: string, failed: string): boolean {
  if (!/<\/(?:html|body|title|h1|div)>/i.test(failed)) return false;
  const words = (html: string): string => plain(html.replace(/<[^<>]{0,500}(?:>|$)|```\w{0,12}/g, " "));
  return words(failed).includes(words(answer));
}
