import { clip } from "../../core/index.ts";
import type { Rule } from "../rule.ts";

export const unknownTool: Rule = {
  id: "unknown-tool",
  on: "reply",
  check({ request: { tools, hiddenHistory }, reply }) {
    if (!tools || reply.calls.length === 0 || (hiddenHistory && tools.length === 0)) return [];
    const offered = new Set(tools.map((tool) => tool.name));
    return reply.calls
      .filter((call) => !call.freeForm && !offered.has(call.name))
      .map((call) => ({
        severity: "warning",
        message: `The model called a tool that the request does not offer. Answer the call with an error that lists the tools; if the name has markup in it, check the server's tool-call parser.`,
        tool: clip(call.name, 80),
      }));
  },
};
