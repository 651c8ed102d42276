import { expect, it } from "vitest";
import { endsSentence, sentencesOf } from "./sentences.ts";

it.each([
  [["It failed. ", "Why? ", "Nobody knows"]],
  [['He said "no." ', "**Fine!** ", "Done."]],
  [["Ask Dr. J. Lund, e.g. at 9.30. ", "Room 4. ", "Go"]],
  [["1. Open it\n", "2. Close it\n\n", "A line that was\n  wrapped."]],
  [["商店关门。", "再见！"]],
  [[]],
])("splits a text into %j", (sentences) => {
  expect([...sentencesOf(sentences.join(""))]).toEqual(sentences);
});

it("tells whether a text ends as a sentence does", () => {
  expect(["Go.", "(Why?)", "再见。", "Fees", "Fees:", ""].map(endsSentence)).toEqual([
    true,
    true,
    true,
    false,
    false,
    false,
  ]);
});
