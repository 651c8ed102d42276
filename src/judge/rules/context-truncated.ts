import type { ModelRequest } from "../../core/index.ts";
import { isPlausibleCount, promptWords } from "../reply/prompt-size.ts";
import { defineRule } from "../rule.ts";

const FEWEST_WORDS = 400;

export const contextTruncated = defineRule({
  id: "context-truncated",
  on: "reply",
  description: "A prompt that the server cut",
  severity: "error",
  messages: {
    cut: "The prompt has {words} words but the upstream counted {tokens} tokens, so the model {saw} only part of it. Raise the server's context length (OLLAMA_CONTEXT_LENGTH or num_ctx on Ollama), or send less.",
  },
  fires: [
    "`error`: the count is under 75% of the words, and is the size of a window: a power of two from 1,024 (within 8), or a round thousand from 2,000 (within 4).",
    "`warning`: the count is under 90% of the words, or would fit the turns since the model last spoke, as from a server that leaves out cached tokens.",
    "It compares the prompt's token count with its words, since no tokenizer makes less than one token of a word. Ollama cuts prompts by default.",
  ],
  quiet: [
    "A prompt under 400 words, and a reply with no count.",
    'A request that allows shortening: `truncation: "auto"`, `context_management`, `transforms`, `truncate_prompt_tokens`.',
  ],
  blindSpots: [
    "A cut of less than about a third of English prose, and far larger cuts of code or of languages without spaces.",
    "When the server drops whole messages, the count is of no special size, so this is only a warning.",
  ],
  check({ request, reply }) {
    const tokens = reply.inputTokens;
    if (!tokens || request.mayShorten || isPlausibleCount(request, tokens)) return [];
    const words = promptWords(request);
    if (words < FEWEST_WORDS || tokens >= 0.9 * words) return [];
    // A low count alone is a suspicion: some servers leave cached tokens out, and some make the number up.
    const isCertain = tokens < 0.75 * words && isWindowSize(tokens) && !fitsLatestTurns(request, tokens);
    const data = { words, tokens, saw: isCertain ? "saw" : "may have seen" };
    return [{ messageId: "cut", data, severity: isCertain ? "error" : "warning" }];
  },
});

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
