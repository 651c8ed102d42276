import type { AnsweredExchange } from "../../core/exchange.ts";
import type { Severity } from "../../core/finding.ts";
import { backingFor } from "../answer/backing.ts";
import { type Claim, claimsIn } from "../answer/claims.ts";
import { clausesOf } from "../answer/clauses.ts";
import { doubt } from "../answer/doubt.ts";
import { evidenceIn, finalAnswer, withoutReasoning } from "../answer/final-answer.ts";
import { writtenObservation } from "../answer/observation.ts";
import { getsResultsAsText, wantsWords } from "../answer/occasion.ts";
import { rewordsRequest } from "../answer/rewording.ts";
import { hidesEvidence } from "../answer/sight.ts";
import { failuresIn } from "../results/failures.ts";
import type { Observation, Rule, RuleSettings } from "../rule.ts";

/** An answer makes its claims early, and each one that is weighed costs a pass over the conversation. */
const MOST_CLAIMS = 50;

export const unbackedAction: Rule = {
  id: "unbacked-action",
  on: "reply",
  check: (exchange, settings) =>
    hidesEvidence(exchange) ? [] : (inventedObservation(exchange) ?? unbackedClaims(exchange, settings)),
};

function inventedObservation({ request, reply }: AnsweredExchange): Observation[] | undefined {
  const written = writtenObservation(withoutReasoning(reply.text), request);
  if (!written) return undefined;
  return [
    {
      severity: written.answered && reply.calls.length === 0 ? "error" : "warning",
      kind: "observation",
      message:
        'The model wrote its own Observation, so the tool never ran. Set "Observation:" as a stop sequence, or use native tool calls.',
      evidence: [written.evidence],
    },
  ];
}

function unbackedClaims(exchange: AnsweredExchange, settings: RuleSettings): Observation[] {
  const { request, reply } = exchange;
  const answer = finalAnswer(reply);
  if (!answer) return [];
  const clauses = clausesOf(answer.text);
  // An answer that shows code or a text has made it or changed it right there.
  const delivers = clauses.some(({ shown }) => shown);
  const claims = claimsIn(clauses)
    .filter(({ action }) => !(delivers && ["create", "change", "remove"].includes(action.name)))
    .slice(0, MOST_CLAIMS);
  if (claims.length === 0 || getsResultsAsText(request)) return [];
  const composing = wantsWords(request);
  const failures = failuresIn(request, settings);

  return [...new Set(claims.map(({ action }) => action))].flatMap((action) => {
    if (rewordsRequest(action, answer.text, request)) return [];
    const backing = backingFor(action, exchange, failures);
    // "Write an email and send it" asks for a deed as well, but only an agent with a tool for it is held to that.
    if (composing && !(backing.asked && backing.tools.length > 0)) return [];
    const doubted = (severity: Severity): Claim[] =>
      claims.filter((claim) => claim.action === action && doubt(claim, backing) === severity);
    const sure = doubted("error");
    const all = [...sure, ...doubted("warning")];
    if (all.length === 0) return [];
    const severity = sure.length > 0 && !composing ? "error" : "warning";
    const gap = severity === "error" ? "no call could have done it" : "no successful call clearly did it";
    const remedy = backing.equipped
      ? "Make the agent call the tool before it confirms."
      : "Check that the tools reach the model.";
    return {
      severity,
      kind: action.name,
      message: `The answer reports an action (${action.name}), and ${gap}. ${remedy}`,
      evidence: all.map(({ clause }) => evidenceIn(answer, clause)),
    };
  });
}
