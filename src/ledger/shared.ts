import { sql } from "kysely";
import { LRUCache } from "lru-cache";
import { digest, type Remembered, type Shared, within } from "../core/index.ts";
import type { Db } from "./tables.ts";

const TIMEOUT_MS = 250;
const REWRITE_MS = 10_000;
const MAX_KEYS = 10_000;

/** Once the database has been slow or down, no request waits for it until it has answered promptly again. */
export function sharedThrough(connect: () => Promise<Db>, timeoutMs = TIMEOUT_MS): Shared {
  const uncounted = new LRUCache<string, number>({ max: MAX_KEYS });
  const written = new LRUCache<string, Remembered<string>>({ max: MAX_KEYS });
  let isResponsive = true;
  let inFlight = 0;

  /** While it is unresponsive, one query at a time goes to the database, unawaited, to see whether it is back. */
  async function ask<T>(query: (db: Db) => Promise<T>, onMissed?: () => void): Promise<T | undefined> {
    if (!isResponsive && inFlight > 0) return void onMissed?.();
    inFlight++;
    const work = connect()
      .then(async (db) => ({ result: await query(db) }))
      .catch(() => void onMissed?.())
      .finally(() => inFlight--);
    const answer = within(timeoutMs, work).then((done) => {
      isResponsive = done !== undefined;
      return done?.result;
    });
    return isResponsive ? answer : undefined;
  }

  return {
    countCall(name) {
      const run = digest(name);
      // The database gets the calls that it missed together with the run's next one.
      const calls = (uncounted.get(run) ?? 0) + 1;
      uncounted.delete(run);
      const now = Date.now();
      const total = { calls: sql<number>`failloud_runs.calls + excluded.calls`, latest: now };
      return ask(
        (db) =>
          db
            .insertInto("failloud_runs")
            .values({ run, calls, started: now, latest: now })
            .onConflict((conflict) => conflict.column("run").doUpdateSet(total))
            .returning(["calls", "started"])
            .executeTakeFirstOrThrow(),
        () => uncounted.set(run, (uncounted.get(run) ?? 0) + calls),
      );
    },
    recall: (key) =>
      ask(async (db) => {
        const memories = db.selectFrom("failloud_memories").selectAll().where("key", "=", digest(key));
        const row = await memories.where("until", ">", Date.now()).executeTakeFirst();
        return row && { value: JSON.parse(row.value), until: row.until };
      }),
    async remember(name, memory) {
      const row = { key: digest(name), value: JSON.stringify(memory.value), until: memory.until };
      const before = written.get(row.key);
      // Every reply with a tool call renews a verdict, which must not cost a write each time.
      const value = digest(row.value);
      if (before?.value === value && row.until - before.until < REWRITE_MS) return;
      written.set(row.key, { value, until: row.until });
      await ask(
        (db) =>
          db
            .insertInto("failloud_memories")
            .values(row)
            .onConflict((conflict) => conflict.column("key").doUpdateSet(row))
            .execute(),
        () => written.delete(row.key),
      );
    },
  };
}
