import { hostname } from "node:os";
import { plural } from "../../core/index.ts";
import type { Ledger } from "../../ledger/index.ts";
import type { Condition } from "./condition.ts";
import type { Problem } from "./state.ts";

/** A loss has recovered when nothing more has been lost for this long. */
const QUIET_MS = 300_000;

/** This process cannot reach the ledger, or has lost records. It reads nothing from the database. */
export function ledgerTrouble(ledger: Pick<Ledger, "health" | "location">): Condition {
  const where = `${ledger.location}, as seen from ${hostname()},`;
  let wasDown = false;
  let loss = { count: 0, time: -Infinity };
  return {
    name: "ledger",
    check(now) {
      const { reachable, error, queued, lost, replaced = -Infinity } = ledger.health();
      const problems: Problem[] = [];
      // Twice in a row, so that one failed write wakes nobody.
      if (!reachable && wasDown) {
        const message = `${where} fails: ${error}. Traffic goes on with ${plural(queued, "record")} waiting, but other alerts are not evaluated. Check the database and its disk.`;
        problems.push({ id: "down", title: "The ledger is down", message, severity: "error" });
      }
      wasDown = !reachable;
      if (lost > loss.count) loss = { count: lost, time: now };
      if (now - loss.time < QUIET_MS) {
        const message = `${where} has missed ${plural(lost, "call")} since this process started. Check the database and its disk.`;
        problems.push({ id: "losing", title: "The ledger is losing records", message, severity: "error" });
      }
      if (now - replaced < QUIET_MS) {
        const message = `${where} was deleted or replaced, and the calls that it held are gone from here. New calls go to the file now at that path. If that was not meant, find what removed it.`;
        problems.push({ id: "replaced", title: "The ledger has just lost its file", message, severity: "warning" });
      }
      return problems;
    },
  };
}
