import { plural } from "../../core/text.ts";
import { hidesSources } from "../answer/sight.ts";
import { dayAt } from "../evidence/calendar.ts";
import { argumentsText, groundsOf } from "../evidence/grounds.ts";
import { type Specific, unsupportedSpecifics } from "../evidence/unsupported.ts";
import type { Rule } from "../rule.ts";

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
  check(exchange) {
    const { request, reply, time = reply.time } = exchange;
    if (!reply.text || !request.turns.some((turn) => turn.role === "tool") || hidesSources(exchange)) return [];
    const specifics = unsupportedSpecifics(
      reply.text,
      [...groundsOf(exchange), ...reply.calls.map(argumentsText)],
      time === undefined ? undefined : dayAt(time),
    );
    if (specifics.length === 0) return [];
    return [
      {
        severity: "warning",
        message:
          `The reply states ${tally(specifics)} that no tool result or prompt holds. ` +
          "Check the reply against the tool results before relying on it.",
        evidence: specifics.map(({ text, start, end }) => ({ text, start, end })),
      },
    ];
  },
};

function tally(specifics: Specific[]): string {
  return [...new Set(specifics.map(({ kind }) => kind))]
    .map((kind) => plural(specifics.filter((specific) => specific.kind === kind).length, NOUNS[kind]))
    .join(", ");
}
