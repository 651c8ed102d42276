import { defineRule } from "../rule.ts";

export const orphanToolResult = defineRule({
  id: "orphan-tool-result",
  on: "request",
  description: "A result with no call",
  severity: "warning",
  messages: {
    orphan:
      "A tool result has no matching call before it, so the model may ignore it or call again. Keep the assistant's tool calls, with their ids, in the history.",
  },
  fires: ["`warning`: no earlier call has the result's id or, where there are no ids, its name."],
  quiet: ["A request that goes on from stored history which was not seen."],
  blindSpots: ["A call with no result, and a second result for the same id."],
  check({ request }) {
    if (request.hiddenHistory) return [];
    return request.turns.flatMap((turn, index) =>
      turn.role === "tool" && !turn.call ? { messageId: "orphan", tool: turn.tool, turn: index } : [],
    );
  },
});
