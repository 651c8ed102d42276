import { type RawBuilder, sql } from "kysely";
import type { Entry } from "./entry.ts";
import type { StoredCall } from "./ledger.ts";
import { countsOf, shapesOf, upstreamEventsOf } from "./rollups.ts";
import { type Db, FILTERS, positionOf, type Tables } from "./tables.ts";

/** Both databases limit a statement's parameters. */
const MOST_ROWS = 2000;

/** Stores calls with their indexes and rollups. Run it in a transaction. Storing a call again changes nothing. */
export async function writeEntries(db: Db, entries: Entry[]): Promise<void> {
  const parsed = entries.map((entry) => ({ entry, call: JSON.parse(entry.record) as StoredCall }));
  const fresh = new Map(parsed.map((item) => [item.call.id, item]));
  // A commit can succeed and its answer get lost, and then the batch comes again.
  const known = await db
    .selectFrom("failloud_calls")
    .select("id")
    .where("id", "in", [...fresh.keys()])
    .execute();
  for (const { id } of known) fresh.delete(id);

  const items = [...fresh.values()].map(({ entry, call }) => ({
    entry,
    call,
    position: positionOf(call.time, call.id),
    shapes: shapesOf(call),
  }));
  const calls = items.map(({ entry, call, position }) => ({ id: call.id, position, ...entry }));
  const postings = items.flatMap(({ shapes, position }) => shapes.map(({ id }) => ({ shape: id, position })));
  const shapes = items.flatMap(({ shapes, position }) => shapes.map((shape) => ({ ...shape, latest: position })));
  const names = items.flatMap(({ shapes, call }) =>
    shapes.flatMap((shape) =>
      FILTERS.filter((filter) => shape[filter]).map((filter) => ({ filter, name: shape[filter], latest: call.time })),
    ),
  );
  const events = items.flatMap(({ call }) => upstreamEventsOf(call));

  await insert(db, "failloud_calls", calls);
  await insert(db, "failloud_postings", postings);
  await keepLatest(db, "failloud_shapes", shapes, ["id"]);
  await keepLatest(db, "failloud_names", names, ["filter", "name"]);
  await keepLatest(db, "failloud_upstreams", events, ["upstream", "model", "event"], sql`, detail = excluded.detail`);
  const counts = merged(
    items.flatMap(({ call }) => countsOf(call)),
    ["width", "start", "kind", "name"],
    (a, b) => ({ ...a, count: a.count + b.count }),
  );
  const add = sql`on conflict (width, start, kind, name) do update set count = failloud_counts.count + excluded.count`;
  await insert(db, "failloud_counts", counts, add);
}

async function keepLatest<T extends "failloud_shapes" | "failloud_names" | "failloud_upstreams">(
  db: Db,
  table: T,
  rows: Tables[T][],
  key: (keyof Tables[T] & string)[],
  alsoSet = sql``,
): Promise<void> {
  const latest = merged(rows, key, (a, b) => (a.latest > b.latest ? a : b));
  const update = sql`on conflict (${sql.raw(key.join())}) do update set latest = excluded.latest ${alsoSet}
    where excluded.latest > ${sql.table(table)}.latest`;
  await insert(db, table, latest, update);
}

/** One row for each key. They are sorted, so that replicas lock rows in one order and cannot deadlock. */
function merged<Row>(rows: Row[], key: (keyof Row)[], merge: (a: Row, b: Row) => Row): Row[] {
  const byKey = new Map<string, Row>();
  for (const row of rows) {
    const id = key.map((column) => row[column]).join("\n");
    const earlier = byKey.get(id);
    byKey.set(id, earlier ? merge(earlier, row) : row);
  }
  return [...byKey].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, row]) => row);
}

async function insert<T extends keyof Tables>(
  db: Db,
  table: T,
  rows: Tables[T][],
  onConflict: RawBuilder<unknown> = sql``,
): Promise<void> {
  for (let start = 0; start < rows.length; start += MOST_ROWS) {
    const values = rows.slice(start, start + MOST_ROWS) as Tables[keyof Tables][];
    await db.insertInto<keyof Tables>(table).values(values).modifyEnd(onConflict).execute();
  }
}
