import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { openChangesOn } from "../../src/changes/open-changes.ts";
import { openStore } from "../../src/changes/store.ts";
import { fileTarget } from "../../src/changes.ts";
import { folderWith, ROOT, startProgram, TSX } from "../support/cli.ts";
import { CLUB, CLUB_MOVED, editing, MOVE, moved, page, propose, site } from "./support.ts";

const OLD = { ...CLUB, "c.html": page("<p>Tuesday is quiet.</p>") };
/** Its last passage needs a model call of its own. */
const LONG = { ...OLD, "c.html": page(`<p>Tuesday is ${"very".repeat(590)} quiet.</p>`) };
const allMoved = (files) => Object.fromEntries(Object.entries(files).map(([name, content]) => [name, moved(content)]));
const NEW = allMoved(OLD);
const REQUEST = { instruction: MOVE, key: "form-1" };
const OUTSIDER = "<p>Somebody else wrote this.</p>\n";

function start(script, argument, ...nodeFlags) {
  const program = startProgram(process.execPath, [
    ...nodeFlags,
    join(ROOT, "test/changes", script),
    JSON.stringify(argument),
  ]);
  const firstLine = new Promise((resolve, reject) => {
    program.child.stdout.on("data", () => program.output.stdout.includes("\n") && resolve(program.output.stdout));
    program.done.then(({ stderr }) => reject(new Error(stderr)));
  });
  return { ...program, firstLine };
}

