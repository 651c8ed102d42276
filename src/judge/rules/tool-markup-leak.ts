import type { Severity } from "../../core/index.ts";
import type { Located } from "../markup/code-spans.ts";
import { callableNames, JSON_ARGUMENTS, leakedCalls } from "../markup/leaks.ts";
import { OPENER } from "../markup/markers.ts";
import { gatherer, promptMatches } from "../reply/history.ts";
import { answerStart, hasSubstance } from "../reply/substance.ts";
import type { Observation, Rule } from "../rule.ts";

const FIX =
  "Check that the server's tool-call parser and chat template fit the model, and that tools are sent on every call.";

const taughtMarkers = promptMatches(OPENER);
const taughtJson = promptMatches(JSON_ARGUMENTS);
const fetchedMarkers = gatherer(({ role, text }) => (role === "tool" ? (text.match(OPENER) ?? []) : []));

export const toolMarkupLeak: Rule = {
  id: "tool-markup-leak",
  on: "reply",
  check({ request, reply }) {
    // A model may plan its calls while it reasons. That is a leak only when nothing else came out.
    const inReasoning = !hasSubstance(reply);
    const offset = inReasoning ? 0 : answerStart(reply.text);
    const text = inReasoning ? reply.reasoning + reply.text : reply.text.slice(offset);
    if (text === "") return [];

    const names = callableNames(request);
    const isAllCode = isOneCodeBlock(text);
    const observe = (severity: Severity, { start }: Located): Observation => {
      const quote = text.slice(start, start + 120);
      return {
        severity,
        message: `The model wrote a tool call as raw markup in its ${inReasoning ? "reasoning" : "answer"}, so the tool will not run. ${FIX}`,
        evidence: [
          inReasoning ? { text: quote } : { text: quote, start: offset + start, end: offset + start + quote.length },
        ],
      };
    };
    let doubt: Observation | undefined;
    for (const leak of leakedCalls(text, names, request.wantsJson)) {
      // A prompt that shows the markup may ask about it, or teach it to a model whose caller parses it.
      const isTaught =
        leak.form === "json" ? taughtJson(request.turns).size > 0 : taughtMarkers(request.turns).has(leak.text);
      const isQuoted = !leak.namesTool && fetchedMarkers(request.turns).has(leak.text);
      if (names.size === 0) return isTaught || isQuoted ? [] : [observe("warning", leak)];
      if (isTaught) return reply.calls.length > 0 ? [] : [observe("warning", leak)];
      // Prose may show a call as an example, or describe the real call that comes with it.
      const mayBeShown = (leak.inCode && !isAllCode) || (leak.form === "json" && reply.calls.length > 0);
      if (!mayBeShown && !isQuoted) return [observe("error", leak)];
      if (reply.calls.length === 0) doubt ??= observe("warning", leak);
    }
    return doubt ? [doubt] : [];
  },
};

function isOneCodeBlock(text: string): boolean {
  const trimmed = text.trim();
  const close = trimmed.indexOf("```", 3);
  return trimmed.startsWith("```") && (close === -1 || close === trimmed.length - 3);
}
