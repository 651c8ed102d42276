// A plain loop over text blocks made hundreds of model calls in one page load, and the browser hung.
import { describe, expect, it } from "vitest";
import { editing, linesIn, propose, site } from "../changes/support.ts";

const blocks = (count) =>
  Object.fromEntries(
    Array.from({ length: count / 20 }, (_, file) => [
      `${file}.txt`,
      Array.from({ length: 20 }, (_, index) => `Group ${file}-${index} meats on Fridays.`).join("\n\n"),
    ]),
  );
const proofread = (text) => text.replace("meats", "meets");

describe("a loop that looked harmless", () => {
  it("is 8 calls for 300 blocks, none of which the request waits for", async () => {
    let answer: () => void;
    const allowed = new Promise<void>((resolve) => {
      answer = resolve;
    });
    const club = await site(blocks(300), (call) => allowed.then(() => editing(proofread)(call)));
    const changes = await club.open();
    const { id, status } = await changes.request({ instruction: "proofread every page" });
    answer();
    const { edits } = await changes.wait(id);
    expect([status, edits.length, club.calls.length]).toEqual(["proposing", 300, 8]);
  });

  it("stops within 40 calls when the model answers one block at a time, and says what is left", async () => {
    const club = await site(blocks(60), (call) => `1: ${proofread(linesIn(call)[0])}`);
    const { status, undone } = await propose(await club.open(), "proofread every page");
    expect([status, club.calls.length, undone.length]).toEqual(["over-budget", 40, 20]);
  });

  it("makes no call for work that cannot fit", async () => {
    const club = await site(blocks(1620));
    const { status, undone } = await propose(await club.open(), "proofread every page");
    expect([status, club.calls.length, undone.length]).toEqual(["over-budget", 0, 1620]);
  });
});