/** What holds on both databases. `ledger` makes a new one. */
export function crashSuite(ledger: () => Promise<string>) {
  async function submitFromTwo(club, ...shares) {
    const { model, ledger } = club.options;
    const children = shares.map((share) => start("child-submit.mjs", { root: club.root, model, ledger, ...share }));
    await Promise.all(children.map(({ firstLine }) => firstLine));
    for (const { child } of children) child.stdin.end();
    const results = (await Promise.all(children.map(({ done }) => done))).map(({ status, stdout, stderr }) => {
      expect(status, stderr).toBe(0);
      return JSON.parse(stdout.replace("ready", ""));
    });
    return { receipts: results.flatMap(({ receipts }) => receipts), writes: results.flatMap(({ writes }) => writes) };
  }

  it("gives one write and 50 true receipts for 50 submissions from two processes", async () => {
    const club = await site({ "a.html": CLUB["a.html"] }, editing(moved), { ledger });
    const share = { requests: [REQUEST], times: 25 };
    const { receipts, writes } = await submitFromTwo(club, share, share);
    const [first, ...more] = receipts.filter(({ status }) => status === "applied");
    expect([writes, club.calls.length, more]).toEqual([["a.html"], 1, []]);
    expect(receipts.filter((each) => each !== first)).toMatchObject(
      Array(49).fill({ status: "already-applied", first }),
    );
    expect(club.read("a.html")).toBe(CLUB_MOVED["a.html"]);
  });

  it("lets one of many rival changes from two processes win, in all its files", async () => {
    const days = ["Monday", "Thursday", "Friday", "Saturday"];
    const toDay = (call) =>
      editing((text) => text.replace("Tuesday", /to "(\w+)"/.exec(call.request.turns.at(-1).text)[1]))(call);
    const club = await site(CLUB, toDay, { ledger });
    const changes = await club.open();
    const requests = days.map((day) => ({ instruction: `change "Tuesday" to "${day}"`, key: day }));
    for (const request of requests) await propose(changes, request);
    const shares = [requests.slice(0, 2), requests.slice(2)].map((some) => ({ requests: some, times: 1 }));
    const { receipts, writes } = await submitFromTwo(club, ...shares);
    const statuses = receipts.map(({ status }) => status);
    expect([statuses.toSorted(), writes]).toEqual([["applied", "stale", "stale", "stale"], Object.keys(CLUB)]);
    const winner = days[statuses.indexOf("applied")];
    expect(Object.values(club.files())).toEqual(Object.values(CLUB).map((each) => each.replace("Tuesday", winner)));
  });

  /** Kills a process at every step of a change, and calls `check` on what each of those crashes left. */
  async function afterEveryCrash({ old = OLD, ...more }, check) {
    const club = await site(old, editing(moved), { ledger });
    const { url } = club.options.model;
    const argument = { ledger: club.options.ledger, url, template: club.root, folder: folderWith(), request: REQUEST };
    const { child, firstLine, done } = start("child-crash.mjs", { ...argument, ...more }, TSX);
    const { whole, frozen } = JSON.parse(await firstLine);
    child.kill("SIGKILL");
    await done;
    expect(child.signalCode).toBe("SIGKILL");
    expect(frozen.map(({ points }) => points)).toEqual(
      whole.points.map((_, index) => whole.points.slice(0, index + 1)),
    );

    const store = openStore(club.options.ledger);
    onTestFinished(store.close);
    const outcomes = await Promise.all(
      frozen.map(({ name, root, points, writes }) => {
        const real = fileTarget(root);
        const replace = (document, ...rest) => writes.push(document) && real.replace(document, ...rest);
        const options = { target: { ...real, replace }, model: { url, name }, budget: { seconds: 600 } };
        return check({
          where: `before step ${points.length}, ${points.at(-1)}`,
          old,
          root,
          writes,
          restart: () => openChangesOn(store, options),
          files: () =>
            Object.fromEntries(Object.keys(OLD).map((file) => [file, readFileSync(join(root, file), "utf8")])),
          calls: () => club.calls.filter(({ request }) => request.model === name).length,
          last: points.at(-1),
          previous: points.at(-2),
        });
      }),
    );
    return { whole, outcomes: [...new Set(outcomes)].sort() };
  }

  /** After a restart the change is whole or absent, and approving it says which. */
  async function wholeOrAbsent({ where, old, restart, files }) {
    const changes = await restart();
    const found = files();
    expect([old, allMoved(old)], where).toContainEqual(found);
    const wasLive = found["a.html"] === NEW["a.html"];
    const { id } = await changes.request(REQUEST);
    const change = await changes.wait(id);
    expect(change.receipt?.status === "already-applied", where).toBe(wasLive);
    const { status } = await changes.approve(id, change.digest);
    expect([status, files()], where).toEqual([wasLive ? "already-applied" : "applied", allMoved(old)]);
    return { status, change };
  }

  it("survives SIGKILL before and after every database write, model call and file write", async () => {
    const { whole, outcomes } = await afterEveryCrash({ old: LONG }, async (crash) => {
      const { where, writes, calls, last, previous } = crash;
      const { status, change } = await wholeOrAbsent(crash);
      expect(writes, where).toEqual(Object.keys(OLD));
      // Only an answer that was not stored yet is asked for again, and no call goes uncounted.
      expect(calls(), where).toBeLessThanOrEqual(3);
      if ([last, previous].includes("file") || last === "model") {
        expect(calls(), where).toBe(2);
      }
      expect(change.modelCalls, where).toBeGreaterThanOrEqual(calls());
      return status;
    });
    expect(whole.receipt.status).toBe("applied");
    const count = (label) => whole.points.filter((point) => point === label).length;
    expect([count("model"), count("file"), count("database") > 10]).toEqual([2, 3, true]);
    expect(outcomes).toEqual(["already-applied", "applied"]);
  });

  it("survives SIGKILL at every step of a rollback", async () => {
    const more = { fromApproval: true, unwritable: "c.html" };
    const { whole, outcomes } = await afterEveryCrash(more, async (crash) => (await wholeOrAbsent(crash)).status);
    expect([whole.receipt.status, whole.writes]).toEqual(["failed", ["a.html", "b.html", "a.html", "b.html"]]);
    expect(outcomes).toEqual(["already-applied", "applied"]);
  });

  it("keeps what an outsider wrote to every file while the process was dead", async () => {
    const { outcomes } = await afterEveryCrash({ fromApproval: true }, async ({ where, root, restart, files }) => {
      const wasWhole = files()["c.html"] === NEW["c.html"];
      for (const name of Object.keys(OLD)) appendFileSync(join(root, name), OUTSIDER);
      const changes = await restart();
      const wanted = Object.values(wasWhole ? NEW : OLD).map((content) => content + OUTSIDER);
      expect(Object.values(files()), where).toEqual(wanted);
      const { id, digest } = await changes.request(REQUEST);
      const { status } = await changes.approve(id, digest);
      expect([status, Object.values(files())], where).toEqual([wasWhole ? "already-applied" : "stale", wanted]);
      return status;
    });
    expect(outcomes).toEqual(["already-applied", "stale"]);
  });
}
