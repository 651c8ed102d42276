import { sql } from "kysely";
import type { ResultRecord } from "../core/index.ts";
import { setBack } from "./clock.ts";
import type { Entry } from "./entry.ts";
import type { StoredCall } from "./ledger.ts";
import { countsOf, observedOf, shapesOf, upstreamEventsOf } from "./rollups.ts";
import { type Db, FILTERS, positionOf, type Shape, type Tables } from "./tables.ts";
import { type Trend, withOutcome } from "./trend.ts";
import { addCounts, chunksOf, insert, keepLatest, replace } from "./upsert.ts";
import { writeTools } from "./write-tools.ts";

/**
 * Stores calls with their indexes and rollups, and returns the tool results that were new. Run it in a transaction.
 * Storing a call again changes nothing.
 */
export async function writeEntries(db: Db, entries: Entry[]): Promise<ResultRecord[]> {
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
  await addCounts(db, "failloud_counts", perCall, ["width", "start", "kind", "name"]);
  const observed = [...fresh.values()].flatMap(({ call }) => observedOf(call));
  await addCounts(db, "failloud_observed", observed, ["width", "start", "caller", "rule", "tool", "action"]);

  // What follows is read, changed and written back, so replicas take turns. The format's one row is their lock.
  await sql`update failloud_format set version = version`.execute(db);
  await writeUpstreamTrends(db, events);
  return writeTools(db, [...fresh.values()]);
}

async function writeUpstreamTrends(db: Db, events: Tables["failloud_upstreams"][]): Promise<void> {
  const outcomes = events.filter(({ event }) => event === "answered" || event === "failed");
  const keyOf = ({ upstream, model }: Tables["failloud_upstreams"]): string => `${upstream}\n${model}`;
  const trends = new Map<string, Trend>();
  for (const models of chunksOf([...new Set(outcomes.map(({ model }) => model))])) {
    const stored = db.selectFrom("failloud_upstreams").selectAll().where("event", "=", "trend");
    const upstreams = [...new Set(outcomes.map(({ upstream }) => upstream))];
    for (const row of await stored.where("upstream", "in", upstreams).where("model", "in", models).execute())
      trends.set(keyOf(row), JSON.parse(row.detail));
  }
  const latest = new Map<string, Tables["failloud_upstreams"]>();
  for (const row of outcomes.sort((a, b) => a.latest - b.latest)) {
    const key = keyOf(row);
    trends.set(key, withOutcome(trends.get(key), row.latest, row.event === "failed"));
    latest.set(key, row);
  }
  const rows = [...latest].map(([key, row]) => ({
    ...row,
    event: "trend" as const,
    detail: JSON.stringify(trends.get(key)),
  }));
  await replace(db, "failloud_upstreams", rows, ["upstream", "model", "event"]);
}
