import { isBroken } from "../results/failure.ts";
import type { Observation, Rule } from "../rule.ts";
import { type FailedStep, hasFailed, stepsOf } from "../steps/steps.ts";

export const toolFailure = {
  id: "tool-failure",
  on: "request",
  check: ({ request }, settings) =>
    stepsOf(request, settings)
      .filter(hasFailed)
      .filter(({ failure }) => !failure.ordinary)
      .map(observe),
} satisfies Rule;

function observe({ failure, turn, result }: FailedStep): Observation {
  const { kind, reason, quote } = failure;
  const tool = result.role === "tool" ? (result.tool ?? result.call?.name) : undefined;
  const [subject, advice] =
    result.role === "tool"
      ? [`The result of ${tool ?? "a tool"}`, "Repair the tool, or give it a contract if this result is good."]
      : [`The data in the ${result.role} message`, "Check the status of a fetch before its body goes into a prompt."];
  const start = quote ? result.text.indexOf(quote) : -1;
  return {
    severity: "warning",
    message: `${subject} in turn ${turn + 1} ${isBroken(failure) ? "is" : "may be"} a failure (${kind}): ${reason}. ${advice}`,
    kind,
    turn,
    ...(tool && { tool }),
    ...(quote && { evidence: [start < 0 ? { text: quote } : { text: quote, start, end: start + quote.length }] }),
  };
}
