import { type RawBuilder, sql } from "kysely";
import type { ResultRecord } from "../core/index.ts";
import type { Observed, StoredCall, ToolHealth, Tools } from "./ledger.ts";
import { DAY, type Db, HOUR, MINUTE, type Tables } from "./tables.ts";
import { failuresIn, type Trend, withOutcome } from "./trend.ts";

/** What is kept of one tool's results for one caller. */
export type ToolHistory = Trend & Pick<ToolHealth, "lastGood" | "lastBroken" | "lastFailure" | "call">;

/** Long enough for a weekly job, but not for ever: a tool that nobody calls any more could never recover. */
const BROKEN_LASTS_MS = 8 * DAY;
const FLAKY_LASTS_MS = DAY;
const FLAKY_SHARE = 0.2;

export function withResult(
  history: ToolHistory = { recent: [] },
  { outcome, kind }: ResultRecord,
  { id, time }: StoredCall,
): ToolHistory {
  if (outcome === "doubtful") return history;
  const hasLapsed = time - (history.recent.at(-1)?.[0] ?? time) > BROKEN_LASTS_MS;
  const { recent, since } = withOutcome(hasLapsed ? undefined : history, time, outcome === "broken");
  const news = outcome === "broken" ? { lastBroken: time, lastFailure: kind, call: id } : { lastGood: time };
  return { ...history, ...news, recent, since };
}

function stateOf({ recent, since }: Trend): ToolHealth["state"] {
  if (since !== undefined) return "broken";
  if (recent.length === 0) return "unknown";
  return failuresIn(recent) >= FLAKY_SHARE * recent.length ? "flaky" : "working";
}

/** When its trouble is too old to count, or 0 if it has none. */
export function lapseOf(trend: Trend): number {
  const state = stateOf(trend);
  if (state !== "broken" && state !== "flaky") return 0;
  return (trend.recent.at(-1)?.[0] ?? 0) + (state === "broken" ? BROKEN_LASTS_MS : FLAKY_LASTS_MS);
}

/** The one place that says how tools are doing. */
export async function toolsOf(
  db: Db,
  { since, now, limit }: Record<"since" | "now" | "limit", number>,
): Promise<Tools> {
  const isBroken = sql`(since is not null)`;
  // Each tool gets a place before any gets a second, so that one with many callers hides no other.
  const place = sql`row_number() over (partition by tool, ${isBroken} order by since, id)`;
  const [troubled, used] = await Promise.all([
    db
      .selectFrom("failloud_tools")
      .selectAll()
      .select(sql<number>`count(since) over ()`.as("allBroken"))
      .select(sql<number>`count(since) over (partition by tool)`.as("brokenFor"))
      .where("until", ">", now)
      .orderBy(sql`${isBroken} desc, ${place}, since, id`)
      .limit(limit)
      .execute(),
    db
      .selectFrom("failloud_tools")
      .selectAll()
      .where("latest", ">=", since)
      .orderBy("latest", "desc")
      .limit(limit + 1)
      .execute(),
  ]);
  const rows = [...troubled, ...used.filter(({ id }) => !troubled.some((other) => other.id === id))];
  const shown = rows.slice(0, limit);
  const listed = new Map(shown.map((row) => [row.id, healthOf(row, now)]));
  if (listed.size > 0) {
    const counts = db.selectFrom("failloud_tool_counts").select(["id", "event", sql<number>`sum(count)`.as("total")]);
    const inPeriod = counts.where("id", "in", [...listed.keys()]).where(period(since));
    for (const { id, event, total } of await inPeriod.groupBy(["id", "event"]).execute())
      Object.assign(listed.get(id) ?? {}, { [event]: total });
  }
  return { listed: [...listed.values()], broken: troubled[0]?.allBroken ?? 0, hasMore: rows.length > limit };
}

function healthOf(row: Tables["failloud_tools"] & { brokenFor?: number }, now: number): ToolHealth {
  const { recent, since, ...last }: ToolHistory = JSON.parse(row.history);
  const state = row.until > 0 && row.until <= now ? "unknown" : stateOf({ recent, since });
  return {
    tool: row.tool,
    caller: row.caller || undefined,
    state,
    ...(state === "broken" && { since, brokenFor: row.brokenFor }),
    recent: { results: recent.length, broken: failuresIn(recent) },
    ...last,
    results: 0,
    broken: 0,
    marked: 0,
    stopped: 0,
  };
}

export async function observedSince(db: Db, { since, limit }: { since: number; limit: number }): Promise<Observed[]> {
  const key = ["action", "caller", "rule", "tool"] as const;
  const rows = db.selectFrom("failloud_observed").select([...key, sql<number>`sum(count)`.as("calls")]);
  // What would have changed the least is the most common, and must not crowd out the rest.
  const order = sql`action = 'labelled', action = 'marked', calls desc, caller, rule, tool`;
  return rows.where(period(since)).groupBy(key).orderBy(order).limit(limit).execute();
}

function period(since: number): RawBuilder<boolean> {
  const width = since % HOUR === 0 ? HOUR : MINUTE;
  return sql<boolean>`width = ${width} and start >= ${since - (since % width)}`;
}
