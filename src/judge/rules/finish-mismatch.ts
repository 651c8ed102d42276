import { defineRule } from "../rule.ts";

export const finishMismatch = defineRule({
  id: "finish-mismatch",
  on: "reply",
  description: "A finish reason at odds with the calls",
  severity: "error",
  messages: {
    noCall:
      "The reply ends with {reason} but holds no tool call. Check the server's tool-call parser, and any proxy that rebuilds replies.",
    hiddenCall:
      "The reply holds a tool call but ends with {reason}, so a loop that reads the finish reason will skip it. Test for calls instead.",
  },
  fires: [
    "`error`: the finish reason announces a call, and there is none.",
    "`warning`: the same, when the provider ran a tool of its own.",
    "`warning`: there is a call, and the finish reason is `stop`.",
  ],
  quiet: [
    "A forced call that ends in `stop`, as it does at OpenAI.",
    "Gemini, Ollama and Responses, which have no finish reason for calls.",
  ],
  blindSpots: ["One call lost among several.", "Transcripts, which keep no finish reason."],
  check({ request, reply }) {
    const data = { reason: reply.finishReason };
    if (reply.finish === "calls" && reply.calls.length === 0) {
      return [{ messageId: "noCall", data, severity: reply.serverActions.length > 0 ? "warning" : "error" }];
    }
    // OpenAI itself ends a forced call with `stop`.
    const isHidden = reply.finish === "stop" && reply.calls.length > 0 && request.toolChoice !== "required";
    return isHidden ? [{ messageId: "hiddenCall", data, severity: "warning" }] : [];
  },
});
