// The query builder takes longer to load than all the rest, so these load it when a database is first needed.

import type { Database } from "./database.ts";
import type { Ledger, LedgerOptions, StateStore } from "./ledger.ts";

export async function loadLedger(options?: LedgerOptions): Promise<Ledger> {
  const { openLedger } = await import("./open.ts");
  return openLedger(options);
}

export async function loadState(url: string): Promise<{ database: Database; state: StateStore }> {
  const [{ connectionTo, openDatabase }, { stateStore }] = await Promise.all([
    import("./connect.ts"),
    import("./state.ts"),
  ]);
  const database = await openDatabase(url, { durable: true });
  return { database, state: stateStore(connectionTo(database)) };
}
