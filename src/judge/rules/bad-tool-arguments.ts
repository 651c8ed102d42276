import { clip } from "../../core/index.ts";
import { allowanceFor, argumentProblem } from "../reply/arguments.ts";
import { defineRule } from "../rule.ts";

export const badToolArguments = defineRule({
  id: "bad-tool-arguments",
  on: "reply",
  description: "Arguments that break the schema",
  severity: "warning",
  messages: {
    invalid:
      "The arguments of the call to {tool} cannot be trusted: {problem}. Validate them, and return the error to the model.",
  },
  fires: [
    "`warning`: the arguments are not a JSON object, or break the tool's schema.",
    "`warning`: the schema itself is invalid, so they could not be checked.",
    "Frameworks repair this themselves, so it never blocks.",
  ],
  quiet: [
    "Empty arguments for a tool that requires none, and free-form calls.",
    "Gemini's spellings in a schema: upper-case types and `nullable`.",
  ],
  blindSpots: [
    "`pattern`, `format`, `patternProperties` and `uniqueItems` are not checked, since they could take any time.",
    "A check that needs more than 50 steps for each character of the arguments is stopped, and the call is unjudged.",
    "Schemas are read as JSON Schema 2020-12.",
    "Values that fit the schema and are wrong.",
  ],
  check({ request, reply }, { isHurried }) {
    const allowance = allowanceFor(reply.calls, isHurried);
    return reply.calls.flatMap((call) => {
      const offered = request.tools?.find((tool) => tool.name === call.name);
      const problem = argumentProblem(call, offered, allowance);
      if (!problem) return [];
      const tool = clip(call.name, 80);
      return { messageId: "invalid", data: { tool, problem }, tool, evidence: [{ text: clip(call.arguments, 200) }] };
    });
  },
});
