import type { StateStore } from "../../ledger/index.ts";
import type { Delivery, FiringAlert } from "./state.ts";

/** One value, so that a change of state and the notices about it are stored together or not at all. */
export interface Board {
  firing: FiringAlert[];
  /** Oldest first. */
  outbox: Delivery[];
  checked?: number;
}

export interface BoardStore {
  read(): Promise<Board>;
  /** Stores what `change` makes of a copy, and calls it again if somebody else wrote first. Resolves to its result. */
  update<T>(change: (board: Board) => T | Promise<T>): Promise<T>;
}

const KEY = "alerts";
const MOST_TRIES = 20;

const blank = (): Board => ({ firing: [], outbox: [] });

export function sharedBoard(state: Pick<StateStore, "get" | "set">): BoardStore {
  return {
    read: async () => (await state.get<Board>(KEY))?.value ?? blank(),
    async update(change) {
      for (let tries = 0; tries < MOST_TRIES; tries++) {
        const { value = blank(), version } = (await state.get<Board>(KEY)) ?? {};
        const board = structuredClone(value);
        const result = await change(board);
        if (JSON.stringify(board) === JSON.stringify(value) || (await state.set(KEY, board, version))) return result;
      }
      throw new Error("Other processes keep changing the state of the alerts.");
    },
  };
}

/** For the alerts about the ledger, which cannot be kept in it. */
export function localBoard(): BoardStore {
  const board = blank();
  return { read: async () => board, update: async (change) => change(board) };
}
