import { type Db, MINUTE, type Tables } from "./tables.ts";

/** Replicas' clocks may differ by this much. */
const SKEW_MS = MINUTE;

/** Whether a stored time came from a clock that was ahead. It would stay "the latest" whatever happened since. */
export function isAhead(time: number, now = Date.now()): boolean {
  return time > now + SKEW_MS;
}

/**
 * Moves the events that are dated ahead, stored or among `events`, to just before the present ones, in their order.
 * `starts` are the times at which the calls of `events` began.
 */
export async function setBack(db: Db, events: Tables["failloud_upstreams"][], starts: number[]): Promise<void> {
  const horizon = Date.now() + SKEW_MS;
  const first = Math.floor(Math.min(...starts));
  if (first > horizon) return;
  const stored = await db.selectFrom("failloud_upstreams").select("latest").where("latest", ">", horizon).execute();
  const ahead = events.filter(({ latest }) => latest > horizon);
  if (stored.length + ahead.length === 0) return;
  const shift = Math.max(...[...stored, ...ahead].map(({ latest }) => latest)) - first + 1;
  for (const event of ahead) event.latest -= shift;
  const update = db.updateTable("failloud_upstreams").set((row) => ({ latest: row("latest", "-", shift) }));
  await update.where("latest", ">", horizon).execute();
}
