import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import {
  CompiledQuery,
  type DatabaseConnection,
  type Driver,
  Kysely,
  type QueryResult,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
  sql,
} from "kysely";
import type { Database } from "./database.ts";
import { identityOf, prepareFile, withAdvice } from "./sqlite-file.ts";
import type { Db } from "./tables.ts";

/** How long a statement waits for other processes, which may be many, and short of CPU. */
export const LOCK_WAIT_MS = 30_000;

export interface Statement {
  sql: string;
  parameters: (string | number | null)[];
}

export function openSqlite(path: string, durable = false): Database {
  const driver = new ThreadDriver(path);
  const db: Db = new Kysely({
    dialect: {
      createDriver: () => driver,
      createAdapter: () => new SqliteAdapter(),
      createIntrospector: (db) => new SqliteIntrospector(db),
      createQueryCompiler: () => new SqliteQueryCompiler(),
    },
  });
  return {
    db,
    location: path,
    keyType: sql`text`,
    compactTable: sql`without rowid`,
    hasTable: async (db, name) =>
      (await sql`select 1 from sqlite_master where name = ${name}`.execute(db)).rows.length > 0,
    // SQLite has one writer at a time, so every transaction is exclusive.
    transaction: (_mode, work) => db.transaction().execute(work),
    async tune() {
      await sql`pragma journal_mode = wal; pragma synchronous = ${sql.raw(durable ? "full" : "normal")}`.execute(db);
    },
    reopenIfGone: (onGone) => driver.reopenIfGone(onGone),
    close: () => driver.destroy(),
  };
}

/** One connection in a worker thread, which callers take in turn. */
class ThreadDriver implements Driver, DatabaseConnection {
  readonly #path: string;
  readonly #waiting: (() => void)[] = [];
  #isInUse = false;
  #isClosed = false;
  #worker?: Worker;
  /** Of the file that the worker has open. */
  #identity?: bigint;

  constructor(path: string) {
    this.#path = path;
  }

  async init(): Promise<void> {}

  async acquireConnection(): Promise<DatabaseConnection> {
    if (this.#isInUse) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    this.#isInUse = true;
    return this;
  }

  async releaseConnection(): Promise<void> {
    const next = this.#waiting.shift();
    this.#isInUse = next !== undefined;
    next?.();
  }

  async beginTransaction(): Promise<void> {
    await this.executeQuery(CompiledQuery.raw("begin immediate"));
  }

  async commitTransaction(): Promise<void> {
    await this.executeQuery(CompiledQuery.raw("commit"));
  }

  /** After a full disk SQLite has rolled back already, and its complaint about that would hide the cause. */
  async rollbackTransaction(): Promise<void> {
    await this.executeQuery(CompiledQuery.raw("rollback")).catch(() => {});
  }

  async executeQuery<R>(query: CompiledQuery): Promise<QueryResult<R>> {
    const statement: Statement = { sql: query.sql, parameters: query.parameters.map(bindable) };
    if (!this.#worker && !this.#isClosed) {
      await prepareFile(this.#path).catch(rejectWithAdvice);
      this.#identity = await identityOf(this.#path);
    }
    for (const deadline = performance.now() + LOCK_WAIT_MS; ; await sleep(50)) {
      if (this.#isClosed) throw new Error("The ledger is closed.");
      this.#worker ??= this.#startWorker();
      this.#worker.postMessage(statement);
      const [{ result, error, isBusy }] = await once(this.#worker, "message").catch(rejectWithAdvice);
      if (result) return result;
      // SQLite's own wait is short, so that closing is prompt, and the switch to WAL does not wait at all.
      if (!isBusy || performance.now() > deadline) throw withAdvice(error);
    }
  }

  streamQuery(): never {
    throw new Error("The ledger does not stream rows.");
  }

  /** SQLite goes on writing to a deleted file, which nobody can ever read. */
  async reopenIfGone(onGone: () => void): Promise<void> {
    const isGone = async (): Promise<boolean> =>
      this.#worker !== undefined && (await identityOf(this.#path)) !== this.#identity;
    if (!(await isGone())) return;
    await this.acquireConnection();
    try {
      if (!(await isGone())) return;
      onGone();
      await this.#stopWorker();
    } finally {
      await this.releaseConnection();
    }
  }

  async destroy(): Promise<void> {
    this.#isClosed = true;
    await this.#stopWorker();
  }

  async #stopWorker(): Promise<void> {
    const worker = this.#worker;
    if (!worker) return;
    worker.ref();
    worker.postMessage("close");
    await new Promise((resolve) => worker.once("exit", resolve));
  }

  #startWorker(): Worker {
    const worker = new Worker(new URL("./sqlite-worker.js", import.meta.url), { workerData: this.#path, execArgv: [] });
    const forget = (): void => {
      if (this.#worker === worker) this.#worker = undefined;
    };
    // Only a query that awaits its answer keeps the process alive.
    worker.on("error", forget).on("exit", forget).unref();
    return worker;
  }
}

const rejectWithAdvice = (error: unknown): Promise<never> => Promise.reject(withAdvice(error));

/** Given any other type, such as a boolean, libsql aborts the whole process. */
function bindable(value: unknown): string | number | null {
  if (typeof value === "boolean") return Number(value);
  if (value === null || typeof value === "string" || typeof value === "number") return value;
  throw new TypeError(`SQLite cannot store a parameter of type ${typeof value}.`);
}
