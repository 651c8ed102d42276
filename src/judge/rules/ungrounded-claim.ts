import { type AnsweredExchange, latestUserTurn, plural } from "../../core/index.ts";
import { assessAnswer } from "../answer/assess.ts";
import { finalAnswer } from "../answer/final-answer.ts";
import { outgoingIn } from "../answer/outgoing.ts";
import { hidesEvidence, newlyWithoutEvidence } from "../evidence/evidence.ts";
import { type Specific, unsupportedSpecifics } from "../evidence/unsupported.ts";
import { factOfValues, wordNotice } from "../notice.ts";
import type { Observation, Rule, RuleSettings } from "../rule.ts";
import { SEND } from "../steps/actions.ts";
import { actionsOf, onlyReads } from "../steps/purpose.ts";
import { stepsOf } from "../steps/steps.ts";

const ADVICE = "Check the reply against the tool results before relying on it.";
const FEWEST_MEASUREMENTS = 3;

const NOUNS: Record<Specific["kind"], string> = {
  figure: "figure",
  date: "date",
  url: "URL",
  identifier: "identifier",
  quotation: "quotation",
};

export const ungroundedClaim: Rule = {
  id: "ungrounded-claim",
  on: "reply",
  check(exchange, settings) {
    if (!exchange.request.turns.some((turn) => turn.role === "tool") || hidesEvidence(exchange)) return [];
    return [...inText(exchange, settings), ...inMessages(exchange, settings)];
  },
};

function inText(exchange: AnsweredExchange, settings: RuleSettings): Observation[] {
  const { reply } = exchange;
  const calls = reply.calls.map((call) => call.arguments);
  const specifics = reply.text ? newlyWithoutEvidence(reply.text, exchange, calls) : [];
  if (specifics.length === 0) return [];
  const values = restsOnNothing(specifics, exchange, settings) ? assessAnswer(reply.text, () => specifics).values : [];
  return [
    {
      severity: "warning",
      message: `The reply states ${tally(specifics)} that no tool result or prompt holds. ${ADVICE}`,
      evidence: specifics.map(({ text, start, end }) => ({ text, start, end })),
      ...(values.length > 0 && { response: "notice", notice: wordNotice(factOfValues(values), settings.notice) }),
    },
  ];
}

function inMessages(exchange: AnsweredExchange, settings: RuleSettings): Observation[] {
  return outgoingIn(exchange.reply, settings).flatMap(({ call, purpose, text }) => {
    const specifics =
      actionsOf(purpose).every((action) => action === SEND) && actionsOf(purpose).length > 0
        ? newlyWithoutEvidence(text, exchange)
        : [];
    if (specifics.length === 0) return [];
    return {
      severity: "warning",
      message: `A message that the model is sending states ${tally(specifics)} that no tool result or prompt holds. ${ADVICE}`,
      tool: call.name,
      evidence: specifics.map(({ text }) => ({ text })),
    };
  });
}

/** The look-ups worked but brought no figure at all, and the answer is full of exact ones. */
function restsOnNothing(specifics: Specific[], { request, reply }: AnsweredExchange, settings: RuleSettings): boolean {
  const exact = specifics.filter(({ kind, text }) => kind === "figure" && /\d[.,]\d/.test(text));
  if (exact.length < FEWEST_MEASUREMENTS || !finalAnswer(reply)) return false;
  const start = latestUserTurn(request.turns);
  const steps = stepsOf(request, settings).filter(({ turn }) => turn > start);
  const asked = request.turns.slice(start, start + 1);
  const isBare = ({ failure, purpose, result }: (typeof steps)[number]): boolean =>
    !failure && onlyReads(purpose()) && !unsupportedSpecifics(result.text, asked).some(({ kind }) => kind === "figure");
  return steps.length > 0 && steps.every(isBare) && !/\d[.,]\d/.test(asked[0]?.text ?? "");
}

function tally(specifics: Specific[]): string {
  return [...new Set(specifics.map(({ kind }) => kind))]
    .map((kind) => plural(specifics.filter((specific) => specific.kind === kind).length, NOUNS[kind]))
    .join(", ");
}
