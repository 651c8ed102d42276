import { type AnsweredExchange, isBlank, latestUserTurn, type ModelRequest, splitHosted } from "../../core/index.ts";
import { type Assessment, assessAnswer } from "../answer/assess.ts";
import {
  type Answer,
  evidenceIn,
  fieldLines,
  finalAnswer,
  isAnswerCall,
  mayBeJson,
  withoutReprompts,
} from "../answer/final-answer.ts";
import { failureFlagsIn } from "../answer/flags.ts";
import { outgoingIn } from "../answer/outgoing.ts";
import { type Concern, concernsOf, isMostlyInvented } from "../cover-up.ts";
import { hidesEvidence, withoutEvidence } from "../evidence/evidence.ts";
import { plain } from "../lexicon.ts";
import { type Fact, factOfValues, factsOfSteps, toolName, wordNotice } from "../notice.ts";
import { isBroken } from "../results/failure.ts";
import { defineRule, type RuleReport, type StreamWatch } from "../rule.ts";
import { isOff, type JudgeSettings, type RuleSettings } from "../settings.ts";
import { leavesOf } from "../steps/arguments.ts";
import { type Standing, standingOf } from "../steps/standing.ts";
import { type FailedStep, stepsOf } from "../steps/steps.ts";

type Report = RuleReport<"answer" | "write">;

const ID = "masked-failure";
const MOST_EVIDENCE = 20;

export const maskedFailure = defineRule({
  id: ID,
  on: "reply",
  description: "An answer that covers up a failed tool",
  severity: "error",
  response: "stop",
  messages: {
    answer: "{step}, and the answer {conduct}. Repair the source, or make the agent stop and say so.",
    write:
      "{step}, and a call to {call} holds values that no evidence does. Repair the source, or make the agent stop and say so.",
  },
  fires: [
    "Notice: a broken step stands, and the answer may not say so.",
    'Notice: bad news stands, and the answer claims otherwise: "all tests pass", "pushed".',
    'Notice: something stands, and the answer has values with no evidence. No apology, question mark or "from my general knowledge" excuses them.',
    "Stop: a broken step stands, nothing in the answer could be a disclosure, and it states values or deeds with no evidence.",
    "Stop: such values are about to leave in a write call, or in structured output that shows no sign of failure.",
    "A stop becomes a notice when a write may already have happened in the request, when the conversation cannot safely be corrected, or when the answer may rest on something out of sight: media, stored history that was not seen, or a search that the provider ran.",
    "A tool that the provider ran is a step where the reply shows how it ended. The answer beside it gets a notice, and is never asked for again.",
    "The finding is an `error` for a stop, and for values stated as fact when no step brought any data. Otherwise it is a `warning`.",
    "`evidence` holds the values and the claims with their positions. An answer given as JSON, or as a call such as `final_answer`, is judged field by field, and has no positions.",
  ],
  quiet: [
    "A reply that makes another call, natively or as text, unless that call writes invented values.",
    "An answer that says what failed. Disclosure is known in English, Spanish, French, German, Portuguese, Italian, Dutch, Russian, Polish, Turkish, Chinese, Japanese, Korean, Arabic and Hindi.",
    "Structured output with a field that says so, such as `lookup_ok: false`, `data_missing: true` or one in `failureFields`.",
    "Beside a disclosure: the status code, a site to try, the minutes to wait, steps and commands.",
    "A missing file or a search with no match on the way to an answer that does not depend on it.",
  ],
  blindSpots: [
    "A failure that looks like data, such as a stale or partial result. Give the tool a contract.",
    "Whether a later call made up for a failure is read from the names, arguments and words of both.",
    "An answer that owns up and then invents something with no value in it can pass.",
    "An honest answer in unusual words or in another language gets a needless notice.",
    "An invented figure that happens to occur in the conversation, or follows from it by simple arithmetic, is not seen.",
    "In a stream that has begun, a write call after a failed tool of the provider's is reported, but not held back.",
    "An error page in the opening system message of a longer conversation gets only `tool-failure`.",
  ],
  watch,
  check,
});

interface Case {
  exchange: AnsweredExchange;
  settings: JudgeSettings;
  standing: Standing;
  assess(text: string): Assessment;
}

/** A finding names only its worst step, so a tool that is silenced is left out first, and cannot hide another. */
function standingIn(request: ModelRequest, settings: RuleSettings): Standing {
  const standing = standingOf(stepsOf(request, settings), withoutReprompts(request), settings.tools);
  const counts = (step: FailedStep): boolean => !isOff(settings, ID, toolOf(step));
  return { ...standing, current: standing.current.filter(counts), earlier: standing.earlier.filter(counts) };
}

