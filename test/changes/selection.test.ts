import { describe, expect, it } from "vitest";
import { select } from "../../src/changes/select/select.ts";
import { fileTarget } from "../../src/changes.ts";
import { folderWith } from "../support/cli.ts";
import { page } from "./support.ts";

const framed = (body) =>
  page(`<ul><li><a href="fees.html">Refund policy</a></li></ul>${body}<p>Run by volunteers since 1970.</p>`);
const REFUNDS = ["We refund fees within 14 days.", "Money back for two weeks.", "Refunds take up to 14 days."];
const SITE = {
  "index.html": framed("<h1>Welcome</h1><p>We train on Tuesday.</p><p>It's a women’s club, 火曜日に練習.</p>"),
  "fees.html": framed(`<h1>Fees</h1><p>Adults pay 50 euros.</p><h2>Refund policy</h2><p>${REFUNDS[0]}</p>`),
  "summer-camp.html": framed(`<h1>Camp</h1><p>Ask about refunds at the desk.</p><h2>Refunds</h2><p>${REFUNDS[1]}</p>`),
  "about/index.html": framed(`<h1>About</h1><p>${REFUNDS[2]}</p><p>Cancelled on Tuesdays.</p>`),
  "privacy.md": "# Privacy policy\n\nWe keep no data.\n",
};
const PRIVACY = ["Privacy policy", "We keep no data."];
const TUESDAYS = ["Cancelled on Tuesdays.", "We train on Tuesday."];

async function selected(request, files = SITE) {
  const found = await select(
    fileTarget(folderWith(files)),
    typeof request === "string" ? { instruction: request } : request,
  );
  return found.status
    ? found
    : { ...found, texts: found.documents.flatMap(({ passages }) => passages.map(({ text }) => text)).sort() };
}

describe("selection", () => {
  it.each([
    ['change "Tuesday" to "Wednesday"', TUESDAYS],
    ["Replace “tuesday” with “50 euros”, please", TUESDAYS],
    ["say 'Welcome' instead of 'Tuesday'", TUESDAYS],
    ["change Tuesday to Welcome", TUESDAYS],
    ['change "Tuesday" to "Friday" on the home page', [TUESDAYS[1]]],
    ['In about/index.html, change "Tuesday" to "Friday".', [TUESDAYS[0]]],
    ['change "Tuesday" to "Friday" in "index.html"', [TUESDAYS[1]]],
    ['change "Tuesday" to "Friday" except in about/index.html', [TUESDAYS[1]]],
    ['change "Tuesday" to "Friday" everywhere, but not on the fees or home pages', [TUESDAYS[0]]],
    ['change "Tuesday" to "Friday" on all pages but the home page', [TUESDAYS[0]]],
    ['change "Tuesday" to "Friday". Leave fees.html and "index.html" alone.', [TUESDAYS[0]]],
    [`Don't touch the home page, and change "Tuesday" to "Friday"`, [TUESDAYS[0]]],
    ['change "Tuesday" to "Friday" on the home page, not the about page', [TUESDAYS[1]]],
    ['change "Tuesday" to "Friday", but only on the home page', [TUESDAYS[1]]],
    ['the home page should not mention "Tuesday"', [TUESDAYS[1]]],
    ["proofread, except the home, fees, about and summer camp pages", PRIVACY],
    ['fix the line that says "we train"', [TUESDAYS[1]]],
    ["move training to Wednesday", [TUESDAYS[1]]],
    ["reword the note about cancelling", [TUESDAYS[0]]],
    ['adults should pay "60 euros"', ["Adults pay 50 euros."]],
    [`change "women's" to "family"`, ["It's a women’s club, 火曜日に練習."]],
    ['change "火曜日" to "水曜日"', ["It's a women’s club, 火曜日に練習."]],
    ["fix the typos in privacy.md", PRIVACY],
    ["proofread the privacy page", PRIVACY],
    ['shorten "Privacy policy"', PRIVACY],
    ['change "Privacy policy" to "Privacy"', [PRIVACY[0]]],
    [{ instruction: "be brief", match: ["no data"] }, [PRIVACY[1]]],
    [{ instruction: "proofread the fees page", documents: ["privacy.md"] }, PRIVACY],
  ])("%j", async (request, texts) => {
    expect(await selected(request)).toMatchObject({ texts, agree: false });
  });

  it.each([
    "make the refund policy read the same on these three pages",
    "The refund policy should be identical on the fees, summer camp and about pages.",
    "make the refund wording consistent",
    'make the refund policy read "No refunds." on these three pages',
    'make "We refund fees", "Money back" and "take up to" read the same',
    "make the refund policy on fees.html, summer-camp.html and about/index.html agree",
  ])("takes no heading, menu, footer or passing mention for %j", async (request) => {
    expect(await selected(request)).toMatchObject({ texts: REFUNDS.toSorted(), agree: true });
  });

  it("does not take a policy for a footer because two pages already share it", async () => {
    const files = { ...SITE, "gala.html": framed(`<h2>Our refund rules</h2><p>${REFUNDS[1]}</p>`) };
    expect((await selected("make the refund policy identical", files)).documents).toHaveLength(4);
  });

  it("names the documents in which a replaced phrase stays", async () => {
    const files = {
      "alt.html": page('<img alt="Acme Ltd"><p>Call Acme Ltd.</p>'),
      "front.md": "---\ntitle: Acme Ltd\n---\nHello.\n",
      "plain.html": page("<p>Call Acme <b>Ltd</b>.</p><p>Acme Ltd</p>"),
      "stray.md": "Acme Ltd sells [x\n",
    };
    const { skipped, isSubstitution } = await selected('change "Acme Ltd" to "Bolt" except in stray.md', files);
    const reason = expect.stringContaining('"Acme Ltd" stays');
    expect(skipped).toEqual(["alt.html", "front.md"].map((document) => ({ document, reason })));
    expect(isSubstitution).toBe(true);
    expect(await selected('change "sells" to "buys"', files)).toMatchObject({
      status: "unchanged",
      skipped: [{ document: "stray.md" }],
    });
  });

  it("does not make whole sentences agree when the request gives the word", async () => {
    expect(await selected('be consistent: change "Tuesday" to "Friday"')).toMatchObject({ agree: false });
  });

  it.each(['change "rain" to "Tuesday"', "change parking to Tuesday", 'change "5" to "6"', 'change "(.*" to "x"'])(
    "finds nothing for %j",
    async (request) => expect(await selected(request)).toMatchObject({ status: "unchanged" }),
  );

  it.each([
    ["make it better", "Which text"],
    ["make these pages read the same", "Which text"],
    ["proofread the pricing page", "pricing"],
    ["proofread prices.html", "prices.html"],
    [{ instruction: "proofread", documents: ["../secret.md"] }, "../secret.md"],
    ["make the refund policy read the same on both of these two pages", "3 documents"],
    ["make the refund policy read the same on the fees, about and home pages", "found in index.html"],
  ])("asks about %j", async (request, words) => {
    expect(await selected(request)).toMatchObject({ status: "question", question: expect.stringContaining(words) });
  });

  it.each([
    ["<p>Refunds take a week.</p><p>Refunds are in cash.</p>", "Several passages"],
    ["<p>For refunds in cash write to desk@example.org within a week.</p>", "part of a sentence"],
  ])("asks before it overwrites %s with another page's text", async (body, words) => {
    const { question } = await selected("make the refund policy identical", { ...SITE, "more.html": page(body) });
    expect(question).toContain(words);
  });
});
