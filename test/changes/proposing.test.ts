import { describe, expect, it } from "vitest";
import { fileTarget, openChanges } from "../../src/changes.ts";
import { respond } from "../../src/http/message.ts";
import { Budget } from "../../src/index.ts";
import { never } from "../support/traffic.ts";
import { apply, CLUB, editing, linesIn, MOVE, moved, newLedger, page, promptIn, propose, site } from "./support.ts";

/** `count` different passages. 40 fit in a call. */
const many = (count) => ({
  "a.html": page(Array.from({ length: count }, (_, index) => `<p>Group ${index} meets on Tuesday.</p>`).join("\n")),
});

describe("a request", () => {
  it("returns before the model answers, and is one change for one key", async () => {
    const club = await site(CLUB, never);
    const changes = await club.open();
    const request = { instruction: MOVE, key: "form-1" };
    const { id, status } = await changes.request(request);
    expect([status, (await changes.request(request)).id]).toEqual(["proposing", id]);
    await expect(changes.request({ ...request, instruction: "other" })).rejects.toThrow("another request");
    const later = await propose(changes, 'change "zebra" to "horse"');
    expect(later).toMatchObject({
      status: "unchanged",
      modelCalls: 0,
      message: expect.stringContaining("2 documents"),
    });
    expect((await changes.list()).map((each) => each.id)).toEqual([later.id, id]);
    expect(await changes.list({ limit: 1 })).toEqual([later]);

    await expect.poll(() => club.calls.length).toBe(1);
    await changes.reject(id);
    expect(await changes.wait(id)).toMatchObject({ receipt: { status: "rejected" } });
    await expect.poll(() => club.calls[0].signal.aborted).toBe(true);
  });

  it("shows the model only text, and the same text once", async () => {
    const club = await site({ ...CLUB, "c.html": CLUB["b.html"] });
    const { edits } = await propose(await club.open());
    expect(club.calls.map(promptIn)).toEqual([
      `Request: ${MOVE}\n\n1: We train on Tuesday.\n2: The bar opens on Tuesday.`,
    ]);
    expect(edits.map(({ document }) => document)).toEqual(["a.html", "b.html", "c.html"]);
  });

  it("leaves out a file that cannot be read, and names it before and after approval", async () => {
    const club = await site({ ...CLUB, "big.md": "a".repeat(2 ** 20 + 1) });
    club.write("latin.txt", Buffer.from("Café on Tuesday", "latin1"));
    const changes = await club.open();
    const skipped = [
      { document: "big.md", reason: expect.stringContaining("larger than 1 MiB") },
      { document: "latin.txt", reason: expect.stringContaining("not UTF-8") },
    ];
    const change = await apply(changes);
    expect(change).toMatchObject({ skipped, edits: [{}, {}], receipt: { status: "applied" } });
    expect(await changes.get(change.id)).toMatchObject({ status: "decided", skipped });
    expect(await propose(changes)).toMatchObject({ status: "unchanged", skipped });
    expect(await propose(changes, `${MOVE} in a.html and latin.txt`)).toMatchObject({
      status: "failed",
      message: expect.stringContaining("not UTF-8"),
    });
  });

  it.each([
    ["a.html", "<p>It costs &euro;180 a year.</p>", "€180"],
    ["a.html", "<p>It costs <b>&euro;</b>180 a year.</p>", "costs €180 a year"],
    ["a.html", '<img alt="Caf&eacute;">', "Café"],
    ["a.md", "It costs **€180** a year.", "€180 a year"],
  ])("says that the text is protected in %s with %j", async (name, content, phrase) => {
    const club = await site({ [name]: content, "b.html": "<p>It costs</p><p>a year</p>" }, never);
    const changes = await club.open({ target: fileTarget(club.root, { protect: [/€\d+/] }) });
    expect(await propose(changes, `Change "${phrase}" to "less"`)).toMatchObject({
      status: "unchanged",
      message: expect.stringContaining(`in ${name}, but all or part of it is protected`),
      skipped: [{ document: name }],
    });
  });

  it("fails when no document can be read", async () => {
    const club = await site(CLUB, never, { wrap: () => ({ read: () => Promise.reject(new Error("Disk gone.")) }) });
    expect(await propose(await club.open())).toMatchObject({
      status: "failed",
      message: expect.stringContaining("Disk gone"),
    });
  });

  it("is refused when it is wrong", async () => {
    const club = await site();
    const changes = await club.open();
    expect(await changes.get("no\0thing")).toBeUndefined();
    for (const [wrong, words] of [
      [() => openChanges({ ...club.options, legder: "x" }), "options.legder: There is no such setting."],
      [() => openChanges({ ...club.options, ledger: "mysql://x" }), "postgres://"],
      [() => openChanges({ ...club.options, target: { name: "x" } }), "target.list"],
      [() => openChanges({ ...club.options, budget: { seconds: Number.NaN } }), "seconds"],
      [() => openChanges({ ...club.options, budget: new Budget({ calls: 1 }) }), "must be limits"],
      [() => changes.request({ instruction: " " }), "instruction"],
      [() => changes.request({ instruction: "x".repeat(2001) }), "2000"],
      [() => changes.approve("nothing"), "digest"],
      [() => changes.approve("nothing", "x"), "no change with that id"],
      [() => changes.wait("nothing"), "no change with that id"],
      [() => changes.close().then(() => changes.list()), "closed"],
    ]) {
      await expect(wrong()).rejects.toMatchObject({ name: "UsageError", message: expect.stringContaining(words) });
    }
  });
});

