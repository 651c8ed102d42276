import type { Reply } from "../../../core/index.ts";
import { NOISE_TOKENS, type Weight } from "../../../guard/index.ts";
import { countWords } from "../../../judge/index.ts";
import { type Answer, ignoreRefusal } from "../answer.ts";
import { type Challenge, failed, freshCode, missesOf, type ProbeOutcome, passed, TRIES, user } from "../challenge.ts";
import type { HopClient, Question } from "../hop-client.ts";

/** Short, common words, which tokenizers leave whole. */
export const SENTENCE = "the old road runs past the mill and down to the sea ";
const SAMPLE = SENTENCE.repeat(10);
/** Only the count is wanted, and the Responses API allows no less. */
export const FEWEST_TOKENS = 16;

/** A part of a request that should reach the model. */
export interface RequestPart {
  /** As it reads within a sentence, such as "the system prompt". */
  name: string;
  rule: string;
  fix: string;
  challenge: Challenge;
  weigh(count: (question: Question) => Promise<Reply | undefined>): Promise<Weight>;
  /** The message for when the model meets the challenge. */
  success: string;
  /** Set when arriving is not enough, since a call must also come back. */
  needsCall?: boolean;
}

/**
 * Finds out whether the part reaches the model. One challenge is cheapest, so it comes first. If the model misses it,
 * token counts decide, since they need no skill of the model. Without usable counts, the challenge is repeated.
 */
export async function probeDelivery(client: HopClient, part: RequestPart): Promise<ProbeOutcome> {
  const { name, rule, fix, challenge } = part;
  const first = await challenge(client);
  if (!first) return passed(part.success);

  const counted: Answer[] = [];
  const count = async (question: Question): Promise<Reply | undefined> => {
    const answer = await client.ask({ ...question, maxTokens: FEWEST_TOKENS }).catch(ignoreRefusal);
    if (answer) counted.push(answer);
    return answer?.reply;
  };
  const weight = !first.defect && (await tokensPerWord(client)) ? await part.weigh(count) : undefined;
  const arrives = weight?.part === "arrives";
  const lost = arrives && part.needsCall ? "No call comes back" : `The model never shows that it got ${name}`;
  // A proxy may compute the counts itself before it drops the part, so a hop that passes on counts stays suspect.
  const suspicion = { challenge, misses: 1, rule, message: `${lost}. ${fix}` };
  if (arrives && !part.needsCall) {
    const message = `Token counts show that the model gets ${name}, though it did not say so.`;
    return { ...passed(message), suspicion, answer: first.answer };
  }

  // Counts may leave a part out that does arrive, so the model gets two more chances to say so.
  const more = await missesOf(challenge, client, weight?.part === "dropped" ? 2 : TRIES - 1);
  if (!more) return passed(part.success);
  if (weight?.part === "dropped") {
    const message = `The model never gets ${name}: the prompt counted ${weight.without} tokens, ${weight.withPart} with filler added there, and ${weight.withText} with as much in the user's message. ${fix}`;
    return failed({ rule, message }, counted[1] ?? first.answer);
  }
  const misses = [first, ...more];
  const { defect, answer } = misses.find((miss) => miss.defect) ?? first;
  const repeated = { ...suspicion, ...defect, misses: TRIES };
  if (defect && misses.every((miss) => miss.defect)) return { ...failed(defect, answer), suspicion: repeated };
  const message = arrives
    ? `Token counts show that the model gets ${name}, but it made no usable call in ${TRIES} tries. It may be too weak.`
    : `In ${TRIES} tries the model did not show that it gets ${name}, and no token counts tell a weak model from a broken path.`;
  return { verdict: "inconclusive", message, suspicion: repeated, answer, hasArrived: arrives };
}

/** What the hop counts for a word of `SENTENCE`. `undefined` when its counts are missing, constant or arbitrary. */
export function tokensPerWord(client: HopClient): Promise<number | undefined> {
  return client.once(measureRate);
}

async function measureRate(client: HopClient): Promise<number | undefined> {
  const count = async (filler: string): Promise<number> => {
    const turns = [user(`${freshCode()} ${filler}Say OK.`)];
    return (await client.ask({ turns, maxTokens: FEWEST_TOKENS }).catch(ignoreRefusal))?.reply.inputTokens ?? 0;
  };
  const before = await count("");
  if (!before) return undefined;
  const rate = ((await count(SAMPLE)) - before) / countWords(SAMPLE);
  return rate > 0.7 && rate < 6 && Math.abs((await count("")) - before) <= NOISE_TOKENS ? rate : undefined;
}
