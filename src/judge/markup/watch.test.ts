import fc from "fast-check";
import { expect, test } from "vitest";
import { cutsOf } from "../../../test/support/chunks.ts";
import { LEAKS, ORDINARY, WHOLE_LEAKS } from "../../../test/support/markup.ts";
import { MarkupWatch } from "./watch.ts";

/** How much of the text a gate would have let out in the end, and the most that it held at once. */
function follow(pieces) {
  const watch = new MarkupWatch(new Set(["get_stock"]));
  let [read, released, mostHeld] = [0, 0, 0];
  for (const piece of pieces) {
    watch.push(piece);
    read += piece.length;
    if (!watch.suspicious) released = read;
    mostHeld = Math.max(mostHeld, read - released);
  }
  return { released, mostHeld };
}

function expectHeld(before, [opener, rest]) {
  const text = before + opener + rest;
  // A marker that starts as a word is held from its fifth letter, and the rest from their first character.
  const most = before.length + (/^[<[\]`]/.test(opener) ? 0 : opener.length - 1);
  const holds = (pieces) => {
    expect(follow(pieces).released).toBeLessThanOrEqual(most);
  };
  fc.assert(fc.property(cutsOf(text), holds), { examples: [[[...text]], [[text]]], numRuns: 40 });
}

test.each(Object.entries(LEAKS))("never releases the opener of %s", (_family, leak) => {
  for (const before of ["", "Let me look. ", "Run `ls` or\n```\npwd\n```\nfirst.\n"]) expectHeld(before, leak);
});

test.each(Object.entries(WHOLE_LEAKS))("never releases %s", (_form, leak) => {
  expectHeld("", leak);
});

test.each(ORDINARY)("soon releases %j", (text) => {
  const { released, mostHeld } = follow([...`${text} And so on.`]);
  expect(released).toBe(text.length + 11);
  expect(mostHeld).toBeLessThanOrEqual(24);
});

test("JSON that starts as a call might is held no longer than a call's window", () => {
  const text = JSON.stringify({ type: "report", body: "word ".repeat(200) });
  expect(follow([...text])).toEqual({ released: text.length, mostHeld: 299 });
});
