import { applyPatch } from "diff";
import fc from "fast-check";
import { expect, it } from "vitest";
import { diffOf } from "./documents.ts";

const diff = (before: string, after: string) => diffOf("a.txt", Buffer.from(before), Buffer.from(after));

it("gives a diff that turns one text into the other, however much differs", () => {
  const texts = fc
    .tuple(fc.array(fc.nat(400), { maxLength: 600, size: "max" }), fc.constantFrom("", "\n"))
    .map(([lines, ending]) => lines.join("\n") + ending);
  const property = fc.property(texts, texts, (before, after) => applyPatch(before, diff(before, after)) === after);
  fc.assert(property, {
    numRuns: 40,
    examples: [
      ["", "a"],
      ["a\n", ""],
      ["a\nb", "a\nb\n"],
    ],
  });
});

it("shows only the lines that changed, among thousands that trade places", () => {
  const table = (days: string[]) => Array.from({ length: 2000 }, (_, row) => `row ${row}\n${days[row % 2]}\n`).join("");
  const removed = diff(table(["Mon", "Tue"]), table(["Tue", "Tue"])).match(/^-\w.*/gm);
  expect(removed).toEqual(Array(1000).fill("-Mon"));
});
