import type { Observation, Rule } from "../rule.ts";

export const finishMismatch: Rule = {
  id: "finish-mismatch",
  on: "reply",
  check({ request, reply }): Observation[] {
    if (reply.finish === "calls" && reply.calls.length === 0) {
      const message = `The reply ends with ${reply.finishReason} but holds no tool call. Check the server's tool-call parser, and any proxy that rebuilds replies.`;
      return [{ severity: reply.serverActions.length > 0 ? "warning" : "error", message }];
    }
    // OpenAI itself ends a forced call with `stop`.
    if (reply.finish === "stop" && reply.calls.length > 0 && request.toolChoice !== "required") {
      const message = `The reply holds a tool call but ends with ${reply.finishReason}, so a loop that reads the finish reason will skip it. Test for calls instead.`;
      return [{ severity: "warning", message }];
    }
    return [];
  },
};
