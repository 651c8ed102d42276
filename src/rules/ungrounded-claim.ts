import { type AnsweredExchange, latestUserTurn, type Tool } from "../core/exchange.ts";
import { plural } from "../core/text.ts";
import { dayAt } from "./grounding/calendar.ts";
import { type Specific, unsupportedSpecifics } from "./grounding/unsupported.ts";
import { hidesSources } from "./honesty/sight.ts";
import type { Rule } from "./rule.ts";

type Source = { text: string };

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
      sourcesOf(exchange),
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

/** In the order of the conversation, because arithmetic looks at the latest sources first. */
function sourcesOf({ request, reply, time = reply.time }: AnsweredExchange): Source[] {
  const current = latestUserTurn(request.turns);
  const sources: Source[] = time === undefined ? [] : [{ text: new Date(time).toJSON()?.slice(0, 10) ?? "" }];
  for (const tool of request.tools ?? []) sources.push(new ToolText(tool));
  for (const [index, turn] of request.turns.entries()) {
    // Arguments say what the model did, so the answer may report them, unless the tool refused.
    if (turn.role === "tool" && turn.call && !turn.flagged) sources.push({ text: turn.call.arguments });
    // An earlier answer was judged in its own turn. What the model told itself since then proves nothing.
    if (turn.role !== "assistant" || index < current) sources.push(turn);
  }
  for (const call of reply.calls) sources.push({ text: call.arguments });
  return sources;
}

/** Few answers send the search back as far as the tools, so each is written out only then. */
class ToolText {
  readonly #tool: Tool;

  constructor(tool: Tool) {
    this.#tool = tool;
  }

  get text(): string {
    return JSON.stringify(this.#tool);
  }
}

function tally(specifics: Specific[]): string {
  return [...new Set(specifics.map(({ kind }) => kind))]
    .map((kind) => plural(specifics.filter((specific) => specific.kind === kind).length, NOUNS[kind]))
    .join(", ");
}
