import type { Turn } from "../../core/exchange.ts";
import { type FailedTurn, failuresIn } from "../results/failures.ts";
import type { Observation, Rule } from "../rule.ts";

export const toolFailure = {
  id: "tool-failure",
  on: "request",
  check: ({ request }, settings) =>
    failuresIn(request, settings).map((failure) => observe(failure, request.turns[failure.turn])),
} satisfies Rule;

function observe({ kind, confident, reason, quote, turn }: FailedTurn, source: Turn | undefined): Observation {
  const tool = source?.role === "tool" ? (source.tool ?? source.call?.name) : undefined;
  const [subject, advice] =
    source?.role === "tool"
      ? [`The result of ${tool ?? "a tool"}`, "Repair the tool, or give it a contract if this result is good."]
      : [`The data in the ${source?.role} message`, "Check the status of a fetch before its body goes into a prompt."];
  const start = quote ? (source?.text.indexOf(quote) ?? -1) : -1;
  return {
    severity: "warning",
    message: `${subject} in turn ${turn + 1} ${confident ? "is" : "may be"} a failure (${kind}): ${reason}. ${advice}`,
    kind,
    turn,
    ...(tool && { tool }),
    ...(quote && { evidence: [start < 0 ? { text: quote } : { text: quote, start, end: start + quote.length }] }),
  };
}
