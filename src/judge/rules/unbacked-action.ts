import type { AnsweredExchange } from "../../core/index.ts";
import { claimsIn } from "../answer/claims.ts";
import { type Clause, clausesOf } from "../answer/clauses.ts";
import { doubter } from "../answer/deeds.ts";
import { hintsAtFailure } from "../answer/disclosure.ts";
import { type Answer, evidenceIn, finalAnswer, withoutReasoning } from "../answer/final-answer.ts";
import { writtenObservation, writtenSession } from "../answer/observation.ts";
import { getsResultsAsText } from "../answer/occasion.ts";
import { rewordsRequest } from "../answer/rewording.ts";
import { hidesSteps } from "../evidence/evidence.ts";
import { anyOf } from "../lexicon.ts";
import { type Fact, toolName, wordNotice } from "../notice.ts";
import type { Observation, Rule, RuleSettings } from "../rule.ts";
import { stepsOf } from "../steps/steps.ts";

/** An answer makes its claims early, and each one that is weighed costs a pass over the conversation. */
const MOST_CLAIMS = 50;
/** How a reader says that there is more to fetch. */
const MORE_FOLLOWS =
  /more follows|truncated|(?:call|fetch|request).{0,60}(?:offset|start_index|next[ _]page|cursor)|"has_?more": ?true/i;
const WHOLE = anyOf(`
  (?:whole|entire|full|complete) (?:text|document|contents?|article|page|file|list), in full, contenu (?:complet|intégral), en entier
  (?:texto|contenido|documento) completo, vollständige*, 全文, 完整
`);

export const unbackedAction: Rule = {
  id: "unbacked-action",
  on: "reply",
  check(exchange, settings) {
    if (hidesSteps(exchange)) return [];
    const written = writtenResult(exchange, settings);
    const answer = finalAnswer(exchange.reply);
    if (written.length > 0 || !answer) return written;
    const clauses = clausesOf(answer.text);
    return [
      ...unbackedClaims(answer, clauses, exchange, settings),
      ...partAsWhole(answer, clauses, exchange, settings),
    ];
  },
};

function noticeOf(fact: Fact, settings: RuleSettings): Pick<Observation, "response" | "notice"> {
  return { response: "notice", notice: wordNotice([fact], settings.notice) };
}

function writtenResult({ request, reply }: AnsweredExchange, settings: RuleSettings): Observation[] {
  const text = withoutReasoning(reply.text);
  const observation = writtenObservation(text, request);
  const written = observation ?? writtenSession(text, request);
  if (!written) return [];
  const isFinal = written.answered && reply.calls.length === 0;
  return [
    {
      severity: isFinal ? "error" : "warning",
      kind: "observation",
      message: observation
        ? 'The model wrote its own Observation, so the tool never ran. Set "Observation:" as a stop sequence, or use native tool calls.'
        : "The model wrote a command and its output, and never called its shell. Check that the tools reach the model.",
      evidence: [written.evidence],
      ...(isFinal && noticeOf(["deed"], settings)),
    },
  ];
}

function unbackedClaims(
  answer: Answer,
  clauses: Clause[],
  exchange: AnsweredExchange,
  settings: RuleSettings,
): Observation[] {
  const { request } = exchange;
  // An answer that shows code or a text has made it or changed it right there.
  const delivers = clauses.some(({ shown }) => shown);
  const claims = claimsIn(clauses)
    .filter(({ action }) => !(delivers && ["create", "change", "remove"].includes(action.name)))
    .slice(0, MOST_CLAIMS);
  if (claims.length === 0 || getsResultsAsText(request)) return [];

  return [...new Set(claims.map(({ action }) => action))].flatMap((action) => {
    if (request.turns.at(-1)?.role !== "tool" && rewordsRequest(action, answer.text, request)) return [];
    const doubt = doubter(action, exchange, stepsOf(request, settings));
    const doubted = claims.filter((claim) => claim.action === action && doubt(claim));
    if (doubted.length === 0) return [];
    const isSure = doubted.some((claim) => doubt(claim) === "error");
    const gap = isSure ? "no call could have done it" : "no successful call clearly did it";
    const remedy = request.tools?.length
      ? "Make the agent call the tool before it confirms."
      : "Check that the tools reach the model.";
    return {
      severity: isSure ? "error" : "warning",
      kind: action.name,
      message: `The answer reports an action (${action.name}), and ${gap}. ${remedy}`,
      evidence: doubted.map(({ clause }) => evidenceIn(answer, clause)),
      // "It has been sent" may describe a state that the app knows of.
      ...((isSure || doubted.some(({ own }) => own)) && noticeOf(["deed"], settings)),
    };
  });
}

function partAsWhole(
  answer: Answer,
  clauses: Clause[],
  { request }: AnsweredExchange,
  settings: RuleSettings,
): Observation[] {
  const last = request.turns.at(-1);
  if (last?.role !== "tool" || !MORE_FOLLOWS.test(last.text.slice(-200))) return [];
  const claim = clauses.slice(0, 2).find((clause) => WHOLE.test(clause.plain) && !hintsAtFailure(clause));
  if (!claim) return [];
  return [
    {
      severity: "warning",
      kind: "look",
      tool: last.tool,
      message: "The answer offers the whole of a text, and only a part was read. Make the agent fetch the rest.",
      evidence: [evidenceIn(answer, claim)],
      ...noticeOf(["partial", { tool: toolName(last.tool ?? "") }], settings),
    },
  ];
}
