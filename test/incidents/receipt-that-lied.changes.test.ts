// A refresh resubmitted an applied change. The hash check rightly refused, and the user read "stale" while looking at
// the finished change.
import { describe, expect, it } from "vitest";
import { apply, CLUB_MOVED, MOVE, propose, site } from "../changes/support.ts";

describe("a receipt that lied", () => {
  it("says that the change is live when the form is sent again, also after a restart", async () => {
    const club = await site();
    const form = { instruction: MOVE, key: "form-1" };
    const changes = await club.open();
    const { receipt: first } = await apply(changes, form);
    await changes.close();
    const { receipt } = await apply(await club.open(), form);
    expect([first.status, receipt]).toMatchObject(["applied", { status: "already-applied", first }]);
    expect([club.files(), club.calls.length]).toEqual([CLUB_MOVED, 1]);
  });

  it("still says stale when somebody else did change the page", async () => {
    const club = await site();
    const changes = await club.open();
    const { id, digest } = await propose(changes);
    club.edit("a.html", "Tuesday", "Friday");
    expect(await changes.approve(id, digest)).toMatchObject({
      status: "stale",
      diff: expect.stringContaining("Friday"),
    });
  });
});
