import type { Applied } from "../change.ts";
import type { Store } from "../store.ts";

/** It is stored before the effect. So one with no `first`, whose lease is free, may have happened or not. */
export interface Attempt {
  fingerprint: string;
  started: string;
  first?: Applied;
  result?: unknown;
  isResultLost?: true;
}

const RETRY_MS = 1000;

/** Stores an attempt that was applied. */
export function remember(store: Store, row: string, attempt: Attempt): Promise<boolean> {
  return insist(async () => {
    const found = await store.get<Attempt>(row);
    return found?.value.first !== undefined || store.set(row, attempt, found?.version);
  });
}

/** Frees the key of an attempt that was refused. */
export function forget(store: Store, row: string, { started }: Attempt): Promise<boolean> {
  return insist(async () => {
    const found = await store.get<Attempt>(row);
    return found?.value.started !== started || found.value.first !== undefined || store.delete(row, found.version);
  });
}

/** Says whether `write` went through now. If the database is down, it goes on trying while the process lives. */
async function insist(write: () => Promise<boolean>): Promise<boolean> {
  try {
    while (!(await write()));
    return true;
  } catch {
    setTimeout(() => insist(write), RETRY_MS).unref();
    return false;
  }
}
