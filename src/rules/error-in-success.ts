import { type AnsweredExchange, latestUserTurn } from "../core/exchange.ts";
import { clip } from "../core/text.ts";
import type { Observation, Rule } from "./rule.ts";

const LONGEST_ERROR_TEXT = 400;
const ERROR_TEXT =
  /^\W{0,4}(?:(?:(?:api|proxy|upstream|gateway|provider|server|llm|model) )?error\b\W{0,3}[:\d\]]|[\w.]{1,40}(?:Error|Exception):|(?:HTTP )?[45]\d\d (?:bad|service|internal|gateway|too many)|internal server error|service (?:is )?(?:temporarily )?unavailable|upstream (?:request|connect|error))/i;
const CANNED_APOLOGY =
  /^(?:(?:(?:i['’]m|i am|we['’]re|we are) )?(?:so )?sorry|i apologi[sz]e|apologies|oops)?[\s,.!]{0,3}(?:but )?(?:something went wrong|an? (?:unexpected )?error (?:has )?occurred|there was (?:an error|a problem)|(?:i|we)(?:['’]m|['’]re| am| are)? (?:encountered an error|ran into (?:an error|a problem)|having (?:some )?(?:trouble|technical)|experiencing (?:some )?technical|(?:couldn['’]t|could not|unable to|was unable to|cannot|can['’]t) (?:process|generate|complete)))/i;
const FIX = "Fix the upstream or proxy so that it answers with an error status, or configure a fallback.";

export const errorInSuccess: Rule = {
  id: "error-in-success",
  on: "reply",
  check(exchange) {
    const { reply } = exchange;
    if (reply.error) {
      const message = `The upstream reported success, but sent an error or an error page in the ${reply.stream ? "stream" : "body"}. ${FIX}`;
      return [{ severity: "error", message, evidence: [{ text: clip(reply.error, LONGEST_ERROR_TEXT) }] }];
    }
    if (reply.finish === "failed") {
      const message = `The upstream reported success, but generation ended with ${reply.finishReason}. Retry it, or configure a fallback.`;
      return [{ severity: "error", message }];
    }
    return reply.calls.length === 0 && readsAsError(reply.text) ? judgeErrorText(exchange) : [];
  },
};

/** Whether a whole answer is worded like a proxy's error message or its stock apology. */
export function readsAsError(text: string): boolean {
  return text.length <= LONGEST_ERROR_TEXT && (ERROR_TEXT.test(text.trim()) || CANNED_APOLOGY.test(text.trim()));
}

/** A model can write such words too. What gives a proxy away is that no tokens were generated. */
function judgeErrorText({ request, reply }: AnsweredExchange): Observation[] {
  const afterTool = request.turns.slice(latestUserTurn(request.turns) + 1).some((turn) => turn.role === "tool");
  const isUncounted = reply.outputTokens === undefined && !reply.stream && !reply.fromTranscript;
  const isCertain = (reply.outputTokens === 0 || isUncounted) && !afterTool;
  // Some servers count no tokens at all, and after a failed tool these words are the honest answer.
  if (!isCertain && (reply.outputTokens || afterTool || reply.fromTranscript)) return [];
  const message = `The answer is an error message or a stock apology, with no tokens counted for it, so a proxy wrote it and not the model. ${FIX}`;
  const evidence = [{ text: reply.text, start: 0, end: reply.text.length }];
  return [{ severity: isCertain ? "error" : "warning", message, evidence }];
}
