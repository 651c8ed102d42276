import { shapesOf } from "./rollups.ts";
import { DAY, type Db, HOUR, MINUTE, positionOf } from "./tables.ts";

/** Few enough that writes and queries get their turn in between. */
const CHUNK = 250;

/** Deletes some of the calls from before `cutoff`, and returns how many. Run it in a transaction. */
export async function pruneCalls(db: Db, cutoff: number): Promise<number> {
  const old = db.selectFrom("failloud_calls").select(["position", "record"]).where("position", "<", positionOf(cutoff));
  const rows = await old.orderBy("position").limit(CHUNK).execute();
  const last = rows.at(-1)?.position;
  if (!last) return 0;
  const shapes = [...new Set(rows.flatMap((row) => shapesOf(JSON.parse(row.record)).map(({ id }) => id)))];
  while (shapes.length > 0) {
    const some = shapes.splice(0, 4 * CHUNK);
    await db.deleteFrom("failloud_postings").where("shape", "in", some).where("position", "<=", last).execute();
  }
  await db.deleteFrom("failloud_calls").where("position", "<=", last).execute();
  return rows.length;
}

export async function pruneRollups(db: Db, cutoff: number, now: number): Promise<void> {
  await db.deleteFrom("failloud_shapes").where("latest", "<", positionOf(cutoff)).execute();
  await db.deleteFrom("failloud_names").where("latest", "<", cutoff).execute();
  await db.deleteFrom("failloud_tools").where("latest", "<", cutoff).execute();
  const dayAgo = Math.max(cutoff, now - DAY);
  await db.deleteFrom("failloud_results").where("time", "<", dayAgo).execute();
  for (const table of ["failloud_counts", "failloud_tool_counts", "failloud_observed"] as const) {
    for (const width of [MINUTE, HOUR]) {
      // With a row for each name, these minutes are many, and only the last hour's are read.
      const end = width === MINUTE && table !== "failloud_counts" ? dayAgo : cutoff;
      await db
        .deleteFrom(table)
        .where("width", "=", width)
        .where("start", "<=", end - width)
        .execute();
    }
  }
  // A fallback that fired long ago must not come to read "never".
  await db.deleteFrom("failloud_upstreams").where("latest", "<", cutoff).where("event", "!=", "fallback").execute();
  await db
    .deleteFrom("failloud_runs")
    .where("latest", "<", now - DAY)
    .execute();
  await db.deleteFrom("failloud_memories").where("until", "<", now).execute();
}
