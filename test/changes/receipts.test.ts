import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { openLedger } from "../../src/ledger/open.ts";
import { apply, CLUB, CLUB_MOVED, editing, MOVE, moved, page, propose, site } from "./support.ts";

async function proposed(files = CLUB, wrap = undefined) {
  const club = await site(files, editing(moved), { wrap });
  const changes = await club.open();
  const change = await propose(changes);
  const approve = (digest = change.digest) => changes.approve(change.id, digest);
  return { club, changes, change, approve, shown: async () => (await changes.get(change.id)).receipt };
}

describe("approval", () => {
  it("shows the edits, writes nothing until then, and is bound to the digest", async () => {
    const { club, change, approve, changes } = await proposed();
    const start = CLUB["a.html"].indexOf("We train");
    expect(change.edits[0]).toEqual({
      document: "a.html",
      start,
      end: start + 20,
      before: "We train on Tuesday.",
      after: "We train on Wednesday.",
    });
    expect(change.diff).toContain("-<p>We train on Tuesday.</p>\n+<p>We train on Wednesday.</p>");
    expect(JSON.parse(JSON.stringify(change))).toEqual(change);

    const other = await propose(changes, { instruction: MOVE, documents: ["a.html"] });
    expect(await approve(other.digest)).toMatchObject({ status: "rejected" });
    expect(club.files()).toEqual(CLUB);
    expect(await changes.get(change.id)).toEqual(change);
    expect(await approve()).toMatchObject({ status: "applied" });
    expect(club.files()).toEqual(CLUB_MOVED);
  });

  it("is refused after a rejection, and a rejection after it tells the truth", async () => {
    const { club, changes, change, approve, shown } = await proposed();
    const rejected = await changes.reject(change.id);
    expect([rejected.status, await approve(), await shown()]).toEqual(["rejected", rejected, rejected]);
    expect(club.files()).toEqual(CLUB);
    const { id, receipt: first } = await apply(changes);
    const message = expect.stringContaining("too late");
    expect(await changes.reject(id)).toMatchObject({ status: "already-applied", first, message });
  });

  it("is stale after an outside edit, shows it, and works once that is reverted", async () => {
    const { club, changes, change, approve, shown } = await proposed();
    club.edit("b.html", "Cash only", "Cards too");
    const stale = { status: "stale", diff: expect.stringContaining("-<p>Cash only.</p>\n+<p>Cards too.</p>") };
    expect([await approve(), await shown()]).toMatchObject([stale, stale]);
    expect(club.read("a.html")).toBe(CLUB["a.html"]);
    club.write("b.html", CLUB["b.html"]);
    expect(await changes.get(change.id)).toMatchObject({ status: "proposed" });
    expect(await approve()).toMatchObject({ status: "applied" });
  });

  it("is stale when a document is gone", async () => {
    const { club, approve } = await proposed();
    rmSync(join(club.root, "b.html"));
    expect(await approve()).toMatchObject({ status: "stale", diff: "--- b.html\n+++ /dev/null\n" });
    expect(club.files()).toEqual({ "a.html": CLUB["a.html"] });
  });

  it("does not call a change stale that a twin has made", async () => {
    const { changes, approve, shown } = await proposed();
    await apply(changes);
    expect(await approve()).toEqual({
      status: "already-applied",
      message: expect.any(String),
      time: expect.any(String),
      places: [expect.objectContaining({ state: "live" }), expect.objectContaining({ state: "live" })],
    });
    expect(await shown()).toMatchObject({ status: "already-applied" });
  });
});

describe("approving again", () => {
  it.each([
    ["an edit elsewhere in the file", "Bring water.", "Bring a hat.", "already-applied"],
    ["a new paragraph above", "<h1>", "<p>News!</p><h1>", "already-applied"],
    ["new markup around it", /<(\/?)p>/g, "<$1li>", "already-applied"],
    ["a move", /(<h1>.*\n)(<p>We.*\n)(.*\n)/, "$3$1<p>One.</p><p>Two.</p>$2", "already-applied"],
    ["its text was overwritten", "Wednesday", "Friday", "stale"],
    ["its text was put back", "Wednesday", "Tuesday", "stale"],
    ["its text was commented out", /<p>We.*/, "<!-- $& -->", "stale"],
  ])("after %s", async (_name, from, to, status) => {
    const { club, approve, shown } = await proposed();
    const first = await approve();
    club.edit("a.html", from, to);
    const before = club.files();
    expect([await approve(), await shown()]).toMatchObject([
      { status, first },
      { status, first },
    ]);
    expect(club.files()).toEqual(before);
  });

  it.each([
    ["its own", /(<p>)Wednesday/, "stale"],
    ["the other", /(<li>)Wednesday/, "already-applied"],
  ])("tells apart two passages that read alike, when %s is changed", async (_name, pattern, status) => {
    const { club, approve } = await proposed({ "a.html": page("<p>Tuesday</p><li>Wednesday</li>") });
    await approve();
    club.edit("a.html", pattern, "$1Friday");
    expect(await approve()).toMatchObject({ status });
  });

  it("works after retention has pruned the ledger", async () => {
    const { club, approve } = await proposed();
    const first = await approve();
    const ledger = await openLedger({ url: club.options.ledger });
    await ledger.prune(Date.now() + 1e12).finally(ledger.close);
    expect(await approve()).toMatchObject({ status: "already-applied", first });
  });
});

