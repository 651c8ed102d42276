import type { StateStore } from "./ledger.ts";

const MAX_TRIES = 20;

/**
 * Stores what `change` makes of a key's value, and calls it again if another process wrote first. When it gives
 * `undefined`, nothing is written. Resolves to whether something was.
 */
export async function updateState<T>(
  state: Pick<StateStore, "get" | "set">,
  key: string,
  change: (value: T | undefined) => T | undefined | Promise<T | undefined>,
): Promise<boolean> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const stored = await state.get<T>(key);
    const value = await change(stored?.value);
    if (value === undefined) return false;
    if (await state.set(key, value, stored?.version)) return true;
  }
  throw new Error(`Other processes keep changing the record "${key}" in the ledger.`);
}
