import { expect, test } from "vitest";
import { exchange, round, user } from "../../../test/support/conversation.ts";
import { errorInSuccess } from "./error-in-success.ts";

const ask = [user("Is the part in stock?")];
const uncounted = (text) => exchange(ask, { text, outputTokens: 0 });

test.each([
  ["an error body", exchange(ask, { error: "overloaded" }), ["error"]],
  ["a failed generation", exchange(ask, { finish: "failed", finishReason: "error" }), ["error"]],
  ...[
    "Error: upstream timed out",
    "502 Bad Gateway",
    "Sorry, something went wrong. Please try again.",
    "I apologize, but I encountered an error while processing your request.",
    "I'm having trouble connecting right now.",
    "Sorry, I couldn't generate a response.",
    "I'm unable to process your request at this time.",
  ].map((text) => [text, uncounted(text), ["error"]]),
  ["an apology with no usage at all", exchange(ask, "Oops, an error occurred."), ["error"]],
  ["a stream with no usage", exchange(ask, { text: "Error: timed out", stream: {} }), ["warning"]],
  ["an error that was asked about", exchange([user("Which error is raised?")], "TypeError: x is null"), ["warning"]],
  ...[
    "I'm sorry, but I cannot generate that kind of content.",
    "I can't complete this request.",
    "I'm unable to process images.",
    "I'm having trouble understanding your question.",
    "There was a problem with your second formula.",
    "Error handling is covered in chapter 3.",
  ].map((text) => [text, uncounted(text), []]),
  ["counted tokens", exchange(ask, { text: "Error: no such part", outputTokens: 5 }), []],
  ["a failed tool before it", exchange([ask, round("get_stock", {}, "503")], "Sorry, something went wrong."), []],
  ["JSON that was asked for", exchange(ask, '{"error": "unknown part"}', { wantsJson: true }), []],
  ["a transcript", exchange(ask, { text: "Error: no such part", fromTranscript: true }), []],
])("%s", (_name, given, severities) => {
  expect(errorInSuccess.check(given, {}).map(({ severity }) => severity)).toEqual(severities);
});