describe("a target in trouble", () => {
  const replacing = (name, instead) => (real) => ({
    replace: (document, ...rest) =>
      document === name ? instead(() => real.replace(document, ...rest)) : real.replace(document, ...rest),
  });
  const fail = () => Promise.reject(new Error("disk on fire"));

  it("that cannot be read gives failed before the change, and unknown after it", async () => {
    let isDown = false;
    const { approve } = await proposed(CLUB, (real) => ({ read: (name) => (isDown ? fail() : real.read(name)) }));
    isDown = true;
    expect(await approve()).toMatchObject({ status: "failed", message: expect.stringContaining("disk on fire") });
    isDown = false;
    const first = await approve();
    isDown = true;
    expect([first, await approve()]).toMatchObject([{ status: "applied" }, { status: "unknown", first }]);
  });

  it.each([
    ["throws", fail, "failed", CLUB],
    ["says that it wrote, and did not", async () => true, "failed", CLUB],
    ["throws after it wrote", (write) => write().then(fail), "applied", CLUB_MOVED],
  ])("whose second write %s", async (_name, instead, status, files) => {
    const { club, approve, shown } = await proposed(CLUB, replacing("b.html", instead));
    expect(await approve()).toMatchObject({ status });
    expect(await shown()).toMatchObject({ status: status === "applied" ? "already-applied" : status });
    expect(club.files()).toEqual(files);
  });

  it("is rolled back around what an outsider wrote in the middle", async () => {
    const { club, approve } = await proposed(
      { "a.html": CLUB["b.html"], "b.html": CLUB["a.html"] },
      replacing("b.html", (write) => {
        club.edit("a.html", "/bar", "/cafe");
        club.edit("b.html", "water", "tea");
        return write();
      }),
    );
    expect(await approve()).toMatchObject({ status: "stale", diff: expect.stringContaining("+<p>Bring tea.") });
    expect(club.files()).toEqual({
      "a.html": CLUB["b.html"].replace("/bar", "/cafe"),
      "b.html": CLUB["a.html"].replace("water", "tea"),
    });
  });

  it("that allows neither finishing nor rolling back gives unknown, and holds up only those documents", async () => {
    let allowed = 1;
    const files = { ...CLUB, "c.html": page("<p>Closed on Tuesday.</p>") };
    const club = await site(files, editing(moved), {
      wrap: (real) => ({
        replace: (name, ...rest) => (name === "c.html" || allowed-- > 0 ? real.replace(name, ...rest) : fail()),
      }),
    });
    const changes = await club.open();
    const only = (...documents) => propose(changes, { instruction: MOVE, documents });
    const [both, second, third] = [await only("a.html", "b.html"), await only("b.html"), await only("c.html")];
    const approve = async ({ id, digest }) => (await changes.approve(id, digest)).status;
    expect([await approve(both), await approve(second), await approve(third)]).toEqual([
      "unknown",
      "failed",
      "applied",
    ]);
    expect(await changes.reject(both.id)).toMatchObject({ status: "unknown" });
    expect(await changes.get(both.id)).toMatchObject({ receipt: { status: "unknown" } });
    allowed = Infinity;
    expect(await approve(both)).toBe("applied");
    expect(club.files()).toMatchObject(CLUB_MOVED);
  });
});

describe("undo", () => {
  it("is a proposal like any other, and the back button does not redo the change", async () => {
    const { club, changes, change, approve } = await proposed();
    expect(await changes.undo(change.id)).toMatchObject({ status: "failed" });
    const first = await approve();
    const undo = await changes.undo(change.id);
    expect(undo).toMatchObject({ status: "proposed", modelCalls: 0, edits: [{ after: "We train on Tuesday." }, {}] });
    expect(await changes.undo(change.id)).toEqual(undo);
    expect(club.files()).toEqual(CLUB_MOVED);

    expect(await changes.approve(undo.id, undo.digest)).toMatchObject({ status: "applied" });
    expect(await approve()).toMatchObject({ status: "stale", first, message: expect.stringContaining("undone") });
    expect(await changes.undo(change.id)).toMatchObject({ id: undo.id, receipt: { status: "already-applied" } });
    expect(club.files()).toEqual(CLUB);

    const redo = await changes.undo(undo.id);
    await changes.approve(redo.id, redo.digest);
    expect(await approve()).toMatchObject({ status: "already-applied", first });
  });

  it("is made afresh after a later edit, keeps that, and leaves out what is no longer live", async () => {
    const { club, changes, change, approve } = await proposed();
    await approve();
    const overtaken = await changes.undo(change.id);
    club.edit("a.html", "train", "row");
    expect(await changes.approve(overtaken.id, overtaken.digest)).toMatchObject({
      status: "stale",
      message: expect.stringContaining("fresh undo"),
    });
    club.edit("b.html", "Wednesday", "Friday");
    const undo = await changes.undo(overtaken.undoes);
    expect(undo).toMatchObject({ edits: [{ after: "We row on Tuesday." }], skipped: [{ document: "b.html" }] });
    await changes.approve(undo.id, undo.digest);
    expect(club.files()).toEqual({
      "a.html": CLUB["a.html"].replace("train", "row"),
      "b.html": CLUB["b.html"].replace("Tuesday", "Friday"),
    });
  });

  it("brings back every byte, also where emphasis was left empty", async () => {
    const files = { "a.html": "<p>Come on Tuesday <b>please</b></p>" };
    const club = await site(files, () => "1: Come on Tuesday");
    const changes = await club.open();
    const undo = await changes.undo((await apply(changes, 'remove "please"')).id);
    expect(club.read("a.html")).toContain("<b></b>");
    await changes.approve(undo.id, undo.digest);
    expect(club.files()).toEqual(files);
  });

  it("fails when none of the change is left", async () => {
    const { club, changes, change, approve } = await proposed();
    await approve();
    for (const name of Object.keys(CLUB)) club.edit(name, "Wednesday", "Friday");
    expect(await changes.undo(change.id)).toMatchObject({
      status: "failed",
      message: expect.stringContaining("a.html, b.html"),
    });
  });
});
