import fc from "fast-check";
import { expect, test } from "vitest";
import { Range } from "./range.ts";
import { numeralsIn } from "./source-numbers.ts";

test("a search by leading digits finds just what a reading of the whole text finds", () => {
  const piece = fc.oneof(
    fc.nat(9999).map(String),
    fc.constantFrom(..." ,.:-'$", "0", "000", "k", " million", "e-3", " to ", "12:30:45"),
  );
  const slack = fc.constantFrom(0, 1e-4, 0.02);
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 10 }), slack, (pieces, share) => {
      const text = pieces.join("");
      const all = numeralsIn(text);
      for (const value of all) {
        const { digits } = new Range(value * (1 - share), value * (1 + share));
        const found = numeralsIn(text, digits);
        expect(found).toContain(value);
        expect(all).toEqual(expect.arrayContaining(found));
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
});
