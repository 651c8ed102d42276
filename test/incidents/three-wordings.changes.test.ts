// Asked to make three pages agree, the editor rewrote each on its own and compared nothing.
import { describe, expect, it } from "vitest";
import { apply, editing, linesIn, page, propose, site } from "../changes/support.ts";

const AGREE = "make the refund policy read the same on these three pages";
const VERSIONS = ["Refunds take 14 days.", "We pay back within two weeks.", "You get your money in 14 days."];
const WORDING = "We refund you within 14 days.";
const pages = (texts) =>
  Object.fromEntries(texts.map((text, index) => [`${index}.html`, page(`<h2>Refund policy</h2><p>${text}</p>`)]));

describe("three wordings", () => {
  it.each([
    ["rewrites each on its own", editing((text) => `Note: ${text}`), "more than one version"],
    ["makes up a figure", () => "1: We refund you within 30 days.", "figure"],
  ])("are not proposed when the model %s", async (_name, script, words) => {
    const club = await site(pages(VERSIONS), script);
    const change = await propose(await club.open(), AGREE);
    expect(change).toMatchObject({ status: "failed", message: expect.stringContaining(words) });
  });

  it("become one, in one call that shows all three", async () => {
    const club = await site(pages(VERSIONS), () => `1: ${WORDING}`);
    await apply(await club.open(), AGREE);
    expect(club.calls.map(linesIn)).toEqual([VERSIONS]);
    expect(club.files()).toEqual(pages([WORDING, WORDING, WORDING]));
  });

  it("become one when they do not fit in a call, and each call words it anew", async () => {
    const long = VERSIONS.map((text) => `${text} ${"Terms apply. ".repeat(100)}`.trim());
    const wordings = ["A first try.", "A second try.", WORDING];
    const club = await site(pages(long), () => `1: ${wordings.shift()}`);
    await apply(await club.open(), AGREE);
    expect(club.calls.map(linesIn)).toEqual([[long[0]], ["A first try.", long[1]], ["A second try.", long[2]]]);
    expect(club.files()).toEqual(pages([WORDING, WORDING, WORDING]));
  });
});
