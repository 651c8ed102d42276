import { clip } from "../../core/index.ts";
import { argumentProblem } from "../reply/arguments.ts";
import type { Observation, Rule } from "../rule.ts";

export const badToolArguments: Rule = {
  id: "bad-tool-arguments",
  on: "reply",
  check: ({ request, reply }) =>
    reply.calls.flatMap((call): Observation[] => {
      const problem = argumentProblem(
        call,
        request.tools?.find((tool) => tool.name === call.name),
      );
      if (!problem) return [];
      const tool = clip(call.name, 80);
      const message = `The arguments of the call to ${tool} cannot be trusted: ${problem}. Validate them, and return the error to the model.`;
      return [{ severity: "warning", message, tool, evidence: [{ text: clip(call.arguments, 200) }] }];
    }),
};
