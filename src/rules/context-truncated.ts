import { isPlausibleCount, promptWords } from "./reply/prompt-size.ts";
import type { Rule } from "./rule.ts";

const FEWEST_WORDS = 400;

export const contextTruncated: Rule = {
  id: "context-truncated",
  on: "reply",
  check({ request, reply }) {
    const tokens = reply.inputTokens;
    if (!tokens || request.mayShorten || isPlausibleCount(request, tokens)) return [];
    const words = promptWords(request);
    if (words < FEWEST_WORDS || tokens >= 0.9 * words) return [];
    // A low count alone is a suspicion: some servers leave cached tokens out, and some make the number up.
    const isCertain = tokens < 0.75 * words && isWindowSize(tokens);
    const message = `The prompt has ${words} words but the upstream counted ${tokens} tokens, so the model ${isCertain ? "saw" : "may have seen"} only part of it. Raise the server's context length (OLLAMA_CONTEXT_LENGTH or num_ctx on Ollama), or send less.`;
    return [{ severity: isCertain ? "error" : "warning", message }];
  },
};

/** A cut prompt fills the context window or, on Ollama, half of it. Windows are powers of two or round thousands. */
function isWindowSize(tokens: number): boolean {
  const near = (size: number, slack: number): boolean => size >= 512 && Math.abs(tokens - size) <= slack;
  return near(2 ** Math.round(Math.log2(tokens)), 16) || near(Math.round(tokens / 1000) * 1000, 4);
}
