import { resolveLedgerUrl } from "../ledger/index.ts";
import { joinedStore } from "./joined-store.ts";
import { ledgerIn, placesOf } from "./ledger-places.ts";
import { openStore, type Store } from "./store.ts";

const lasting = new Map<string, Store>();

/** The ledger that was named, or else the program's own. */
export function chooseStore(
  ledger: string | undefined,
  open = openStore,
  cwd = process.cwd(),
  project?: string,
): Store {
  if (ledger !== undefined) return open(ledger);
  return joinedStore(placesOf(cwd, project), (folder) => open(ledgerIn(folder)));
}

/** For callers that never close it. Those that name the same ledger share its thread or pool. */
export function openLasting(ledger: string): Store {
  const url = resolveLedgerUrl(ledger);
  const store = lasting.get(url) ?? openStore(url);
  lasting.set(url, store);
  return store;
}
