import { locate } from "../markup/code-spans.ts";
import { promptMatches } from "../reply/history.ts";
import type { Rule } from "../rule.ts";

const MARKER =
  /<\/?(?:think|thinking|thought|seed:think)>|\[\/?THINK\]|◁\/?think▷|<\|channel>|<channel\|>|<\|channel\|>analysis|<\|(?:START|END)_THINKING\|>|assistantfinal/g;

const promptMarkers = promptMatches(MARKER);

export const reasoningLeak: Rule = {
  id: "reasoning-leak",
  on: "reply",
  check({ request, reply }) {
    for (const { inCode, ...marker } of locate(reply.text, MARKER)) {
      if (inCode) continue;
      const asked = promptMarkers(request.turns);
      if (asked.has(marker.text) || asked.has(marker.text.replace("/", ""))) return [];
      const message =
        "The model's reasoning is in the answer text, where users will read it. Turn on the server's reasoning parser, or strip it before delivery.";
      return [{ severity: "warning", message, evidence: [marker] }];
    }
    return [];
  },
};
