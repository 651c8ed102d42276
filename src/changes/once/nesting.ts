import { AsyncLocalStorage } from "node:async_hooks";

interface Hold {
  id: string;
  isOver: boolean;
}

const enclosing = new AsyncLocalStorage<Hold[]>();
let running = 0;

/** Whether this code runs inside work that holds the lock with this id, so that waiting for it would never end. */
export function isHeldByCaller(id: string): boolean {
  return enclosing.getStore()?.some((hold) => hold.id === id && !hold.isOver) ?? false;
}

export async function whileHolding<T>(id: string, work: () => Promise<T>): Promise<T> {
  const hold = { id, isOver: false };
  running++;
  try {
    return await enclosing.run([...(enclosing.getStore() ?? []), hold], work);
  } finally {
    hold.isOver = true;
    // While it is on, Node 20 makes every promise of the process slower.
    if (--running === 0) enclosing.disable();
  }
}
