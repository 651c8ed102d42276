import type { Reply } from "../../core/index.ts";
import { NOISE_TOKENS, type Weight } from "../../guard/index.ts";
import { countWords } from "../../judge/index.ts";
import { type Answer, unlessRefused } from "./answer.ts";
import type { Line, Question } from "./line.ts";
import { failed, freshCode, missesOf, type Outcome, passed, shownBy, TRIES, type Trial, user } from "./trial.ts";

/** Short, common words, which tokenizers leave whole. */
export const SENTENCE = "the old road runs past the mill and down to the sea ";
const SAMPLE = SENTENCE.repeat(10);
/** Only the count is wanted, and the Responses API allows no less. */
export const FEWEST_TOKENS = 16;

/** A part of a request that should reach the model. */
export interface Part {
  /** As it reads within a sentence, such as "the system prompt". */
  name: string;
  rule: string;
  fix: string;
  trial: Trial;
  weigh(count: (question: Question) => Promise<Reply | undefined>): Promise<Weight>;
  /** What a success of the trial showed. */
  success: string;
  /** Set when arriving is not enough, since a call must also come back. */
  needsCall?: boolean;
}

/** The model's own word is cheapest, so it comes first. Then token counts, which need no skill, and then repeats. */
export async function examinePart(line: Line, part: Part): Promise<Outcome> {
  const { name, rule, fix, trial } = part;
  const first = await trial(line);
  if (!first) return passed(part.success);

  const counted: Answer[] = [];
  const count = async (question: Question): Promise<Reply | undefined> => {
    const answer = await line.ask({ ...question, maxTokens: FEWEST_TOKENS }).catch(unlessRefused);
    if (answer) counted.push(answer);
    return answer?.reply;
  };
  const weight = !first.defect && (await tokensPerWord(line)) ? await part.weigh(count) : undefined;
  const arrives = weight?.part === "arrives";
  const lost = arrives && part.needsCall ? "No call comes back" : `The model never shows that it got ${name}`;
  // A proxy may have made the counts up from the request as it came in, so they do not end all doubt.
  const doubt = { trial, misses: 1, rule, message: `${lost}. ${fix}` };
  if (arrives && !part.needsCall) {
    const message = `Token counts show that the model gets ${name}, though it did not say so.`;
    return { ...passed(message), doubt, shown: shownBy(first.answer) };
  }

  // Counts may leave a part out that does arrive, so the model gets two more chances to say so.
  const more = await missesOf(trial, line, weight?.part === "dropped" ? 2 : TRIES - 1);
  if (!more) return passed(part.success);
  if (weight?.part === "dropped") {
    const message = `The model never gets ${name}: the prompt counted ${weight.without} tokens, ${weight.withPart} with filler added there, and ${weight.withText} with as much in the user's message. ${fix}`;
    return failed({ rule, message }, counted[1] ?? first.answer);
  }
  const misses = [first, ...more];
  const { defect, answer } = misses.find((miss) => miss.defect) ?? first;
  const repeated = { ...doubt, ...defect, misses: TRIES };
  if (defect && misses.every((miss) => miss.defect)) return { ...failed(defect, answer), doubt: repeated };
  const message = arrives
    ? `Token counts show that the model gets ${name}, but it made no usable call in ${TRIES} tries. It may be too weak.`
    : `In ${TRIES} tries the model did not show that it gets ${name}, and no token counts tell a weak model from a broken path.`;
  return { verdict: "inconclusive", message, doubt: repeated, shown: shownBy(answer), hasArrived: arrives };
}

const rates = new WeakMap<Line, number | undefined>();

/** What the hop counts for a word of `SENTENCE`. `undefined` when its counts are missing, constant or arbitrary. */
export async function tokensPerWord(line: Line): Promise<number | undefined> {
  if (!rates.has(line)) rates.set(line, await measureRate(line));
  return rates.get(line);
}

async function measureRate(line: Line): Promise<number | undefined> {
  const count = async (filler: string): Promise<number> => {
    const turns = [user(`${freshCode()} ${filler}Say OK.`)];
    return (await line.ask({ turns, maxTokens: FEWEST_TOKENS }).catch(unlessRefused))?.reply.inputTokens ?? 0;
  };
  const before = await count("");
  if (!before) return undefined;
  const rate = ((await count(SAMPLE)) - before) / countWords(SAMPLE);
  return rate > 0.7 && rate < 6 && Math.abs((await count("")) - before) <= NOISE_TOKENS ? rate : undefined;
}