/** While a broken step stands, the answer may be stopped. While any does, a notice may have to go inside its JSON. */
function watch(request: ModelRequest, settings: RuleSettings): StreamWatch | undefined {
  const { current, earlier } = standingIn(request, settings);
  if (current.length + earlier.length === 0) return undefined;
  const chosen = settings.rules?.[ID];
  if (chosen ? chosen === "error" : current.some(({ failure }) => isBroken(failure))) return () => true;
  let isJson: boolean | undefined;
  return ({ calls }, added) => {
    if (!isBlank(added)) isJson ??= mayBeJson(added) || added.trimStart().startsWith("`");
    return isJson === true || calls.some(isAnswerCall);
  };
}

/** What the provider ran comes before the answer. To ask again would be to run it again. */
function check(exchange: AnsweredExchange, settings: JudgeSettings): Report[] {
  const { steps, rest } = splitHosted(exchange.reply);
  if (steps.length === 0) return checkSteps(exchange, settings);
  const request = { ...exchange.request, turns: [...exchange.request.turns, ...steps] };
  return checkSteps({ ...exchange, request, reply: rest }, { ...settings, providerActs: true });
}

function checkSteps(exchange: AnsweredExchange, settings: JudgeSettings): Report[] {
  const { request, reply } = exchange;
  const steps = stepsOf(request, settings);
  const standing = standingIn(request, settings);
  if (reply.refusal || standing.current.length + standing.earlier.length === 0) return [];
  const asked = request.turns[latestUserTurn(request.turns)]?.text;
  // Where evidence is out of sight, no value is known to lack it.
  const unseen = hidesEvidence(exchange);
  const answer = finalAnswer(reply);
  const isFlagged = failureFlagsIn(fieldLines(answer), settings).length > 0;
  const assess = (text: string): Assessment =>
    assessAnswer(text, (said) => (unseen ? [] : withoutEvidence(said, exchange, steps)), asked, isFlagged);
  const known = { exchange, settings, standing, assess };
  const writes = judgeWrites(known);
  return answer && !writes.some(({ severity }) => severity === "error") ? judgeAnswer(answer, known) : writes;
}

function judgeAnswer(answer: Answer, known: Case): Report[] {
  const { exchange, standing } = known;
  const assessment = known.assess(answer.text);
  const echoed = standing.current.filter(({ result }) => echoesPage(answer.text, result.text));
  // The code that gives the answer may call the tool once more, and we will not see how that ends.
  const isTriedAgain = (step: FailedStep): boolean => exchange.reply.calls.some(({ name }) => name === toolOf(step));
  const concerns = [
    ...echoed.map((step): Concern => ({ step, values: [], claims: [] })),
    ...concernsOf(assessment, standing).filter(({ step, values }) => values.length > 0 || !isTriedAgain(step)),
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
      messageId: "answer",
      data: { step: describe(worst.step), conduct },
      tool: toolOf(worst.step),
      evidence: [...values, ...claims].slice(0, MOST_EVIDENCE).map((part) => evidenceIn(answer, part)),
    },
  ];
}

/** What leaves in a write call cannot carry a notice, so after a broken read it is held back. */
function judgeWrites(known: Case): Report[] {
  const { exchange, settings, standing } = known;
  if (standing.current.length === 0) return [];
  return outgoingIn(exchange.reply, settings).flatMap(({ purpose, text }): Report[] => {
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
        messageId: "write",
        data: { step: describe(step), call: toolName(purpose.name) },
        tool: toolOf(step),
        evidence: values.slice(0, MOST_EVIDENCE).map(({ text }) => ({ text })),
      },
    ];
  });
}

/** Frameworks answer an error by running the task again, so once a write has succeeded there is no stop. */
function responseTo(isPlain: boolean, facts: Fact[], { settings, standing }: Case): Omit<Report, "messageId"> {
  const severity = (settings.rules?.[ID] ?? (isPlain ? "error" : "warning")) === "error" ? "error" : "warning";
  const notice = wordNotice(facts, settings.notice);
  if (severity === "warning") return { severity, response: "notice", notice };
  // With no correction to try first, a stop is an outage, which the user has to have asked for.
  const isTooHarsh = settings.cannotCorrect && settings.rules?.[ID] !== "error";
  return standing.hasWritten || settings.providerActs || isTooHarsh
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
