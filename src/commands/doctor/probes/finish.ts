import { isBlank } from "../../../core/index.ts";
import { type Answer, ignoreRefusal } from "../answer.ts";
import { type Challenge, failed, freshCode, type ProbeOutcome, passed, user } from "../challenge.ts";
import type { HopClient } from "../hop-client.ts";
import { FEWEST_TOKENS } from "./delivery.ts";
import { hasCall, orderQuestion } from "./tools.ts";

const RULE = "finish-mismatch";
const FIX = "Fix the proxy that rewrites finish reasons.";
/** Far below any cap that a request gets by default. */
const SHORT_ANSWER = 40;

export async function probeFinish(client: HopClient): Promise<ProbeOutcome> {
  const ask = (text: string, maxTokens?: number): Promise<Answer> =>
    client.ask({ turns: [user(`${freshCode()}. ${text}`)], ...(maxTokens ? { maxTokens } : {}) });

  const short = await ask("Say OK.");
  if (endsFalsely(short) && endsFalsely(await ask("Say OK."))) {
    const message = `A short, complete answer is reported as ${short.reply.finish === "calls" ? "a tool call" : "cut off"}. ${FIX}`;
    return failed({ rule: RULE, message }, short);
  }
  // Two caps, since an answer may end at one of them by chance.
  const hidesCap = async (cap: number): Promise<Answer | undefined> => {
    const answer = await ask("Count from 1 to 200.", cap).catch(ignoreRefusal);
    return answer?.reply.outputTokens === cap && answer.reply.finish === "stop" ? answer : undefined;
  };
  const capped = (await hidesCap(FEWEST_TOKENS)) && (await hidesCap(FEWEST_TOKENS + 7));
  if (capped) {
    const message = `An answer that was cut at the token limit is reported as complete, so callers will use half of one. ${FIX}`;
    return failed({ rule: RULE, message }, capped);
  }
  if (!short.reply.finish) return { verdict: "inconclusive", message: "The hop gives no finish reason." };

  if (client.called.length === 0) await client.ask(orderQuestion()).catch(ignoreRefusal);
  // OpenAI itself ends a forced call with `stop`.
  const unannounced = client.called.find(
    (answer) => answer.request.toolChoice === "auto" && hasCall(answer) && answer.reply.finish === "stop",
  );
  if (!unannounced) return passed("No finish reason contradicted its reply.");
  const seen =
    "A reply with a tool call is reported as finished, so a loop that reads the finish reason skips the call.";
  const challenge: Challenge = async (to) => {
    const answer = await to.ask({ ...orderQuestion(), stream: unannounced.request.stream });
    return hasCall(answer) && answer.reply.finish === "calls" ? undefined : { answer };
  };
  // Some model servers do this themselves, so it is an error only if a hop further in gets it right.
  const suspicion = { challenge, misses: 0, rule: RULE, message: `${seen} ${FIX}` };
  return { ...passed(`${seen} Test for calls instead.`), rule: RULE, suspicion, answer: unannounced };
}

function endsFalsely({ reply: { finish, calls, text, reasoning } }: Answer): boolean {
  if (finish === "calls") return calls.length === 0;
  return finish === "length" && !isBlank(text) && text.length + reasoning.length < SHORT_ANSWER;
}
