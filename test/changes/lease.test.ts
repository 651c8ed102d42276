import { describe, expect, it, onTestFinished, vi } from "vitest";
import { withLease } from "../../src/changes/lease.ts";
import { thisProcess } from "../../src/changes/owner.ts";
import { openStore } from "../../src/changes/store.ts";
import { newLedger } from "./support.ts";

/** A lease that `owner` holds, on a clock that gains 15 seconds at each look. Says when it was taken over, if at all. */
async function secondsUntilTakenFrom(owner, { isBeating = false } = {}) {
  const store = openStore(await newLedger());
  onTestFinished(store.close);
  await store.set("lease/x", { ...thisProcess(), ...owner, token: "theirs" }, undefined);
  let seconds = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => seconds * 1000);
  onTestFinished(() => clock.mockRestore());
  const giveUp = new AbortController();
  async function get(key) {
    const held = await store.get(key);
    if (held?.value.token !== "theirs") return held;
    seconds += 15;
    if (seconds > 70) giveUp.abort();
    if (isBeating) await store.set(key, held.value, held.version);
    return store.get(key);
  }
  return withLease({ ...store, get }, "x", async () => seconds, { signal: giveUp.signal }).catch((error) => error.name);
}

describe("a lease", () => {
  it("is not taken from a process that is seen to run, though it is silent", async () => {
    expect(await secondsUntilTakenFrom({})).toBe("AbortError");
  });

  it("is taken at once from a process that is gone", async () => {
    expect(await secondsUntilTakenFrom({ pid: 2 ** 30 })).toBe(15);
  });

  it("is taken from another machine only when its heartbeat stops", async () => {
    expect(await secondsUntilTakenFrom({ machine: "elsewhere" }, { isBeating: true })).toBe("AbortError");
    expect(await secondsUntilTakenFrom({ machine: "elsewhere" })).toBe(60);
  });

  it("tells an owner that it was taken over, and leaves the new owner's claim", async () => {
    const store = openStore(await newLedger());
    onTestFinished(store.close);
    const work = withLease(store, "x", async (lease) => {
      await lease.confirm();
      const { value, version } = await store.get("lease/x");
      await store.set("lease/x", { ...value, token: "theirs" }, version);
      await lease.confirm();
    });
    await expect(work).rejects.toThrow("took this work over");
    expect(await store.get("lease/x")).toMatchObject({ value: { token: "theirs" } });
  });
});
