import { AsyncLocalStorage } from "node:async_hooks";

interface Turn {
  id: string;
  isOver: boolean;
}

const enclosing = new AsyncLocalStorage<Turn[]>();
let running = 0;

/** Whether this code was started by the work of a turn with this id, and that work is not over. */
export function isWithinTurn(id: string): boolean {
  return enclosing.getStore()?.some((turn) => turn.id === id && !turn.isOver) ?? false;
}

export async function asTurn<T>(id: string, work: () => Promise<T>): Promise<T> {
  const turn = { id, isOver: false };
  running++;
  try {
    return await enclosing.run([...(enclosing.getStore() ?? []), turn], work);
  } finally {
    turn.isOver = true;
    // While it is on, Node 20 makes every promise of the process slower.
    if (--running === 0) enclosing.disable();
  }
}
