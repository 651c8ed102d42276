import { isBlank, type Severity } from "../../core/index.ts";
import type { Located } from "../markup/code-spans.ts";
import { callableNames, JSON_ARGUMENTS, leakedCalls } from "../markup/leaks.ts";
import { OPENER } from "../markup/markers.ts";
import { MarkupWatch } from "../markup/watch.ts";
import { gatherer, promptMatches } from "../reply/history.ts";
import { answerStart, hasSubstance } from "../reply/substance.ts";
import { defineRule, type RuleReport } from "../rule.ts";

type Report = RuleReport<"leak">;

const taughtMarkers = promptMatches(OPENER);
const taughtJson = promptMatches(JSON_ARGUMENTS);
const fetchedMarkers = gatherer(({ role, text }) => (role === "tool" ? (text.match(OPENER) ?? []) : []));

export const toolMarkupLeak = defineRule({
  id: "tool-markup-leak",
  on: "reply",
  description: "A tool call written as text",
  severity: "error",
  messages: {
    leak: "The model wrote a tool call as raw markup in its {part}, so the tool will not run. Check that the server's tool-call parser and chat template fit the model, and that tools are sent on every call.",
  },
  fires: [
    "`error`: the answer holds a call marker outside code, and a tool is on offer or was called earlier.",
    "`error`: the answer holds JSON with the name and arguments of such a tool, or is one code block or Python call that calls it.",
    "`error`: there is no answer, and the reasoning holds a call.",
    "`warning`: no tool is on offer and none was called.",
    "`warning`: the call is in code amid prose, so it may be an example.",
    "`warning`: a system or user message shows the same markup, or the marker comes from a tool result and names no tool.",
    "It knows the markers of Qwen and Hermes, GLM, Llama, Mistral, DeepSeek, Kimi, gpt-oss, Gemma, MiniMax, Phi, Granite, Cohere, LFM2, OLMo, Glimmer, Seed-OSS, Nemotron, Claude and Gemini.",
    "A stream is held from the start of a marker. Bare JSON after prose is held from the key that shows it to be a call.",
  ],
  quiet: [
    "A sentence about a marker, and code that calls none of the tools.",
    "A call planned in the reasoning when an answer or a real call follows.",
    "JSON that the request asked for, a tool's definition, and a step inside a larger JSON document.",
    "Markup that the prompt teaches, when no tool is in sight.",
  ],
  blindSpots: [
    "Families that it does not know, and bare JSON that names a made-up tool.",
    "Only backticks mark code. After a fence that is never closed, a leak is a warning at most.",
    "Only the first 1,000 markers of a reply are looked at.",
  ],
  watch(request) {
    const names = callableNames(request);
    if (names.size === 0) return undefined;
    const markup = new MarkupWatch(names);
    return ({ text }, added) => {
      if (added !== "") markup.push(added);
      return markup.suspicious && !isBlank(text);
    };
  },
  check({ request, reply }) {
    // A model may plan its calls while it reasons. That is a leak only when nothing else came out.
    const inReasoning = !hasSubstance(reply);
    const offset = inReasoning ? 0 : answerStart(reply.text);
    const text = inReasoning ? reply.reasoning + reply.text : reply.text.slice(offset);
    if (text === "") return [];

    const names = callableNames(request);
    const isAllCode = isOneCodeBlock(text);
    const observe = (severity: Severity, { start }: Located): Report => {
      const quote = text.slice(start, start + 120);
      return {
        severity,
        messageId: "leak",
        data: { part: inReasoning ? "reasoning" : "answer" },
        evidence: [
          inReasoning ? { text: quote } : { text: quote, start: offset + start, end: offset + start + quote.length },
        ],
      };
    };
    let doubt: Report | undefined;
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
});

function isOneCodeBlock(text: string): boolean {
  const trimmed = text.trim();
  const close = trimmed.indexOf("```", 3);
  return trimmed.startsWith("```") && (close === -1 || close === trimmed.length - 3);
}
