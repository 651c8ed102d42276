import { allowanceFor, argumentProblem, isCutShort, UNCHECKED } from "../reply/arguments.ts";
import { hasSubstance, isPing } from "../reply/substance.ts";
import { defineRule } from "../rule.ts";

export const truncatedReply = defineRule({
  id: "truncated-reply",
  on: "reply",
  description: "A reply or call cut by the token limit",
  severity: "error",
  messages: {
    cutCall:
      "A tool call stops in the middle of its arguments. Raise the output token limit, or ask for smaller calls.",
    noAnswer: "The output token limit ran out before any answer. Raise it, or lower the reasoning effort.",
    capped: "The reply reached the output token limit, so {lost}. Raise the limit.",
  },
  fires: [
    "`error`: a call's arguments stop inside a string or with brackets open, whatever the finish reason says.",
    "`error`: the limit was reached, and the last call's arguments break its schema.",
    "`error`: the limit ran out before any answer.",
    "`warning`: the limit was reached after some text or whole calls.",
  ],
  quiet: [
    "A health check: a limit of 16 output tokens or fewer.",
    "Free-form calls, and arguments that are malformed but complete, which are `bad-tool-arguments`.",
  ],
  blindSpots: [
    "Cut text under a finish reason of `stop`, or in a transcript.",
    "A call that the server closed early is only a warning when no required field is missing.",
  ],
  watch() {
    let checked = 0;
    let hasCutCall = false;
    return ({ calls, stream }) => {
      if (stream?.callOpen) return true;
      hasCutCall ||= calls.slice(checked).some(isCutShort);
      checked = calls.length;
      return hasCutCall;
    };
  },
  check({ request, reply }, { isHurried }) {
    // Some servers call a capped turn `tool_calls`, and only the count gives it away.
    const spentAll = request.maxTokens !== undefined && (reply.outputTokens ?? -1) >= request.maxTokens;
    const isCapped = reply.finish === "length" || (spentAll && reply.finish === "calls");

    const last = reply.calls.at(-1);
    const tool = request.tools?.find(({ name }) => name === last?.name);
    // Dialects whose arguments are objects close a cut call, which then lacks its last fields.
    const problem = isCapped && last && argumentProblem(last, tool, allowanceFor([last], isHurried));
    const cut = reply.calls.find(isCutShort) ?? (problem && problem !== UNCHECKED ? last : undefined);
    if (cut && !reply.error) {
      return [{ messageId: "cutCall", tool: cut.name, evidence: [{ text: cut.arguments.slice(-120) }] }];
    }
    if (!isCapped || isPing(request)) return [];
    if (!hasSubstance(reply)) return [{ messageId: "noAnswer" }];
    const lost = last ? "later tool calls may be missing" : "the answer is unfinished";
    return [{ messageId: "capped", data: { lost }, severity: "warning" }];
  },
});
