import { type RawBuilder, sql } from "kysely";
import { setBack } from "./clock.ts";
import type { Entry } from "./entry.ts";
import type { StoredCall } from "./ledger.ts";
import { countsOf, forItsHour, shapesOf, upstreamEventsOf } from "./rollups.ts";
import { type Db, FILTERS, positionOf, type Shape, type Tables } from "./tables.ts";

/** Both databases limit a statement's parameters. */
const MAX_ROWS = 2000;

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

  const calls: Tables["failloud_calls"][] = [];
  const postings: Tables["failloud_postings"][] = [];
  const shapes = new Map<string, { shape: Shape & { id: string }; position: string; time: number }>();
  const events: Tables["failloud_upstreams"][] = [];
  const perCall: Tables["failloud_counts"][] = [];
  for (const { entry, call } of fresh.values()) {
    const position = positionOf(call.time, call.id);
    calls.push({ id: call.id, position, record: entry.record, exchange: entry.exchange });
    for (const shape of shapesOf(call)) {
      postings.push({ shape: shape.id, position });
      if (position > (shapes.get(shape.id)?.position ?? "")) shapes.set(shape.id, { shape, position, time: call.time });
    }
    events.push(...upstreamEventsOf(call));
    perCall.push(...countsOf(call));
  }
  const latest = [...shapes.values()].map(({ shape, position }) => ({ latest: position, ...shape }));
  const names = [...shapes.values()].flatMap(({ shape, time }) =>
    FILTERS.filter((filter) => shape[filter]).map((filter) => ({ filter, name: shape[filter], latest: time })),
  );

  await insert(db, "failloud_calls", calls);
  await insert(db, "failloud_postings", postings);
  await keepLatest(db, "failloud_shapes", latest, ["id"]);
  await keepLatest(db, "failloud_names", names, ["filter", "name"]);
  await setBack(
    db,
    events,
    [...fresh.values()].map(({ call }) => call.time),
  );
  await keepLatest(db, "failloud_upstreams", events, ["upstream", "model", "event"], sql`, detail = excluded.detail`);
  const minutes = summed(perCall);
  const counts = [...minutes, ...summed(minutes.map(forItsHour))];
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

function summed(counts: Tables["failloud_counts"][]): Tables["failloud_counts"][] {
  return merged(counts, ["start", "kind", "name"], (a, b) => Object.assign(a, { count: a.count + b.count }));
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

async function insert<T extends keyof Tables>(
  db: Db,
  table: T,
  rows: Tables[T][],
  onConflict: RawBuilder<unknown> = sql``,
): Promise<void> {
  for (let start = 0; start < rows.length; start += MAX_ROWS) {
    const values = rows.slice(start, start + MAX_ROWS) as Tables[keyof Tables][];
    await db.insertInto<keyof Tables>(table).values(values).modifyEnd(onConflict).execute();
  }
}
