import { expect, test } from "vitest";
import { exchange, system, user } from "../../../test/support/conversation.ts";
import { reasoningLeak } from "./reasoning-leak.ts";

const ask = [user("Is the part in stock?")];

test.each([
  ...[
    "<think>Hm.</think>Yes.",
    "Hm.</think>Yes.",
    "[THINK]Hm.[/THINK]Yes.",
    "<|channel>Hm.<channel|>Yes.",
    "Hm.<|END_THINKING|>Yes.",
    "analysisHm.assistantfinalYes.",
  ].map((text) => [text, exchange(ask, text), ["warning"]]),
  ["a tag in code", exchange(ask, "Strip `<think>` first."), []],
  [
    "tags that the prompt asks for",
    exchange([system("Reason in <thinking> tags."), ask], "<thinking>Hm.</thinking>Yes."),
    [],
  ],
  ["reasoning in its own field", exchange(ask, { text: "Yes.", reasoning: "<think>Hm.</think>" }), []],
])("%s", (_name, given, severities) => {
  expect(reasoningLeak.check(given, {}).map(({ severity }) => severity)).toEqual(severities);
});
