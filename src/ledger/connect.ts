import { resolve } from "node:path";
import type { Database } from "./database.ts";
import { migrate } from "./migrations.ts";
import { openPostgres } from "./postgres.ts";
import { openSqlite } from "./sqlite.ts";
import type { Db } from "./tables.ts";
import { checkLedgerUrl, isPostgres } from "./url.ts";

export const DEFAULT_URL = ".failloud/ledger.db";

/** Does not connect yet. A `durable` database keeps each finished write through a power cut, which is slower. */
export async function openDatabase(url: string, { durable = false } = {}): Promise<Database> {
  return isPostgres(checkLedgerUrl(url)) ? openPostgres(url) : openSqlite(resolve(url), durable);
}

/** The function that it returns gives the database in its newest format, or rejects while it is down. */
export function connector(database: Database, onReplaced?: () => void): () => Promise<Db> {
  let migration: Promise<void> | undefined;
  return async () => {
    await database.reopenIfGone?.(() => {
      if (migration) onReplaced?.();
      migration = undefined;
    });
    migration ??= migrate(database)
      .then(database.tune)
      .catch((failure: unknown) => {
        migration = undefined;
        throw failure;
      });
    await migration;
    return database.db;
  };
}
