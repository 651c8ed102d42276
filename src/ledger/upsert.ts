import { type RawBuilder, sql } from "kysely";
import { type Counted, type Db, HOUR, MINUTE, type Tables } from "./tables.ts";

/** Both databases limit a statement's parameters. */
const MAX_ROWS = 2000;

type Key<T extends keyof Tables> = (keyof Tables[T] & string)[];

export function chunksOf<T>(items: T[]): T[][] {
  const starts = Array.from({ length: Math.ceil(items.length / MAX_ROWS) }, (_, index) => index * MAX_ROWS);
  return starts.map((start) => items.slice(start, start + MAX_ROWS));
}

export async function insert<T extends keyof Tables>(
  db: Db,
  table: T,
  rows: Tables[T][],
  onConflict: RawBuilder<unknown> = sql``,
): Promise<void> {
  for (const values of chunksOf<Tables[keyof Tables]>(rows)) {
    await db.insertInto<keyof Tables>(table).values(values).modifyEnd(onConflict).execute();
  }
}

/** Inserts rows, each in the place of the one that has its key. */
export function replace<T extends keyof Tables>(db: Db, table: T, rows: Tables[T][], key: Key<T>): Promise<void> {
  const others = Object.keys(rows[0] ?? {}).filter((column) => !key.some((each) => each === column));
  const set = others.map((column) => `${column} = excluded.${column}`);
  return insert(db, table, rows, sql.raw(`on conflict (${key.join()}) do update set ${set.join()}`));
}

export async function keepLatest<T extends "failloud_shapes" | "failloud_names" | "failloud_upstreams">(
  db: Db,
  table: T,
  rows: Tables[T][],
  key: Key<T>,
  alsoSet = sql``,
): Promise<void> {
  const latest = merged(rows, key, (a, b) => (a.latest > b.latest ? a : b));
  const update = sql`on conflict (${sql.raw(key.join())}) do update set latest = excluded.latest ${alsoSet}
    where excluded.latest > ${sql.table(table)}.latest`;
  await insert(db, table, latest, update);
}

/** One event at `time`, for `addCounts`. */
export function once(time: number): Counted {
  return { width: MINUTE, start: time - (time % MINUTE), count: 1 };
}

/** Adds events to their minute and their hour. Hours keep a long range quick to read, and minutes a short one exact. */
export async function addCounts<T extends "failloud_counts" | "failloud_tool_counts" | "failloud_observed">(
  db: Db,
  table: T,
  events: Tables[T][],
  key: Key<T>,
): Promise<void> {
  const summed = (rows: Tables[T][]): Tables[T][] => merged(rows, key, (a, b) => ({ ...a, count: a.count + b.count }));
  const minutes = summed(events);
  const hours = summed(minutes.map((row) => ({ ...row, width: HOUR, start: row.start - (row.start % HOUR) })));
  const add = sql`on conflict (${sql.raw(key.join())}) do update set count = ${sql.table(table)}.count + excluded.count`;
  await insert(db, table, [...minutes, ...hours], add);
}

/** One row for each key. They are sorted, so that replicas lock rows in one order and cannot deadlock. */
function merged<Row>(rows: Row[], key: (keyof Row)[], merge: (a: Row, b: Row) => Row): Row[] {
  const byKey = new Map<string, Row>();
  for (const row of rows) {
    let id = "";
    for (const column of key) id += `${row[column]}\n`;
    const earlier = byKey.get(id);
    byKey.set(id, earlier ? merge(earlier, row) : row);
  }
  return [...byKey].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, row]) => row);
}
