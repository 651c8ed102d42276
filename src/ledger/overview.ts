import { sql } from "kysely";
import type { CallOutcome } from "../core/index.ts";
import type { Bucket, CallFilter, UpstreamActivity } from "./ledger.ts";
import { type Db, FILTERS, HOUR, MINUTE } from "./tables.ts";
import { failuresIn, type Trend } from "./trend.ts";

const MAX_NAMES = 200;
const MAX_UPSTREAM_EVENTS = 5000;

const FIELD_OF_EVENT = {
  answered: "lastAnswered",
  "tool-call": "lastToolCall",
  failed: "lastFailed",
  "tools-dropped": "lastToolsDropped",
  fallback: "lastFallback",
} as const;

export async function overTime(db: Db, { since, bucketMs }: { since: number; bucketMs: number }): Promise<Bucket[]> {
  const size = Math.max(1, Math.ceil(bucketMs / MINUTE)) * MINUTE;
  const rows = await db
    .selectFrom("failloud_counts")
    .select([sql<number>`start - start % ${sql.lit(size)}`.as("bucket"), "kind", "name"])
    .select(sql<number>`sum(count)`.as("total"))
    .where("width", "=", size % HOUR === 0 ? HOUR : MINUTE)
    .where("start", ">=", Math.floor(since / size) * size)
    .groupBy(["bucket", "kind", "name"])
    .orderBy("bucket")
    .orderBy("kind")
    .orderBy("name")
    .execute();

  const buckets = new Map<number, Bucket>();
  for (const { bucket: start, kind, name, total } of rows) {
    const bucket = buckets.get(start) ?? { start, calls: 0, outcomes: {}, flagged: 0, withErrors: 0, findings: [] };
    buckets.set(start, bucket);
    if (kind === "outcome") {
      bucket.calls += total;
      bucket.outcomes[name as CallOutcome] = total;
    } else if (kind === "flagged") {
      bucket.flagged += total;
      if (name === "error") bucket.withErrors = total;
    } else {
      bucket.findings.push({ rule: name, severity: kind, count: total });
    }
  }
  return [...buckets.values()];
}

export async function upstreamActivity(db: Db): Promise<UpstreamActivity[]> {
  const events = db.selectFrom("failloud_upstreams").selectAll().orderBy("latest", "desc").limit(MAX_UPSTREAM_EVENTS);
  const activities = new Map<string, UpstreamActivity>();
  for (const { upstream, model, event, latest, detail } of await events.execute()) {
    const key = `${upstream}\n${model}`;
    const activity = activities.get(key) ?? { upstream, model };
    activities.set(key, activity);
    if (event === "trend") activity.recent = recentOf(JSON.parse(detail));
    else activity[FIELD_OF_EVENT[event]] = latest;
    if (event === "failed") activity.lastFailure = detail;
  }
  return [...activities.values()];
}

function recentOf({ recent, since }: Trend): UpstreamActivity["recent"] {
  return { failed: failuresIn(recent) / recent.length, isBroken: since !== undefined };
}

export async function filterValues(db: Db): Promise<Record<keyof CallFilter, string[]>> {
  const values: Record<keyof CallFilter, string[]> = { rule: [], tool: [], caller: [], model: [], outcome: [] };
  for (const filter of FILTERS) {
    const names = db.selectFrom("failloud_names").select("name").where("filter", "=", filter);
    const rows = await names.orderBy("latest", "desc").limit(MAX_NAMES).execute();
    values[filter] = rows.map((row) => row.name).sort();
  }
  return values;
}
