import { sql } from "kysely";
import { UsageError } from "../core/index.ts";
import type { CallFilter, CallPage, CallRange, StoredCall } from "./ledger.ts";
import { type Db, FILTERS, positionOf, storable } from "./tables.ts";

const PAGE = 50;
export const MAX_PAGE = 200;
const AFTER_ALL_POSITIONS = "~";

export async function findCalls(
  db: Db,
  filter: CallFilter = {},
  { cursor, limit = PAGE, since = 0 }: CallRange = {},
): Promise<CallPage> {
  if (cursor && !/^[\da-z]{9}-[\x20-\x7e]*$/.test(cursor)) {
    throw new UsageError("That is no place in the list of calls. Start again from its first page.");
  }
  const before = cursor || AFTER_ALL_POSITIONS;
  const size = Math.min(Math.max(Math.floor(limit) || PAGE, 1), MAX_PAGE);
  let query = db.selectFrom("failloud_calls").select(["position", "record"]).where("position", ">=", positionOf(since));
  if (FILTERS.some((name) => filter[name])) {
    const positions = await positionsOf(db, filter, before, size + 1);
    if (positions.length === 0) return { calls: [] };
    query = query.where("position", "in", positions);
  } else {
    query = query.where("position", "<", before);
  }
  const rows = await query
    .orderBy("position", "desc")
    .limit(size + 1)
    .execute();
  const calls = rows.slice(0, size).map((row): StoredCall => JSON.parse(row.record));
  return rows.length > size ? { calls, next: rows[size - 1]?.position } : { calls };
}

export async function findCall(db: Db, id: string): Promise<StoredCall | undefined> {
  const row = await db.selectFrom("failloud_calls").selectAll().where("id", "=", storable(id)).executeTakeFirst();
  return row && { ...JSON.parse(row.record), ...(row.exchange && { exchange: JSON.parse(row.exchange) }) };
}

/**
 * An index for each filter would read every call when two common values never meet. So this picks the matching shapes,
 * which are few, and merges their lists. A list's head is its newest call, so the newest n calls
 * are all in the n lists with the newest heads.
 */
async function positionsOf(db: Db, filter: CallFilter, before: string, count: number): Promise<string[]> {
  const head = sql<string>`case when latest < ${before} then latest else coalesce(
    (select max(position) from failloud_postings where shape = failloud_shapes.id and position < ${before}), '') end`;
  let shapes = db.selectFrom("failloud_shapes").select(["id", head.as("head")]);
  for (const name of FILTERS) {
    if (filter[name] || name === "rule" || name === "tool") shapes = shapes.where(name, "=", storable(filter[name]));
  }
  const heads = await shapes.orderBy("head", "desc").limit(count).execute();
  if (heads.length === 0) return [];

  const lists = heads.map(
    ({ id }) => sql`select position from (select position from failloud_postings
      where shape = ${id} and position < ${before} order by position desc limit ${count}) as list`,
  );
  const merge = sql<{ position: string }>`${sql.join(lists, sql` union all `)} order by position desc limit ${count}`;
  return (await merge.execute(db)).rows.map((row) => row.position);
}
