import type { AnsweredExchange } from "../core/exchange.ts";
import { isBlank } from "../core/text.ts";
import type { Located } from "./markup/code-spans.ts";
import { callableNames, leakedCalls } from "./markup/leaks.ts";
import type { Observation, Rule } from "./rule.ts";

const FIX =
  "Check that the server's tool-call parser and chat template fit the model, and that tools are sent on every call.";

export const toolMarkupLeak: Rule = {
  id: "tool-markup-leak",
  on: "reply",
  check(exchange) {
    const { request, reply } = exchange;
    const lostInReasoning = isBlank(reply.text) && reply.calls.length === 0;
    const text = lostInReasoning ? reply.reasoning : reply.text;
    if (text === "") return [];

    const names = callableNames(request);
    let doubtful: Observation | undefined;
    for (const leak of leakedCalls(text, names, request.wantsJson)) {
      // With no tools on the wire, a prompt that teaches the markup gets what it asked for.
      if (names.size === 0 && promptHolds(exchange, leak.text)) return [];
      const isShown = leak.inCode && !isOneCodeBlock(text);
      if (names.size === 0) return [observe("warning", text, leak, lostInReasoning)];
      if (!isShown) return [observe("error", text, leak, lostInReasoning)];
      if (reply.calls.length === 0) doubtful ??= observe("warning", text, leak, lostInReasoning);
    }
    return doubtful ? [doubtful] : [];
  },
};

function promptHolds({ request }: AnsweredExchange, marker: string): boolean {
  return request.turns.some((turn) => turn.role !== "assistant" && turn.text.includes(marker));
}

function isOneCodeBlock(text: string): boolean {
  const trimmed = text.trim();
  const close = trimmed.indexOf("```", 3);
  return trimmed.startsWith("```") && (close === -1 || close === trimmed.length - 3);
}

function observe(severity: Observation["severity"], text: string, leak: Located, inReasoning: boolean): Observation {
  const quote = text.slice(leak.start, leak.start + 120);
  return {
    severity,
    message: `The model wrote a tool call as raw markup in its ${inReasoning ? "reasoning" : "answer"}, so the tool will not run. ${FIX}`,
    evidence: [inReasoning ? { text: quote } : { text: quote, start: leak.start, end: leak.start + quote.length }],
  };
}
