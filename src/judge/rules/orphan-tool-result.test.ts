import { expect, test } from "vitest";
import { exchange, round, user } from "../../../test/support/conversation.ts";
import { orphanToolResult } from "./orphan-tool-result.ts";

const ask = [user("Is the part in stock?")];
const orphan = { role: "tool", text: "7" };

test.each([
  ["a result with no call", exchange([ask, orphan]), ["warning"]],
  ["a result with its call", exchange([ask, round("get_stock", {}, "7")]), []],
  ["a call kept by the server", exchange([orphan], "", { hiddenHistory: true }), []],
])("%s", (_name, given, severities) => {
  expect(orphanToolResult.check(given, {}).map(({ severity }) => severity)).toEqual(severities);
});
