import { UsageError } from "../core/index.ts";
import type { Database } from "./database.ts";
import { checkFormat, migrate } from "./migrations.ts";
import { openPostgres } from "./postgres.ts";
import { openSqlite } from "./sqlite.ts";
import type { Db } from "./tables.ts";
import { isPostgres, resolveLedgerUrl } from "./url.ts";

/**
 * A database in this release's format. Each method rejects while it is down. A newer release may migrate it at any
 * time, and then `read` and `write` throw a `UsageError`, as `connect` does from then on.
 */
export interface Connection {
  connect(): Promise<Db>;
  read<T>(work: (db: Db) => Promise<T>): Promise<T>;
  /** In a transaction, which no migration overlaps. */
  write<T>(work: (db: Db) => Promise<T>): Promise<T>;
}

/** Does not connect yet. A `durable` database keeps each finished write through a power cut, which is slower. */
export async function openDatabase(url: string, { durable = false } = {}): Promise<Database> {
  return isPostgres(url) ? openPostgres(url) : openSqlite(resolveLedgerUrl(url), durable);
}

export function connectionTo(database: Database, onReplaced?: () => void): Connection {
  let migration: Promise<void> | undefined;

  async function connect(): Promise<Db> {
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
  }

  const check = (db: Db): Promise<unknown> =>
    checkFormat(db, database.location).catch((failure: unknown) => {
      if (failure instanceof UsageError) migration = undefined;
      throw failure;
    });

  return {
    connect,
    async read(work) {
      const db = await connect();
      // Formats only rise, so a check afterwards holds for what was read.
      return work(db).finally(() => check(db));
    },
    async write(work) {
      await connect();
      return database.transaction("shared", (db) => check(db).then(() => work(db)));
    },
  };
}
