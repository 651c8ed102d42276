import { randomBytes } from "node:crypto";
import { describe, expect, it, onTestFinished } from "vitest";
import { openChangesOn } from "../../src/changes/open-changes.ts";
import { openStore } from "../../src/changes/store.ts";
import { never } from "../support/traffic.ts";
import { apply, CLUB, editing, MOVE, moved, newLedger, propose, site } from "./support.ts";

async function withLedger(files, script) {
  const club = await site(files, script, { ledger: newLedger });
  const store = openStore(club.options.ledger);
  onTestFinished(store.close);
  const copies = async () => (await store.list("changes/")).filter(({ key }) => key.includes("/copy/"));
  return { club, store, copies };
}

describe("the ledger's copies of documents", () => {
  it("go with a rejection, even of a page on one line, and those of other changes stay", async () => {
    const long = `<!--${randomBytes(100_000).toString("hex")}--><p>We train on Tuesday.</p>`;
    const { club, store } = await withLedger({ "a.html": long }, editing(moved));
    const size = async () => JSON.stringify(await store.list("changes/")).length;
    const changes = await club.open();
    const twin = await propose(changes);
    const before = await size();
    const { id, edits } = await propose(changes);
    await changes.reject(id);
    expect((await size()) - before).toBeLessThan(3000);
    expect(await changes.get(id)).toMatchObject({ edits, receipt: { status: "rejected" } });
    expect(await changes.approve(twin.id, twin.digest)).toMatchObject({ status: "applied" });
  });

  it.each([
    ["a question", () => "QUESTION: Which?", 0],
    ["a failure", () => "No.", 0],
    ["no change", editing((text) => text), 0],
    ["a change to one of two pages", editing((text) => (text.includes("bar") ? text : moved(text))), 2],
  ])("are only those that are needed after %s", async (_name, script, count) => {
    const { club, copies } = await withLedger(CLUB, script);
    const changes = await club.open();
    await propose(changes, 'reword "Tuesday"');
    await changes.close();
    expect(await copies()).toHaveLength(count);
  });

  it("go when a change is rejected while the model works", async () => {
    const { club, copies } = await withLedger(CLUB, never);
    const changes = await club.open();
    const { id } = await changes.request({ instruction: MOVE });
    await expect.poll(() => club.calls.length).toBe(1);
    await changes.reject(id);
    await expect.poll(copies).toEqual([]);
  });

  it("that could not be deleted go at the next start", async () => {
    const { club, store, copies } = await withLedger(CLUB, editing(moved));
    const failing = (key, version) =>
      key.includes("/copy/") ? Promise.reject(new Error("Down.")) : store.delete(key, version);
    const changes = await openChangesOn({ ...store, delete: failing }, club.options);
    await changes.reject((await propose(changes)).id);
    await apply(changes);
    expect(await copies()).toHaveLength(8);
    await club.open();
    expect(await copies()).toHaveLength(4);
  });
});
