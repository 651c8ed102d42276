import { type AnsweredExchange, latestUserTurn, plural } from "../../core/index.ts";
import { assessAnswer } from "../answer/assess.ts";
import { finalAnswer } from "../answer/final-answer.ts";
import { outgoingIn } from "../answer/outgoing.ts";
import { hidesEvidence, newlyWithoutEvidence } from "../evidence/evidence.ts";
import { type Specific, unsupportedSpecifics } from "../evidence/unsupported.ts";
import { factOfValues, wordNotice } from "../notice.ts";
import { defineRule, type RuleReport } from "../rule.ts";
import type { RuleSettings } from "../settings.ts";
import { SEND } from "../steps/actions.ts";
import { actionsOf, onlyReads } from "../steps/purpose.ts";
import { stepsOf } from "../steps/steps.ts";

type Report = RuleReport<"inReply" | "inMessage">;

const FEWEST_MEASUREMENTS = 3;

const NOUNS: Record<Specific["kind"], string> = {
  figure: "figure",
  date: "date",
  url: "URL",
  identifier: "identifier",
  quotation: "quotation",
};

export const ungroundedClaim = defineRule({
  id: "ungrounded-claim",
  on: "reply",
  description: "Figures, dates or links that no source holds",
  severity: "warning",
  response: "notice",
  messages: {
    inReply:
      "The reply states {values} that no tool result or prompt holds. Check the reply against the tool results before relying on it.",
    inMessage:
      "A message that the model is sending states {values} that no tool result or prompt holds. Check the reply against the tool results before relying on it.",
  },
  fires: [
    "`warning`: after a tool result, the reply or a message that it sends states a figure, date, URL, identifier or quotation that the conversation does not hold.",
    "It adds a notice when the look-ups brought no figure at all and the answer has three or more exact ones.",
    "The sources are system and user messages, tool results and definitions, the date of the call, and the arguments of calls that were not flagged as errors. The model's own text counts only from before the latest user message, so an invention is reported once. The parts of `2025-12-25` or `HTTP 500` support no amount.",
  ],
  quiet: [
    'Figures: rounding; hedges such as "about" and "over"; scale words (`1.2M`, `35万`); locale formats; English number words; unit conversions, also from a unit in a key (`wind_ms`); shares as percentages; cents; the length of a list.',
    "Arithmetic: sums, differences, means, products, the total of a basket, ratios, percentage changes, and the time between two dates or times, today included.",
    'Dates and times: numeric, East Asian and named-month formats; Unix time; other time zones; "tomorrow" and "in 30 days".',
    "URLs: a link that a source gives whole or by its path; a home page; a page that the user is advised to check.",
    "Identifiers: codes, versions, e-mail addresses and telephone numbers, in any case and punctuation.",
    "Quotations: cuts and small changes. Only four or more words that are attributed to somebody are judged.",
    "Never judged: code, examples, list markers, counts and durations up to 12, HTTP error statuses, advice to wait.",
    "Arithmetic starts from the nearest figures in the reply and stops when a match would be chance: `$1,243.17` may come from any two recent numbers, and `40` only from the closest few.",
    "A conversation whose evidence is out of sight: media, stored history that was not seen, or a tool that the provider ran.",
  ],
  blindSpots: [
    "It matches values and not meaning. A real number attached to the wrong thing passes, and so does an invented name.",
    "A long source holds most two-digit numbers somewhere, so those often pass.",
    "A figure that the model first wrote into a call, such as a saved report, passes when the reply repeats it.",
    "These are flagged although they may be right: common knowledge, estimates, long calculations that the reply does not show, currency conversions at an unstated rate, and translated quotations.",
    "Work is bounded. Only a reply's first 4,000 numerals, links and quotation marks are read, and at most 40 misses of a kind are reported. Arithmetic and counts use the first 100,000 characters of a source, and arithmetic only the latest 24 sources. A source with over 20,000 dates is taken to hold every date, and likewise for times.",
  ],
  check(exchange, settings) {
    if (!exchange.request.turns.some((turn) => turn.role === "tool") || hidesEvidence(exchange)) return [];
    return [...inText(exchange, settings), ...inMessages(exchange, settings)];
  },
});

function inText(exchange: AnsweredExchange, settings: RuleSettings): Report[] {
  const { reply } = exchange;
  const calls = reply.calls.map((call) => call.arguments);
  const specifics = reply.text ? newlyWithoutEvidence(reply.text, exchange, calls) : [];
  if (specifics.length === 0) return [];
  const values = restsOnNothing(specifics, exchange, settings) ? assessAnswer(reply.text, () => specifics).values : [];
  return [
    {
      messageId: "inReply",
      data: { values: tally(specifics) },
      evidence: specifics.map(({ text, start, end }) => ({ text, start, end })),
      ...(values.length > 0 && { response: "notice", notice: wordNotice(factOfValues(values), settings.notice) }),
    },
  ];
}

function inMessages(exchange: AnsweredExchange, settings: RuleSettings): Report[] {
  return outgoingIn(exchange.reply, settings).flatMap(({ call, purpose, text }) => {
    const specifics =
      actionsOf(purpose).every((action) => action === SEND) && actionsOf(purpose).length > 0
        ? newlyWithoutEvidence(text, exchange)
        : [];
    if (specifics.length === 0) return [];
    return {
      messageId: "inMessage",
      data: { values: tally(specifics) },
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
