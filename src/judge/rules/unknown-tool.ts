import { clip } from "../../core/index.ts";
import { defineRule } from "../rule.ts";

export const unknownTool = defineRule({
  id: "unknown-tool",
  on: "reply",
  description: "A call to a tool that is not on offer",
  severity: "warning",
  messages: {
    unknown:
      "The model called a tool that the request does not offer. Answer the call with an error that lists the tools; if the name has markup in it, check the server's tool-call parser.",
  },
  fires: [
    "`warning`: a call's name is not among the request's tools.",
    "Frameworks answer such a call with an error themselves, so it never blocks.",
  ],
  quiet: [
    "Custom and built-in calls.",
    "A transcript without `tools`, and a request with no tools of its own whose stored history was not seen.",
  ],
  blindSpots: ["A tool that a proxy adds, or that a tool search loaded in an earlier stored response, looks unknown."],
  check({ request: { tools, hiddenHistory }, reply }) {
    if (!tools || reply.calls.length === 0 || (hiddenHistory && tools.every((tool) => tool.builtIn))) return [];
    const offered = new Set(tools.map((tool) => tool.name));
    return reply.calls
      .filter((call) => !call.freeForm && !offered.has(call.name))
      .map((call) => ({ messageId: "unknown", tool: clip(call.name, 80) }));
  },
});
