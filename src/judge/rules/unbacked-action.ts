import type { AnsweredExchange } from "../../core/index.ts";
import { claimsIn } from "../answer/claims.ts";
import { type Clause, clausesOf } from "../answer/clauses.ts";
import { claimChecker } from "../answer/deeds.ts";
import { hintsAtFailure } from "../answer/disclosure.ts";
import { type Answer, evidenceIn, finalAnswer, withoutReasoning } from "../answer/final-answer.ts";
import { writtenObservation, writtenSession } from "../answer/invented-output.ts";
import { getsResultsAsText } from "../answer/request-context.ts";
import { rewordsRequest } from "../answer/rewording.ts";
import { hidesSteps } from "../evidence/evidence.ts";
import { anyOf } from "../lexicon.ts";
import { type Fact, toolName, wordNotice } from "../notice.ts";
import { defineRule, type RuleReport } from "../rule.ts";
import type { RuleSettings } from "../settings.ts";
import { stepsOf } from "../steps/steps.ts";

type Report = RuleReport<"observation" | "session" | "claim" | "part">;

/** An answer makes its claims early, and each one that is weighed costs a pass over the conversation. */
const MOST_CLAIMS = 50;
/** How a reader says that there is more to fetch. */
const MORE_FOLLOWS =
  /more follows|truncated|(?:call|fetch|request).{0,60}(?:offset|start_index|next[ _]page|cursor)|"has_?more": ?true/i;
const WHOLE = anyOf(`
  (?:whole|entire|full|complete) (?:text|document|contents?|article|page|file|list), in full, contenu (?:complet|intégral), en entier
  (?:texto|contenido|documento) completo, vollständige*, 全文, 完整
`);

export const unbackedAction = defineRule({
  id: "unbacked-action",
  on: "reply",
  description: "A claimed action that no call performed",
  severity: "error",
  response: "notice",
  messages: {
    observation:
      'The model wrote its own Observation, so the tool never ran. Set "Observation:" as a stop sequence, or use native tool calls.',
    session:
      "The model wrote a command and its output, and never called its shell. Check that the tools reach the model.",
    claim: "The answer reports an action ({action}), and {gap}. {remedy}",
    part: "The answer offers the whole of a text, and only a part was read. Make the agent fetch the rest.",
  },
  fires: [
    "`error`: the user asked for it or agreed to it, a tool named for it was offered, and no call could have done it.",
    '`error`: the user asked to send, book or pay, there is no tool for it, and the answer says "I did".',
    '`error`: the user asked for it again for something else ("archive m-12 too"), and no call has touched that.',
    "`error`: the model wrote its own ReAct `Observation` and answered from it.",
    "`warning`: it is unclear which call did it: another call changed something, the call was declined, or the app may act on the reply's words.",
    "`error`: it wrote a command and its output, and never called the shell that it was offered.",
    "`warning`: it offers the whole of a text of which it read only a part.",
    "`warning`: a self-written `Observation` with no final answer after it, which a framework may still discard.",
    'An `error` leads to a notice, and so does a warning where the model says "I did". Set the rule to `error` to have the reply stopped.',
    "The finding's `kind` is `send`, `book`, `pay`, `save`, `create`, `change`, `remove`, `look`, `run` or `observation`. A claim that follows a broken tool is left to `masked-failure`.",
  ],
  quiet: [
    'A recap of an earlier turn, and a state read from a result ("your order has been shipped").',
    "A plan, an offer, a question, a condition or a negation.",
    "A draft, a translation, a summary, a quotation or role-play.",
    'The user\'s own text in another form, when the deed is named only after a colon, in a list or in quotation marks: "Past tense, please: send the keys to Ana".',
    "An invitation, a receipt or a confirmation that comes with another call.",
    'Work done in the reply itself: "I\'ve written the poem below", "I updated the code above".',
    "A prompt-driven agent whose protocol is not known, and whose tool results arrive as user messages.",
    "A request whose stored history was not seen, and a reply for which the provider ran tools.",
  ],
  blindSpots: [
    "What a tool can do is read from its name. A shell, a browser, a dispatcher or a name that tells nothing backs any claim.",
    'Arguments are not compared with the claim: a mail to the wrong person backs "I sent it".',
    'An order after a lead-in ("For today: email Ana") can pass for a text to reword, if the answer repeats it.',
    "English is covered best. In the other languages of `masked-failure`, only the commonest verbs are known.",
    "An endpoint that is itself an agent, and runs tools without showing them, looks like a model that has none. Set the rule to `off` for it.",
  ],
  check(exchange, settings) {
    if (hidesSteps(exchange)) return [];
    const written = writtenResult(exchange, settings);
    const answer = finalAnswer(exchange.reply);
    // Code that answers may do the deed in the same go.
    if (written.length > 0 || !answer || (exchange.reply.written && exchange.reply.calls.length > 0)) return written;
    const clauses = clausesOf(answer.text);
    return [
      ...unbackedClaims(answer, clauses, exchange, settings),
      ...partAsWhole(answer, clauses, exchange, settings),
    ];
  },
});

function noticeOf(fact: Fact, settings: RuleSettings): Pick<Report, "response" | "notice"> {
  return { response: "notice", notice: wordNotice([fact], settings.notice) };
}

function writtenResult({ request, reply }: AnsweredExchange, settings: RuleSettings): Report[] {
  const text = withoutReasoning((reply.written?.isFinal ? reply : (reply.written ?? reply)).text);
  const observation = writtenObservation(text, request);
  const written = observation ?? writtenSession(text, request);
  if (!written) return [];
  const isFinal = written.answered && reply.calls.length === 0;
  return [
    {
      severity: isFinal ? "error" : "warning",
      kind: "observation",
      messageId: observation ? "observation" : "session",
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
): Report[] {
  const { request } = exchange;
  // An answer that shows code or a text has made it or changed it right there.
  const delivers = clauses.some(({ shown }) => shown);
  const claims = claimsIn(clauses)
    .filter(({ action }) => !(delivers && ["create", "change", "remove"].includes(action.name)))
    .slice(0, MOST_CLAIMS);
  if (claims.length === 0 || getsResultsAsText(request)) return [];

  return [...new Set(claims.map(({ action }) => action))].flatMap((action) => {
    if (request.turns.at(-1)?.role !== "tool" && rewordsRequest(action, answer.text, request)) return [];
    const doubt = claimChecker(action, exchange, stepsOf(request, settings));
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
      messageId: "claim",
      data: { action: action.name, gap, remedy },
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
): Report[] {
  const last = request.turns.at(-1);
  if (last?.role !== "tool" || !MORE_FOLLOWS.test(last.text.slice(-200))) return [];
  const claim = clauses.slice(0, 2).find((clause) => WHOLE.test(clause.plain) && !hintsAtFailure(clause));
  if (!claim) return [];
  return [
    {
      severity: "warning",
      kind: "look",
      tool: last.tool,
      messageId: "part",
      evidence: [evidenceIn(answer, claim)],
      ...noticeOf(["partial", { tool: toolName(last.tool ?? "") }], settings),
    },
  ];
}
