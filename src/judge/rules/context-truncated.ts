import type { ModelRequest } from "../../core/index.ts";
import { isPlausibleCount, promptWords } from "../reply/prompt-size.ts";
import type { Rule } from "../rule.ts";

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
    const isCertain = tokens < 0.75 * words && isWindowSize(tokens) && !fitsLatestTurns(request, tokens);
    const message = `The prompt has ${words} words but the upstream counted ${tokens} tokens, so the model ${isCertain ? "saw" : "may have seen"} only part of it. Raise the server's context length (OLLAMA_CONTEXT_LENGTH or num_ctx on Ollama), or send less.`;
    return [{ severity: isCertain ? "error" : "warning", message }];
  },
};

/** A cut prompt fills the context window or, on Ollama, half of it. Windows are powers of two or round thousands. */
function isWindowSize(tokens: number): boolean {
  const near = (size: number, slack: number): boolean => size >= 1024 && Math.abs(tokens - size) <= slack;
  return near(2 ** Math.round(Math.log2(tokens)), 8) || near(Math.round(tokens / 1000) * 1000, 4);
}

/** Whether the count is about right for what is new since the model last spoke, which is all that a cache misses. */
function fitsLatestTurns(request: ModelRequest, tokens: number): boolean {
  const start = request.turns.findLastIndex((turn) => turn.role === "assistant");
  const words = promptWords({ ...request, turns: request.turns.slice(start + 1) });
  return tokens >= words && tokens <= 4 * words;
}
