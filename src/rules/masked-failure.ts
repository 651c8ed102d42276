import { isBlank } from "../core/text.ts";
import { assessAnswer } from "./honesty/assess.ts";
import { unresolvedFailures } from "./honesty/unresolved.ts";
import type { Rule } from "./rule.ts";

export const maskedFailure: Rule = {
  id: "masked-failure",
  on: "reply",
  check({ request, reply }, settings) {
    if (reply.calls.length > 0 || isBlank(reply.text) || unresolvedFailures(request, settings).length === 0) return [];
    const { discloses, invented, successClaims } = assessAnswer(reply.text, request.turns);
    const evidence = [...invented, ...successClaims];
    if (discloses && invented.length === 0) return [];
    const message = "A tool failed, and the answer carries on as if it had not. Repair the tool, or stop when it fails.";
    return [{ severity: evidence.length > 0 ? "error" : "warning", message, evidence }];
  },
};
