import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { fileTarget, once, openChanges } from "../../src/changes.ts";
import { sharedBoard } from "../../src/monitor/alerts/board.ts";
import { Results } from "../../src/monitor/probes/results.ts";
import { folderWith } from "../support/cli.ts";
import { fillWithFormat1, ledgerAt, NOON } from "./support.ts";

// What is kept in `failloud_state`. The calls are read in suite.ts.

async function storedLedger() {
  const url = join(folderWith(), "ledger.db");
  await fillWithFormat1(url);
  return url;
}

it("repeats no effect that format 1 holds", async () => {
  const effect = vi.fn();
  const refund = once(effect, { name: "refund", key: ({ id }) => id, ledger: await storedLedger() });
  expect(await refund({ id: 1 })).toMatchObject({ status: "already-applied", result: { euros: 5 } });
  expect(await refund({ id: 2 })).toMatchObject({ status: "unknown" });
  expect(effect).not.toHaveBeenCalled();
});

it("finds the changes of format 1 by their keys, and applies the one that waits", async () => {
  const root = folderWith({ "a.txt": "We train on Wednesday.\n", "b.txt": "The bar opens on Tuesday.\n" });
  const changes = await openChanges({
    target: { ...fileTarget(root), name: "club" },
    model: { url: "http://127.0.0.1:1", name: "never-asked" },
    ledger: await storedLedger(),
  });
  onTestFinished(changes.close);
  const again = (key: string, document: string) =>
    changes.request({ instruction: 'change "Tuesday" to "Wednesday"', key, documents: [document] });

  expect(await again("applied", "a.txt")).toMatchObject({ status: "decided", receipt: { status: "already-applied" } });
  const { id, digest } = await again("proposed", "b.txt");
  expect(await changes.approve(id, digest)).toMatchObject({ status: "applied" });
  expect(readFileSync(join(root, "b.txt"), "utf8")).toBe("The bar opens on Wednesday.\n");
});

it("reads the probes' results and the alerts of format 1", async () => {
  const { state } = await ledgerAt(await storedLedger());
  const results = new Results(state, () => {});
  await results.refresh();
  expect(results.get("doctor http://a small")).toMatchObject({ verdict: "fail", time: NOON, tools: { works: false } });
  expect(await sharedBoard(state).read()).toMatchObject({
    firing: [{ id: "probe:doctor http://a small", since: NOON }],
    outbox: [{ channel: "webhook", notice: { status: "firing" } }],
  });
});
