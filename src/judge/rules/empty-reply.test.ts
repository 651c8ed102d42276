import { expect, test } from "vitest";
import { assistant, call, exchange, round, system, user } from "../../../test/support/conversation.ts";
import { emptyReply } from "./empty-reply.ts";

const ask = [user("Is the part in stock?")];

test.each([
  ["nothing at all", exchange(ask, ""), ["error"]],
  ["white space", exchange(ask, " \n"), ["error"]],
  ["reasoning alone", exchange(ask, { reasoning: "Let me see." }), ["error"]],
  ["reasoning left in the text", exchange(ask, "<think>Let me see.</think>\n"), ["error"]],
  ["reasoning with only its closer", exchange(ask, "Let me see.\n</think>"), ["error"]],
  ["silence after a look-up", exchange([ask, round("get_stock", {}, "7")], ""), ["error"]],
  ["silence after a later question", exchange([ask, round("send_mail", {}, "ok"), ask], ""), ["error"]],
  [
    "an instruction about form",
    exchange([system("Say nothing but the count. Never stay silent."), ask], ""),
    ["error"],
  ],
  ["a filtered reply", exchange(ask, { finish: "filtered" }), ["warning"]],
  ["the caller's stop sequence", exchange(ask, { finishReason: "stop_sequence" }), ["warning"]],
  ["invited silence", exchange([system("If there is no news, return an empty string."), ask], ""), ["warning"]],
  ["text", exchange(ask, "0"), []],
  ["a sentence that ends on the tag", exchange(ask, "The closing tag is </think>"), []],
  ["a call", exchange(ask, { calls: [call("get_stock")] }), []],
  ["a refusal", exchange(ask, { refusal: "No." }), []],
  ["an image", exchange(ask, { hasMedia: true }), []],
  ["a paused turn", exchange(ask, { finish: "paused" }), []],
  ["a health check", exchange(ask, { finish: "length" }, { maxTokens: 16 }), []],
  ["a model load", exchange([], ""), []],
  ["a prefill", exchange([ask, assistant("Yes.")], ""), []],
  ["silence after the answer was sent", exchange([ask, round("sendMessage", {}, "ok")], ""), []],
])("%s", (_name, given, severities) => {
  expect(emptyReply.check(given, {}).map(({ severity }) => severity)).toEqual(severities);
});
