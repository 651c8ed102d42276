import { locate } from "../markup/code-spans.ts";
import { promptMatches } from "../reply/history.ts";
import { defineRule } from "../rule.ts";

const MARKER =
  /<\/?(?:think|thinking|thought|seed:think)>|\[\/?THINK\]|◁\/?think▷|<\|channel>|<channel\|>|<\|channel\|>analysis|<\|(?:START|END)_THINKING\|>|assistantfinal/g;

const promptMarkers = promptMatches(MARKER);

export const reasoningLeak = defineRule({
  id: "reasoning-leak",
  on: "reply",
  description: "Reasoning in the answer",
  severity: "warning",
  messages: {
    leak: "The model's reasoning is in the answer text, where users will read it. Turn on the server's reasoning parser, or strip it before delivery.",
  },
  fires: [
    "`warning`: the text holds a marker outside code, such as `<think>`, `</think>`, `[THINK]` or `assistantfinal`.",
  ],
  quiet: ["Reasoning in its own field, a marker in code, and tags that a system or user message names."],
  blindSpots: ["Reasoning with no marker.", "A sentence about a tag gets the warning unless the tag is in backticks."],
  check({ request, reply }) {
    for (const { inCode, ...marker } of locate(reply.text, MARKER)) {
      if (inCode) continue;
      const asked = promptMarkers(request.turns);
      if (asked.has(marker.text) || asked.has(marker.text.replace("/", ""))) return [];
      return [{ messageId: "leak", evidence: [marker] }];
    }
    return [];
  },
});
