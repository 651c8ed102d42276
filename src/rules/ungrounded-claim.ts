import { type AnsweredExchange, latestUserTurn, type Tool, type ToolCall } from "../core/exchange.ts";
import { isObject } from "../core/json.ts";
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
  const turns = request.turns.flatMap((turn, index): Source[] => {
    // Arguments say what the model did, so the answer may report them, unless the tool refused.
    if (turn.role === "tool") return turn.call && !turn.flagged ? [argumentsOf(turn.call), turn] : [turn];
    // An earlier answer was judged in its own turn. What the model told itself since then proves nothing.
    return turn.role !== "assistant" || index < current ? [turn] : [];
  });
  const tools = (request.tools ?? []).map(toolSource);
  const clock = new Date(time ?? Number.NaN);
  const today = Number.isNaN(clock.getTime()) ? [] : [{ text: clock.toISOString().slice(0, 10) }];
  return [...today, ...tools, ...turns, ...reply.calls.map(argumentsOf)];
}

function argumentsOf(call: ToolCall): Source {
  return { text: call.arguments };
}

// Resent tools share their schemas, so each is written out once.
const written = new WeakMap<object, Source & { tool: Tool }>();

function toolSource(tool: Tool): Source {
  const owner = isObject(tool.parameters) ? tool.parameters : tool;
  const known = written.get(owner);
  if (known?.tool.name === tool.name && known.tool.description === tool.description) return known;
  const source = { tool, text: JSON.stringify(tool) };
  written.set(owner, source);
  return source;
}

function tally(specifics: Specific[]): string {
  return [...new Set(specifics.map(({ kind }) => kind))]
    .map((kind) => plural(specifics.filter((specific) => specific.kind === kind).length, NOUNS[kind]))
    .join(", ");
}
