import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, it } from "vitest";
import { folderWith, ROOT, startProgram } from "../support/cli.ts";

/** Each test starts a copy, since a program's receipts are kept beside it. */
const CALLER = readFileSync(join(ROOT, "test/changes/once-caller.mjs"), "utf8").replace(
  "failloud/changes",
  pathToFileURL(join(ROOT, "dist/changes.js")).href,
);

/** What must hold between real processes on any database. `newLedger` gives the settings for an empty one. */
export function onceBetweenProcesses(newLedger: () => Promise<Record<string, string>>): void {
  async function setUp() {
    const [cwd, ledger] = [folderWith({ refunds: "", "caller.mjs": CALLER }), await newLedger()];
    async function start(env: Record<string, string> = {}) {
      const { child, output, done } = startProgram(process.execPath, ["caller.mjs"], {
        cwd,
        env: { HOME: cwd, ...ledger, ...env },
      });
      await expect.poll(() => output.stderr, { timeout: 50_000 }).toContain(env.PAUSE ? "paused" : "called");
      const receipts = async () => JSON.parse((await done).stdout);
      return { receipts, resume: () => child.stdin.end(), kill: () => child.kill("SIGKILL") && done };
    }
    return { start, refunds: () => readFileSync(join(cwd, "refunds"), "utf8").split("\n").length - 1 };
  }

  it("gives 50 calls from two processes one effect and 50 true receipts", async () => {
    const { start, refunds } = await setUp();
    const first = await start({ CALLS: "25", PAUSE: "before" });
    const second = await start({ CALLS: "25" });
    first.resume();
    const all = [...(await first.receipts()), ...(await second.receipts())];
    const { result, ...applied } = all.find(({ status }) => status === "applied");
    const replay = expect.objectContaining({ status: "already-applied", result: { refund: "re_1" }, first: applied });
    expect(all.filter(({ status }) => status !== "applied")).toEqual(Array(49).fill(replay));
    expect(refunds()).toBe(1);
  });

  it.each([
    ["before", 0, "applied"],
    ["after", 1, "already-applied"],
  ])("is unknown after a SIGKILL %s the effect, until reconcile settles it", async (PAUSE, done, status) => {
    const { start, refunds } = await setUp();
    const victim = await start({ PAUSE });
    const waiter = await start();
    await victim.kill();
    expect(await waiter.receipts()).toMatchObject([{ status: "unknown" }]);
    if (PAUSE === "after") await (await start({ RECONCILE: "1", PAUSE: "reconcile" })).kill();
    expect(refunds()).toBe(done);

    const receipts = await (await start({ RECONCILE: "1", CALLS: "3" })).receipts();
    expect(receipts.map((each) => each.status).sort()).toEqual(["already-applied", "already-applied", status]);
    expect(receipts.map((each) => each.result)).toEqual(Array(3).fill({ refund: "re_1" }));
    expect(refunds()).toBe(1);
  });
}
