import { type AnsweredExchange, clip, isBlank, latestUserTurn, parseJson } from "../../core/index.ts";
import { defineRule, type RuleReport } from "../rule.ts";

type Report = RuleReport<"errorBody" | "failedFinish" | "errorText">;

const LONGEST_ERROR_TEXT = 400;
const ERROR_TEXT =
  /^\W{0,4}(?:(?:(?:api|proxy|upstream|gateway|provider|server|llm|model) )?error\b\W{0,3}[:\d\]]|[\w.]{1,40}(?:Error|Exception):|(?:HTTP )?[45]\d\d (?:bad|service|internal|gateway|too many)|internal server error|service (?:is )?(?:temporarily )?unavailable|upstream (?:request|connect|error))/i;
const APOLOGY =
  /^(?:(?:(?:i['’]m|i am|we['’]re|we are) )?(?:so )?sorry|i apologi[sz]e|apologies|oops)?[\s,.!]{0,3}(?:but )?/i;
// Each must name no cause but the service itself: a model's refusals and diagnoses start with the same words.
const STOCK_EXCUSES = [
  /^(?:something went wrong|an? (?:unexpected |internal )?error (?:has )?occurred|there was (?:an error|a problem|an issue)|(?:i|we) (?:encountered|ran into) (?:an error|a problem|an issue))(?:$|[.,:;!]| (?:while |when )?(?:processing|generating|handling|contacting|connecting|trying)| on (?:my|our) (?:end|side))/i,
  /^(?:i|we)(?:['’]m|['’]re| am| are) (?:currently )?(?:having|experiencing) (?:some )?(?:technical|trouble (?:connecting|processing|responding|generating|reaching|right now))/i,
  /^(?:i|we) (?:couldn['’]t|could not|(?:was|were) unable to) (?:process|generate|complete) (?:your|the|that|this|an?)\b(?: (?:request|response|reply|answer|message|query)|[.,]| right now)/i,
  /^(?:i|we)(?:['’]m|['’]re| am| are)? (?:unable to|cannot|can['’]t) (?:process|generate|complete) [^.]{0,40}(?:right now|at this time|at the moment)/i,
];
const ABOUT_ERRORS = /error|exception|traceback|apolog/i;

export const errorInSuccess = defineRule({
  id: "error-in-success",
  on: "reply",
  description: "An error under a success status",
  severity: "error",
  messages: {
    errorBody:
      "The upstream reported success, but sent an error or an error page in the {part}. Fix the upstream or proxy so that it answers with an error status, or configure a fallback.",
    failedFinish:
      "The upstream reported success, but generation ended with {reason}. Retry it, or configure a fallback.",
    errorText:
      "The answer is an error message or a stock apology, with no tokens counted for it, so a proxy {wrote} it and not the model. Fix the upstream or proxy so that it answers with an error status, or configure a fallback.",
  },
  fires: [
    "`error`: the body or a stream event is an error object, an HTML page, or not JSON.",
    "`error`: the finish reason names a failure, such as `error` or `MALFORMED_FUNCTION_CALL`.",
    "`error`: the whole answer is an error message or a stock apology, and its token count is 0, or is missing from a reply that was not streamed.",
    "`warning`: the same words in a stream with no count, or in answer to a message about errors.",
  ],
  quiet: [
    "The same words when tokens were counted, after a tool result, or in a transcript.",
    'Refusals and diagnoses: "I cannot generate that", "There was a problem with your formula".',
    "JSON with an `error` key in the answer, when the request asked for JSON.",
    "Gemini's `UNEXPECTED_TOOL_CALL` when the call is in the reply, which is `unknown-tool`.",
  ],
  blindSpots: [
    "Apologies are known in English only, up to 400 characters.",
    "A proxy that also makes up a token count.",
  ],
  watch() {
    let hasBegunWell = false;
    return ({ text, calls }) => {
      hasBegunWell ||= calls.length > 0 || (!isBlank(text) && !readsAsError(text));
      return !hasBegunWell && !isBlank(text);
    };
  },
  check(exchange) {
    const { reply } = exchange;
    if (reply.error) {
      const data = { part: reply.stream ? "stream" : "body" };
      return [{ messageId: "errorBody", data, evidence: [{ text: clip(reply.error, LONGEST_ERROR_TEXT) }] }];
    }
    if (reply.finish === "failed") return [{ messageId: "failedFinish", data: { reason: reply.finishReason } }];
    return reply.calls.length === 0 && readsAsError(reply.text) ? judgeErrorText(exchange) : [];
  },
});

/** Whether a whole answer is worded like a proxy's error message or its stock apology. */
export function readsAsError(text: string): boolean {
  if (text.length > LONGEST_ERROR_TEXT) return false;
  const excuse = text.trim().replace(APOLOGY, "");
  return ERROR_TEXT.test(text.trim()) || STOCK_EXCUSES.some((pattern) => pattern.test(excuse));
}

/** A model can write such words too. What gives a proxy away is that no tokens were generated. */
function judgeErrorText({ request, reply }: AnsweredExchange): Report[] {
  if (reply.outputTokens || reply.fromTranscript || (request.wantsJson && parseJson(reply.text))) return [];
  const [asked, ...since] = request.turns.slice(Math.max(0, latestUserTurn(request.turns)));
  // After a failed tool these words are the honest answer.
  if (since.some((turn) => turn.role === "tool") || asked?.role === "tool") return [];
  // Streams often carry no count, and some servers never give one, even when errors are what the user asks about.
  const isCertain = (reply.outputTokens === 0 || !reply.stream) && !ABOUT_ERRORS.test(asked?.text ?? "");
  const data = { wrote: isCertain ? "wrote" : "may have written" };
  const evidence = [{ text: reply.text, start: 0, end: reply.text.length }];
  return [{ messageId: "errorText", data, severity: isCertain ? "error" : "warning", evidence }];
}
