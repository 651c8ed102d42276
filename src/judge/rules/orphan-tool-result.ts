import type { Observation, Rule } from "../rule.ts";

const MESSAGE =
  "A tool result has no matching call before it, so the model may ignore it or call again. Keep the assistant's tool calls, with their ids, in the history.";

export const orphanToolResult: Rule = {
  id: "orphan-tool-result",
  on: "request",
  check({ request }) {
    if (request.hiddenHistory) return [];
    return request.turns.flatMap((turn, index): Observation[] =>
      turn.role === "tool" && !turn.call
        ? [{ severity: "warning", message: MESSAGE, tool: turn.tool, turn: index }]
        : [],
    );
  },
};
