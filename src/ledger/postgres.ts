import { Socket } from "node:net";
import { Kysely, PostgresDialect, sql } from "kysely";
import type { Pool } from "pg";
import { UsageError } from "../core/index.ts";
import type { Database } from "./database.ts";
import type { Db } from "./tables.ts";
import { postgresLocation } from "./url.ts";

const CONNECT_MS = 5000;
const SILENCE_MS = 30_000;

export async function openPostgres(url: string): Promise<Database> {
  const { pool, close } = await openPool(url, { silenceMs: SILENCE_MS, size: 10 });
  const db: Db = new Kysely({ dialect: new PostgresDialect({ pool }) });
  return {
    db,
    location: postgresLocation(url),
    keyType: sql`text collate "C"`,
    compactTable: sql``,
    // Unlike `to_regclass`, a plain query is sure to see what another process has just committed.
    hasTable: async (db, name) =>
      (await sql`select 1 from pg_tables where schemaname = current_schema() and tablename = ${name}`.execute(db)).rows
        .length > 0,
    transaction: (mode, work) =>
      db.transaction().execute(async (transaction) => {
        const lock = sql.raw(mode === "shared" ? "pg_advisory_xact_lock_shared" : "pg_advisory_xact_lock");
        // The time limit frees the locks of a machine that vanishes in mid-transaction.
        await sql`select set_config('idle_in_transaction_session_timeout', '15s', true), ${lock}(hashtext('failloud'))`.execute(
          transaction,
        );
        return work(transaction);
      }),
    close,
  };
}

/** A pool that outlives its database's restarts. A connection that is silent for `silenceMs` is dropped; 0 is never. */
export async function openPool(
  url: string,
  { silenceMs, size }: { silenceMs: number; size: number },
): Promise<{ pool: Pool; close(): Promise<void> }> {
  const { default: pg } = await importPeer(() => import("pg"));
  const { INT8, NUMERIC } = pg.types.builtins;
  const sockets = new Set<Socket>();
  const pool = new pg.Pool({
    connectionString: url,
    max: size,
    application_name: "failloud",
    connectionTimeoutMillis: CONNECT_MS,
    allowExitOnIdle: true,
    keepAlive: true,
    keepAliveInitialDelayMillis: SILENCE_MS,
    types: { getTypeParser: (id: number) => (id === INT8 || id === NUMERIC ? Number : pg.types.getTypeParser(id)) },
    stream() {
      const socket = new Socket();
      sockets.add(socket);
      socket.setTimeout(silenceMs, () => socket.destroy(new Error("The database does not answer.")));
      return socket.once("close", () => sockets.delete(socket));
    },
  });
  // Whoever uses a lost connection hears of it from their query. Without listeners, it would end the process.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  return {
    pool,
    async close() {
      pool.end().catch(() => {});
      for (const socket of sockets) socket.destroy();
    },
  };
}

export async function importPeer<T>(load: () => Promise<T>): Promise<T> {
  return load().catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new UsageError(
      "A ledger on PostgreSQL needs two more packages beside failloud. Run: npm install pg@8 graphile-worker@0.17",
    );
  });
}
