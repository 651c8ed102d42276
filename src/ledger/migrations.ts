import { type RawBuilder, sql } from "kysely";
import { UsageError } from "../core/index.ts";
import type { Database } from "./database.ts";
import type { Db } from "./tables.ts";

export type Migration = (database: Database) => RawBuilder<unknown>[];

/**
 * Step n turns format n - 1 into format n. A released step is never edited: add another. The format covers the JSON in
 * the rows too, so a record that an older release would misread needs a step, even an empty one.
 */
export const MIGRATIONS: Migration[] = [
  ({ keyType: key, compactTable }) => [
    sql`create table failloud_format (version integer not null)`,
    sql`insert into failloud_format values (0)`,
    sql`create table failloud_calls (
      id ${key} primary key, position ${key} not null unique, record text not null, exchange text)`,
    sql`create table failloud_shapes (
      id ${key} primary key, rule ${key} not null, tool ${key} not null, caller ${key} not null,
      model ${key} not null, outcome ${key} not null, latest ${key} not null) ${compactTable}`,
    sql`create index failloud_shapes_by_filter on failloud_shapes (rule, tool, caller)`,
    sql`create table failloud_postings (
      shape ${key} not null, position ${key} not null, primary key (shape, position)) ${compactTable}`,
    sql`create table failloud_names (
      filter ${key} not null, name ${key} not null, latest bigint not null, primary key (filter, name)) ${compactTable}`,
    sql`create table failloud_counts (
      width bigint not null, start bigint not null, kind ${key} not null, name ${key} not null, count bigint not null,
      primary key (width, start, kind, name)) ${compactTable}`,
    sql`create table failloud_upstreams (
      upstream ${key} not null, model ${key} not null, event ${key} not null, latest bigint not null,
      detail text not null, primary key (upstream, model, event))`,
    sql`create table failloud_state (key ${key} primary key, value text not null, version bigint not null)`,
    sql`create table failloud_runs (
      run ${key} primary key, calls bigint not null, started bigint not null, latest bigint not null)`,
    sql`create table failloud_memories (key ${key} primary key, value text not null, until bigint not null)`,
  ],
  ({ keyType: key, compactTable }) => [
    sql`create table failloud_tools (
      id ${key} primary key, tool ${key} not null, caller ${key} not null, latest bigint not null, since bigint,
      until bigint not null, history text not null)`,
    sql`create index failloud_tools_by_use on failloud_tools (latest)`,
    sql`create index failloud_tools_in_trouble on failloud_tools (until)`,
    sql`create table failloud_tool_counts (
      id ${key} not null, width bigint not null, start bigint not null, event ${key} not null, count bigint not null,
      primary key (id, width, start, event)) ${compactTable}`,
    sql`create table failloud_results (
      round ${key} not null, key ${key} not null, time bigint not null, primary key (round, key)) ${compactTable}`,
    sql`create table failloud_observed (
      width bigint not null, start bigint not null, caller ${key} not null, rule ${key} not null, tool ${key} not null,
      action ${key} not null, count bigint not null,
      primary key (width, start, caller, rule, tool, action)) ${compactTable}`,
  ],
];

/** Brings the database to the newest format, all or nothing. Any number of processes may try at once. */
export async function migrate(database: Database, steps = MIGRATIONS): Promise<void> {
  const formatOf = async (db: Db): Promise<number> =>
    (await database.hasTable(db, "failloud_format")) ? checkFormat(db, database.location, steps.length) : 0;
  if ((await formatOf(database.db)) === steps.length) return;
  await database.transaction("exclusive", async (db) => {
    for (const step of steps.slice(await formatOf(db))) {
      for (const statement of step(database)) await statement.execute(db);
    }
    await db.updateTable("failloud_format").set({ version: steps.length }).execute();
  });
}

/** Returns the stored format, or throws when it is newer than we know. */
export async function checkFormat(db: Db, location: string, newest = MIGRATIONS.length): Promise<number> {
  const { version } = await db.selectFrom("failloud_format").select("version").executeTakeFirstOrThrow();
  if (version <= newest) return version;
  throw new UsageError(
    `The ledger at ${location} has format ${version}, and this failloud knows formats up to ${newest}. It was left untouched. Upgrade failloud, or use another ledger.`,
  );
}
