import type { RawBuilder } from "kysely";
import type { Db } from "./tables.ts";

/** An open database, with the few things in which SQLite and PostgreSQL differ. */
export interface Database {
  db: Db;
  /** Safe to print. */
  location: string;
  /** The type of text that sorts by its bytes. */
  keyType: RawBuilder<unknown>;
  /** What follows the definition of a table that is all index. */
  compactTable: RawBuilder<unknown>;
  hasTable(db: Db, name: string): Promise<boolean>;
  /** Runs `work` in a transaction. An `exclusive` one waits for all others, in any process, and they for it. */
  transaction<T>(mode: "exclusive" | "shared", work: (db: Db) => Promise<T>): Promise<T>;
  /** Changes settings that are kept in the database, so it is called only once the format is known to be ours. */
  tune?(): Promise<void>;
  /** Lets go of a file that was deleted or replaced, and calls `onGone` before any query reaches the new one. */
  reopenIfGone?(onGone: () => void): Promise<void>;
  /** Does not wait for a database that hangs. */
  close(): Promise<void>;
}
