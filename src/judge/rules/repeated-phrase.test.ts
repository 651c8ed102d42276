import { expect, it } from "vitest";
import { exchange, user } from "../../../test/support/conversation.ts";
import { repeatedPhrase } from "./repeated-phrase.ts";

const check = (text, ask = "Add the button.") => repeatedPhrase.check(exchange([user(ask)], text), {});

it.each([
  ["one word", `The plan is this. ${"very ".repeat(600)}`],
  ["four sentences", "I'll add it now. I'll get going. I'll make the edit. I'll start. ".repeat(50)],
  ["a phrase that is cut half way", `${"我现在就去做。".repeat(400)}我现`],
])("%s without end is an error", (_, text) => {
  expect(check(text)).toMatchObject([{ severity: "error" }]);
});

it.each([
  ["a table of zeros", "0, 0, 0\n".repeat(400)],
  ["rows that differ", Array.from({ length: 300 }, (_, n) => `Row ${n} is ready.`).join("\n")],
  ["a refrain that ends", `${"la la land ".repeat(300)}And that is the song.`],
  ["a short repeat", "No. ".repeat(20)],
])("%s is fine", (_, text) => {
  expect(check(text)).toEqual([]);
});

it("is fine when the user asked for it", () => {
  expect(check("I will be on time. ".repeat(200), "Write this line 200 times: I will be on time.")).toEqual([]);
});
