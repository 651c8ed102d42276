// A site editor sent whole pages through a model, which corrupted 13 of 39.
import { describe, expect, it } from "vitest";
import { runAgent } from "../../src/index.ts";
import { apply, editing, moved, promptIn, site } from "../changes/support.ts";

const TRICKY = ['<script>if (a<b) day = "Tuesday"</script>', "<P CLASS=note>Caf&eacute;&nbsp;☕<br>", "<p>Plain.</p>"];
const pageOf = (index, day) =>
  `\uFEFF<html>\r\n${TRICKY[index % 3]}\r\n<p title="Tuesday">Team ${index} &amp; friends\r\n  meet on <b>${day}</b>.</p>`;
const pages = (day) =>
  Object.fromEntries(Array.from({ length: 39 }, (_, index) => [`${index}.html`, pageOf(index, day)]));

/** It makes the edit, and tidies any markup that it is shown. */
const careless = (text) => moved(text).replaceAll("&eacute;", "e").replaceAll("\r", "");

describe("a whole page's round trip through a model", () => {
  it("damages the page, and nothing notices", async () => {
    const { options } = await site({}, (call) => careless(promptIn(call)));
    const result = await runAgent({ model: options.model, prompt: pageOf(1, "Tuesday") });
    expect(result).toMatchObject({ ok: true, text: expect.stringContaining("Cafe&nbsp;") });
  });

  it("does not happen: the same model sees no markup, and only the one word changes in 39 pages", async () => {
    const club = await site(pages("Tuesday"), editing(careless));
    expect((await apply(await club.open())).receipt.status).toBe("applied");
    expect(club.files()).toEqual(pages("Wednesday"));
    expect(club.calls.map(promptIn)).toEqual([expect.not.stringMatching(/[<>]|&\w+;/)]);
  });
});
