import type { Applied } from "../change.ts";
import type { Store } from "../store.ts";

/**
 * What the ledger holds for one key. It is stored before the effect, so with no `first` and a free lease the effect may
 * have happened or not.
 */
export interface OnceRecord {
  fingerprint: string;
  started: string;
  first?: Applied;
  result?: unknown;
  isResultLost?: true;
}

const RETRY_MS = 1000;

/** Stores an attempt that was applied. */
export function recordApplied(store: Store, row: string, attempt: OnceRecord): Promise<boolean> {
  return writeOrKeepTrying(async () => {
    const found = await store.get<OnceRecord>(row);
    return found?.value.first !== undefined || store.set(row, attempt, found?.version);
  });
}

/** Frees the key of an attempt that was refused. */
export function freeKey(store: Store, row: string, { started }: OnceRecord): Promise<boolean> {
  return writeOrKeepTrying(async () => {
    const found = await store.get<OnceRecord>(row);
    return found?.value.started !== started || found.value.first !== undefined || store.delete(row, found.version);
  });
}

/** Says whether `write` went through now. If the database is down, it goes on trying while the process lives. */
async function writeOrKeepTrying(write: () => Promise<boolean>): Promise<boolean> {
  try {
    while (!(await write()));
    return true;
  } catch {
    setTimeout(() => writeOrKeepTrying(write), RETRY_MS).unref();
    return false;
  }
}