describe("the model's reply", () => {
  const ONE = { "a.html": page("<p>We train on Tuesday in the big hall.</p>") };
  const GOOD = "We train on Wednesday in the big hall.";

  it("is checked by code", async () => {
    let reply: unknown;
    const club = await site(ONE, () => reply);
    const changes = await club.open();
    for (const [given, words, instruction = "move training to Wednesday"] of [
      [`1: ${GOOD}\n2: More.`, "not asked for"],
      [`1: ${GOOD}\n1: Other.`, "two ways"],
      ["1:", "empty"],
      ["1: We train on <b>Wednesday</b>.", "markup"],
      ["1: We train on **Wednesday**.", "markup"],
      ["1: We train on \u202EWednesday.", "hidden"],
      [`1: ${GOOD.repeat(9)}`, "too long"],
      ["1: We train on Wednesday\nin the big hall.", "in two"],
      ["I am sorry, I cannot do that.", "no line"],
      ["1: See https://example.org on Wednesday.", "cannot hold"],
      [`<think>\nHmm.\n</think>\n1: ${GOOD}`, "reasoning"],
      [{ text: "1: We train on Wed", finish: "length" }, "truncated"],
      ["1: We train on Wed. in the big hall.", "decided wording", MOVE],
      ["1: We train on Wednesday.", "other changes", MOVE],
      ["1: We train on Tuesday in the big hall.", "old wording", MOVE],
    ]) {
      reply = given;
      expect(await propose(changes, instruction), words).toMatchObject({
        status: "failed",
        message: expect.stringContaining(words),
      });
    }
    for (const [given, outcome] of [
      [`Sure!\n\`\`\`\n1. ${GOOD}\n\`\`\`\n\nAnything else?`, { status: "proposed", edits: [{ after: GOOD }] }],
      ["QUESTION: Which group?", { status: "question", question: "Which group?" }],
      ["1: We train on Tuesday in the big hall.", { status: "unchanged" }],
    ]) {
      reply = given;
      expect(await propose(changes, "move training to Wednesday")).toMatchObject({ ...outcome, modelCalls: 1 });
    }
    expect(club.files()).toEqual(ONE);
  });

  it.each([
    ["$60 a month, or $600 a year.", "failed"],
    ["$60 a month, or $500 a year.", "proposed"],
  ])("may change no other figure than the quoted one: %s", async (reply, status) => {
    const club = await site({ "a.md": "$50 a month, or $500 a year." }, () => `1: ${reply}`);
    expect((await propose(await club.open(), 'change "$50" to "$60"')).status).toBe(status);
  });

  it("is a failure that does not repeat the key, when the server refuses", async () => {
    const club = await site(ONE, () => (outgoing) => respond(outgoing, 401, {}, Buffer.from("open-sesame is wrong")));
    const change = await propose(await club.open({ model: { ...club.options.model, key: "open-sesame" } }));
    expect(change).toMatchObject({ status: "failed", message: expect.stringContaining("401") });
    expect(change.message).not.toContain("sesame");
  });

  it("is asked for again where it was missing or wrong, and only there", async () => {
    const replies = ["1: We train on Wednesday.", "1: The bar opens on Wednesday."];
    const club = await site(CLUB, () => replies.shift());
    expect(await propose(await club.open())).toMatchObject({ status: "proposed", modelCalls: 2 });
    expect(linesIn(club.calls[1])).toEqual(["The bar opens on Tuesday."]);
    expect(promptIn(club.calls[1])).toContain("a line was missing");
  });

  it("is escaped where it lands", async () => {
    const club = await site(
      ONE,
      editing((text) => text.replace("big", "A&E < 5")),
    );
    await apply(await club.open(), "rename the hall");
    expect(club.read("a.html")).toBe(ONE["a.html"].replace("big", "A&amp;E &lt; 5"));
  });

  it("is not proposed when the target would spell it as something else", async () => {
    const wrap = () => ({ encode: () => ({ ok: true, bytes: Buffer.from("One</p><p>Two") }) });
    const club = await site(ONE, editing(moved), { wrap });
    expect(await propose(await club.open())).toMatchObject({
      status: "failed",
      message: expect.stringContaining("a.html"),
    });
  });

  it("must keep in later parts to the wording of the first", async () => {
    const days = ["Friday", "Monday", "Friday"];
    const club = await site(many(45), (call) => {
      const day = days.shift();
      return editing((text) => text.replace("Tuesday", day))(call);
    });
    const { edits } = await propose(await club.open(), 'pick a better day than "Tuesday"');
    expect(edits.filter(({ after }) => after.endsWith("Friday."))).toHaveLength(45);
    expect(club.calls.map((call) => linesIn(call).length)).toEqual([40, 5, 5]);
    expect(promptIn(club.calls[1])).toContain('Where "Tuesday" changes, write "Friday".');
  });
});

