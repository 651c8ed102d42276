import { asObject } from "../core/index.ts";
import type { StateEntry } from "../ledger/index.ts";
import type { Places } from "./ledger-places.ts";
import type { Store } from "./store.ts";

/** The ledgers of several folders as one. A new record goes to those that are `written`, and changes wherever it is. */
export function joinedStore(places: Places, open: (folder: string) => Store): Store {
  const opened = new Map<string, Store>();
  function storeIn(folder: string): Store {
    const store = opened.get(folder) ?? open(folder);
    opened.set(folder, store);
    return store;
  }

  const copiesOf = <T>(key: string): Promise<{ folder: string; entry?: StateEntry<T> }[]> =>
    Promise.all(places.all().map(async (folder) => ({ folder, entry: await storeIn(folder).get<T>(key) })));

  /** The program's own ledger is written first, so it decides between processes in different folders. */
  async function change(
    key: string,
    version: number | undefined,
    write: (store: Store, version: number | undefined) => Promise<boolean>,
  ): Promise<boolean> {
    const copies = await copiesOf(key);
    if (truest(copies.map(({ entry }) => entry))?.version !== version) return false;
    for (const { folder, entry } of copies) {
      const isHolder =
        entry !== undefined || folder === places.own || (version === undefined && places.written.includes(folder));
      if (isHolder && !(await write(storeIn(folder), entry?.version))) return false;
    }
    return true;
  }

  return {
    location: storeIn(places.own).location,
    // In one order everywhere, so that two programs cannot each wait for the other.
    parts: [...places.written].sort().map(storeIn),
    get: async <T>(key: string) => truest((await copiesOf<T>(key)).map(({ entry }) => entry)),
    async list<T>(prefix: string) {
      const lists = await Promise.all(places.all().map((folder) => storeIn(folder).list<T>(prefix)));
      const byKey = new Map<string, StateEntry<T>>();
      for (const entry of lists.flat()) byKey.set(entry.key, truest([byKey.get(entry.key), entry]) ?? entry);
      return [...byKey.values()].sort((a, b) => (a.key < b.key ? -1 : 1));
    },
    set: (key, value, version) => change(key, version, (store, own) => store.set(key, value, own)),
    delete: (key, version) => change(key, version, async (store, own) => own === undefined || store.delete(key, own)),
    async close() {
      await Promise.all([...opened.values()].map((store) => store.close()));
    },
  };
}

/** What was applied is final. Otherwise the program's own copy counts least, since other programs never update it. */
function truest<T>(entries: (StateEntry<T> | undefined)[]): StateEntry<T> | undefined {
  const isApplied = (entry?: StateEntry<T>): boolean => {
    const { first, decision } = asObject(entry?.value);
    return asObject(first ?? decision).status === "applied";
  };
  return entries.find(isApplied) ?? entries.findLast((entry) => entry !== undefined);
}
