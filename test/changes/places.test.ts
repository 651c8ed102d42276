import { describe, expect, it } from "vitest";
import { apply, editing, MOVE, moved, page, propose, site } from "./support.ts";

const statesIn = async (changes, { id }) => (await changes.get(id)).receipt.places.map(({ state }) => state);

describe("a place that somebody edits later", () => {
  const NIGHT = "<p>Club night is on <b>Tuesday</b> at 19:00. Visitors are very welcome to come along.</p>";
  const DAYS = ["<p>Pay within 14 days.</p>", 'change "14 days" to "30 days"', (text) => text.replace("14", "30")];
  const BIG = ["<p>We use the big hall.</p>", 'remove "big"', (text) => text.replace("big ", "")];
  const TAIL = ["<p>Come along. Bring tea.</p>", 'remove "Bring tea"', (text) => text.replace(" Bring tea.", "")];
  const SWAP = (body) => [body, MOVE, moved];

  // The last column is the page after the undo, if there is anything to undo.
  it.each([
    ["other words", SWAP(NIGHT), "19:00", "19:30", "live", NIGHT.replace("19:00", "19:30")],
    ["a break", SWAP(NIGHT), "19:00. ", "19:00.<br>", "live", NIGHT.replace("19:00. ", "19:00.<br>")],
    [
      "word order",
      SWAP("<p>We all train on Tuesday.</p>"),
      /We.*day/,
      "On Wednesday We all train",
      "live",
      "<p>On Tuesday We all train.</p>",
    ],
    [
      "a join",
      SWAP("<p>Come on Tuesday.</p><p>Bring some tea.</p>"),
      "</p><p>",
      " ",
      "live",
      "<p>Come on Tuesday. Bring some tea.</p>",
    ],
    [
      "one of two words",
      SWAP("<p>Tuesday or next Tuesday.</p>"),
      "Wednesday",
      "Friday",
      "partly",
      "<p>Friday or next Tuesday.</p>",
    ],
    [
      "its word, with the same word near",
      SWAP("<p>Row on Tuesday, rest on Wednesday.</p>"),
      "Wednesday",
      "Friday",
      "changed",
    ],
    ["its word and another", SWAP(NIGHT), /Wednesday(.*)19:00/, "Tuesday$119:30", "undone"],
    [
      "the old text back, elsewhere",
      SWAP("<td>Tuesday<td>Choir<td>Hall"),
      /Wednesday.*Hall/,
      "Choir<td>Hall<td>Tuesday",
      "undone",
    ],
    ["a cell", SWAP("<td>Tuesday<td>Wednesday"), "Wednesday", "Friday", "changed"],
    [
      "a removal, beside a like passage",
      SWAP("<p>Row on Tuesday.</p><p>Wednesday choir at 7.</p>"),
      /<p>Row.*7/,
      "<p>Wednesday choir at 8",
      "gone",
    ],
    ["the rest of the quoted wording", DAYS, "days", "weeks", "changed"],
    ["a longer figure", DAYS, "30", "30.5", "changed"],
    ["another figure in its place", DAYS, "30 days", "25 days (was 30 days)", "changed"],
    ["the old word in its place", SWAP(NIGHT), "Wednesday", "Tuesday, not Wednesday", "undone"],
    ["a new word before it", DAYS, "30", "just 30", "live", "<p>Pay within just 14 days.</p>"],
    ["a new figure after it", DAYS, "days", "days or 2 visits", "live", "<p>Pay within 14 days or 2 visits.</p>"],
    ["beside a removed word", BIG, "hall", "gym", "live", "<p>We use the big gym.</p>"],
    ["the removed word back", BIG, "the hall", "our big hall", "undone"],
    ["the removed sentence back", TAIL, "along.", "early. Bring tea.", "undone"],
  ])("in %s", async (_name, [body, instruction, script], from, to, state, undone = undefined) => {
    const club = await site({ "a.html": page(body) }, editing(script));
    const changes = await club.open();
    const change = await apply(changes, instruction);
    club.edit("a.html", from, to);
    expect(await statesIn(changes, change)).toEqual([state]);
    const undo = await changes.undo(change.id);
    expect(undo.status).toBe(undone ? "proposed" : "failed");
    if (!undone) return;
    await changes.approve(undo.id, undo.digest);
    expect([club.read("a.html"), await statesIn(changes, undo)]).toEqual([page(undone), ["live"]]);
  });
});

describe("what a change relies on", () => {
  const AGREE = "make the refund policy read the same";
  const KEPT = "We refund within 14 days.";
  const POLICIES = { "a.html": page(`<p>${KEPT}</p>`), "b.html": page("<p>A refund takes 14 days.</p>") };

  it("is checked again after the writing, which is taken back", async () => {
    const wrap = (real) => ({
      replace(...given) {
        club.write("a.html", POLICIES["a.html"].replace("14", "30"));
        return real.replace(...given);
      },
    });
    const club = await site(POLICIES, () => `1: ${KEPT}`, { wrap });
    expect(await apply(await club.open(), AGREE)).toMatchObject({
      kept: [{ document: "a.html", text: KEPT }],
      receipt: { status: "stale", diff: expect.stringContaining("30 days") },
    });
    expect(club.read("b.html")).toBe(POLICIES["b.html"]);
  });

  it("is needed to bring the change back, and not to undo it", async () => {
    const club = await site(POLICIES, () => `1: ${KEPT}`);
    const changes = await club.open();
    const { id } = await apply(changes, AGREE);
    club.edit("a.html", "14", "30");
    const undo = await changes.undo(id);
    expect(await changes.approve(undo.id, undo.digest)).toMatchObject({ status: "applied" });
    expect(await changes.undo(undo.id)).toMatchObject({ status: "failed", message: expect.stringContaining("a.html") });
    club.edit("a.html", "30", "14");
    expect(await changes.undo(undo.id)).toMatchObject({ status: "proposed", kept: [{ document: "a.html" }] });
  });

  it("includes the passage from which the model copied a figure, and no other that it left", async () => {
    const files = { "a.md": "Training is at 19:30.", "b.md": "Training is at 18:00.", "c.md": "Training is fun." };
    const club = await site(
      files,
      editing((text) => text.replace("18:00", "19:30")),
    );
    const changes = await club.open();
    const change = await propose(changes, "fix training, using the later time");
    expect(change.kept).toEqual([{ document: "a.md", text: files["a.md"] }]);
    await changes.approve(change.id, change.digest);
    club.edit("a.md", "is at", "starts at");
    expect(await statesIn(changes, change)).toEqual(["live", "live"]);
    club.edit("a.md", "19:30", "20:00");
    expect((await changes.get(change.id)).receipt).toMatchObject({ status: "stale", partly: true });
  });
});
