import { messageOf, UsageError } from "../core/index.ts";
import { loadState, resolveLedgerUrl, type StateStore } from "../ledger/index.ts";

/** The ledger's state, which retention never prunes. Keys must be short: hash what a caller gave. */
export interface Store extends StateStore {
  /** Tells it from other stores. It may hold a password. */
  location: string;
  /** Of a store that joins several: those that must each grant a lease. */
  parts?: Store[];
  close(): Promise<void>;
}

/**
 * `ledger` is a `postgres://` URL or the path of a SQLite file. It connects at first use, every method rejects while
 * the database is down, and an idle store does not keep the process alive.
 */
export function openStore(ledger: string): Store {
  const url = resolveLedgerUrl(ledger);
  let opened: ReturnType<typeof loadState> | undefined;
  let isClosed = false;

  async function use<T>(work: (state: StateStore) => Promise<T>): Promise<T> {
    if (isClosed) throw new UsageError("The ledger is closed.");
    opened ??= loadState(url);
    const { database, state } = await opened;
    return work(state).catch((cause: unknown) => {
      if (cause instanceof UsageError) throw cause;
      throw new Error(`The ledger at ${database.location} cannot be used: ${messageOf(cause)}`, { cause });
    });
  }

  return {
    location: url,
    get: (key) => use((state) => state.get(key)),
    list: (prefix) => use((state) => state.list(prefix)),
    set: (key, value, version) => use((state) => state.set(key, value, version)),
    delete: (key, version) => use((state) => state.delete(key, version)),
    async close() {
      isClosed = true;
      await (await opened?.catch(() => undefined))?.database.close();
    },
  };
}
