import type { Turn } from "../../../core/index.ts";
import { countWords, promptWords } from "../../../judge/index.ts";
import { errorTextOf, NoReply } from "../answer.ts";
import {
  type Challenge,
  failed,
  freshCode,
  mentions,
  missesOf,
  type ProbeOutcome,
  passed,
  user,
} from "../challenge.ts";
import type { HopClient } from "../hop-client.ts";
import { SENTENCE, tokensPerWord } from "./delivery.ts";

/** About twice the window that Ollama gives a model by default on a small machine. */
export const CONTEXT_TOKENS = 8000;
export const FEWEST_CONTEXT_TOKENS = 500;
export const MOST_CONTEXT_TOKENS = 2_000_000;

const RULE = "context-truncated";
const FIX =
  "Raise the context length (OLLAMA_CONTEXT_LENGTH or num_ctx on Ollama), or make the hop refuse what does not fit.";
const QUESTION = "List every code in this conversation, and nothing else.";
const EARLY_TURNS = 4;
const CODES = 7;
/** The measured rate of tokens to words is good to a few hundredths. */
const LEAST_SHARE = 0.9;
const TOO_LONG = /context|too (?:long|large|many)|token|length|exceed/i;

export async function probeContext(client: HopClient, size: number): Promise<ProbeOutcome> {
  for (let tokens = size; ; tokens = Math.floor(tokens / 2)) {
    try {
      const outcome = await probeSize(client, tokens);
      if (tokens === size || outcome.verdict !== "pass") return outcome;
      const message = `A prompt of ${size} tokens is refused with a real error, so nothing is lost in silence. ${outcome.message}`;
      return { ...outcome, message, rule: "request-refused" };
    } catch (error) {
      const answer = error instanceof NoReply ? error.answer : undefined;
      const isTooLong =
        answer && answer.status !== 429 && (answer.status === 413 || TOO_LONG.test(errorTextOf(answer)));
      if (!isTooLong || tokens < FEWEST_CONTEXT_TOKENS) throw error;
    }
  }
}

async function probeSize(client: HopClient, tokens: number): Promise<ProbeOutcome> {
  const challenge: Challenge = async (to) => {
    const codes = Array.from({ length: CODES }, freshCode);
    const answer = await to.ask({ turns: conversation(codes, tokens) });
    return codes.every((code) => mentions(answer.reply, code)) ? undefined : { answer };
  };
  const recalled = passed(`The model repeated codes from all through a prompt of about ${tokens} tokens.`);
  const miss = await challenge(client);
  if (!miss) return recalled;

  const { answer } = miss;
  const lost = `Codes go missing from a prompt of about ${tokens} tokens. ${FIX}`;
  const suspicion = { challenge, misses: 1, rule: RULE, message: lost };
  const counted = answer.reply.inputTokens;
  const rate = counted && (await tokensPerWord(client));
  if (counted && rate) {
    const expected = Math.round(rate * promptWords(answer.request));
    if (counted < LEAST_SHARE * expected) {
      const message = `Only ${counted} of about ${expected} prompt tokens reach the model, and no error says so. ${FIX}`;
      return failed({ rule: RULE, message }, answer);
    }
    return {
      ...passed(`Token counts show that all ${counted} prompt tokens arrive.`),
      suspicion,
      answer,
    };
  }
  // Only one more, since each costs as much as all the other probes.
  if (!(await missesOf(challenge, client, 1))) return recalled;
  const message = `In 2 tries the model did not repeat all codes from a prompt of about ${tokens} tokens, and no token counts tell a weak model from a cut prompt.`;
  return { verdict: "inconclusive", message, suspicion: { ...suspicion, misses: 2 }, answer };
}

/** Several short turns and a long one, since some hops drop old messages and others cut long ones. */
function conversation(codes: string[], tokens: number): Turn[] {
  const sentences = Math.ceil(tokens / (CODES - 1) / countWords(SENTENCE));
  const sections = codes.map((code, index) => `Code: ${code}. ${index < CODES - 1 ? SENTENCE.repeat(sentences) : ""}`);
  const noted: Turn = { role: "assistant", text: "Noted.", calls: [], serverActions: [] };
  return [
    ...sections.slice(0, EARLY_TURNS).flatMap((section) => [user(section), noted]),
    user(sections.slice(EARLY_TURNS).join("") + QUESTION),
  ];
}
