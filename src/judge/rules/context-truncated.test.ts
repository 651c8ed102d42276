import { expect, test } from "vitest";
import { assistant, exchange, user } from "../../../test/support/conversation.ts";
import { contextTruncated } from "./context-truncated.ts";

const words = (count) => user("parcel ".repeat(count));
const counted = (inputTokens, turns = [words(9000)], request = {}) =>
  exchange(turns, { text: "Done.", inputTokens }, request);

test.each([
  ["a full window", counted(4096), ["error"]],
  ["half of Ollama's window", counted(2051), ["error"]],
  ["a low count of no special size", counted(3300), ["warning"]],
  ["a count below any window", counted(512), ["warning"]],
  ["a count of what the cache missed", counted(1024, [words(9000), assistant("Noted."), words(800)]), ["warning"]],
  ["a plausible count", counted(11_000), []],
  ["no count", counted(undefined), []],
  ["a short prompt", counted(3, [words(50)]), []],
  ["shortening that the caller allowed", counted(4096, undefined, { mayShorten: true }), []],
])("%s", (_name, given, severities) => {
  expect(contextTruncated.check(given, {}).map(({ severity }) => severity)).toEqual(severities);
});