describe("the budget", () => {
  it("is not renewed by a restart, and answered parts are not asked again", async () => {
    const files = { ...many(45), "b.txt": "\0" };
    const club = await site(files, (call) => (linesIn(call).length === 40 ? editing(moved)(call) : never(call)));
    const options = { budget: { calls: 3 }, ledger: await newLedger() };
    let id: string;
    for (const calls of [2, 3]) {
      const changes = await club.open(options);
      id ??= (await changes.request({ instruction: MOVE })).id;
      await expect.poll(() => club.calls.length).toBe(calls);
      expect(await changes.get(id)).toMatchObject({ status: "proposing", progress: { done: 40, total: 45 } });
      await changes.close();
    }
    const change = await (await club.open(options)).wait(id);
    expect(change).toMatchObject({ status: "over-budget", modelCalls: 3, skipped: [{ document: "b.txt" }] });
    expect(change.undone.map(({ text }) => text)).toEqual(linesIn(club.calls[2]));
    expect(club.calls.map((call) => linesIn(call).length)).toEqual([40, 5, 5]);
  });

  it("counts the time of an earlier run", async () => {
    const club = await site(CLUB, never);
    const changes = await club.open();
    const { id } = await changes.request({ instruction: MOVE });
    await expect.poll(() => club.calls.length).toBe(1);
    const asked = performance.now();
    await expect.poll(() => performance.now() - asked).toBeGreaterThan(300);
    await changes.close();
    const change = await (await club.open({ budget: { seconds: 0.3 } })).wait(id);
    expect(change).toMatchObject({ status: "over-budget", modelCalls: 1, undone: [{}, {}] });
  });

  it("ends the fitting of new text into a long page", async () => {
    const long = { "a.html": page("<p>Tuesday</p>".repeat(300)) };
    const pause = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    const wrap = (real) => ({ encode: (...given) => pause() && real.encode(...given) });
    const club = await site(long, editing(moved), { budget: { seconds: 1 }, wrap });
    expect(await propose(await club.open())).toMatchObject({ status: "over-budget" });
  });

  it("ends a call that hangs, and blames the model", async () => {
    const club = await site(CLUB, never, { budget: { seconds: 3 } });
    const change = await propose(await club.open());
    expect(change).toMatchObject({ status: "over-budget", unanswered: true, undone: [{}, {}] });
    expect(change.message).toMatch(/^The model did not answer in .* used up/);
    expect(change.message).not.toContain("Ask for less");
  });
});
