import { argumentProblem, isCutShort, UNCHECKED } from "../reply/arguments.ts";
import { hasSubstance, isPing } from "../reply/substance.ts";
import type { Observation, Rule } from "../rule.ts";

export const truncatedReply: Rule = {
  id: "truncated-reply",
  on: "reply",
  check({ request, reply }): Observation[] {
    // Some servers call a capped turn `tool_calls`, and only the count gives it away.
    const spentAll = request.maxTokens !== undefined && (reply.outputTokens ?? -1) >= request.maxTokens;
    const isCapped = reply.finish === "length" || (spentAll && reply.finish === "calls");

    const last = reply.calls.at(-1);
    const tool = request.tools?.find(({ name }) => name === last?.name);
    // Dialects whose arguments are objects close a cut call, which then lacks its last fields.
    const problem = isCapped && last && argumentProblem(last, tool);
    const cut = reply.calls.find(isCutShort) ?? (problem && problem !== UNCHECKED ? last : undefined);
    if (cut && !reply.error) {
      const message =
        "A tool call stops in the middle of its arguments. Raise the output token limit, or ask for smaller calls.";
      return [{ severity: "error", message, tool: cut.name, evidence: [{ text: cut.arguments.slice(-120) }] }];
    }
    if (!isCapped || isPing(request)) return [];
    if (!hasSubstance(reply)) {
      const message = "The output token limit ran out before any answer. Raise it, or lower the reasoning effort.";
      return [{ severity: "error", message }];
    }
    const lost = last ? "later tool calls may be missing" : "the answer is unfinished";
    return [{ severity: "warning", message: `The reply reached the output token limit, so ${lost}. Raise the limit.` }];
  },
};
