import { type StateStore, updateState } from "../../ledger/index.ts";
import type { Delivery, FiringAlert } from "./state.ts";

/** One value, so that a change of state and the messages about it are stored together or not at all. */
export interface StoredAlerts {
  firing: FiringAlert[];
  /** Oldest first. */
  outbox: Delivery[];
  checked?: number;
}

export interface AlertStore {
  read(): Promise<StoredAlerts>;
  /** Stores what `change` alters in place, and calls it again if another process wrote first. Resolves to its result. */
  update<T>(change: (stored: StoredAlerts) => T | Promise<T>): Promise<T>;
}

const KEY = "alerts";

const blank = (): StoredAlerts => ({ firing: [], outbox: [] });

export function ledgerAlertStore(state: Pick<StateStore, "get" | "set">): AlertStore {
  return {
    read: async () => (await state.get<StoredAlerts>(KEY))?.value ?? blank(),
    async update<T>(change: (stored: StoredAlerts) => T | Promise<T>) {
      let result!: T;
      await updateState<StoredAlerts>(state, KEY, async (stored = blank()) => {
        const before = JSON.stringify(stored);
        result = await change(stored);
        return JSON.stringify(stored) === before ? undefined : stored;
      });
      return result;
    },
  };
}

/** For the alerts about the ledger, which cannot be kept in it. */
export function memoryAlertStore(): AlertStore {
  const stored = blank();
  return { read: async () => stored, update: async (change) => change(stored) };
}
