import { interventionsOf, type ResultRecord } from "../core/index.ts";
import type { Entry } from "./entry.ts";
import type { StoredCall } from "./ledger.ts";
import { type Db, storable, type Tables, toolId } from "./tables.ts";
import { lapseOf, type ToolHistory, withResult } from "./tools.ts";
import { addCounts, chunksOf, once, replace } from "./upsert.ts";

interface Stored {
  entry: Entry;
  call: StoredCall;
}

interface NewResult {
  id: string;
  call: StoredCall;
  result: ResultRecord;
}

/** Adds a batch to what is known of each tool, and returns the results that were new. No other process may do so now. */
export async function writeTools(db: Db, batch: Stored[]): Promise<ResultRecord[]> {
  const inOrder = batch.toSorted((a, b) => a.call.time - b.call.time);
  const fresh = await withoutResent(db, inOrder);

  const histories = new Map<string, ToolHistory>();
  for (const ids of chunksOf([...new Set(fresh.map(({ id }) => id))])) {
    const stored = await db.selectFrom("failloud_tools").select(["id", "history"]).where("id", "in", ids).execute();
    for (const { id, history } of stored) histories.set(id, JSON.parse(history));
  }
  const counts = batch.flatMap(({ call }) => answersOf(call));
  for (const { id, call, result } of fresh) {
    histories.set(id, withResult(histories.get(id), result, call));
    counts.push({ id, event: "results", ...once(call.time) });
    if (result.outcome === "broken") counts.push({ id, event: "broken", ...once(call.time) });
  }
  const latest = new Map(fresh.map((each) => [each.id, each]));
  const rows = [...latest.values()].map(({ id, call, result }) => {
    const history = histories.get(id) ?? { recent: [] };
    const names = { id, tool: storable(result.tool), caller: storable(call.caller) };
    const times = { latest: call.time, since: history.since ?? null, until: lapseOf(history) };
    return { ...names, ...times, history: JSON.stringify(history) };
  });
  await replace(db, "failloud_tools", rows, ["id"]);
  await addCounts(db, "failloud_tool_counts", counts, ["id", "width", "start", "event"]);
  return fresh.map(({ result }) => result);
}

/** A result that was counted is a resend, until a model calls for it anew. */
async function withoutResent(db: Db, batch: Stored[]): Promise<NewResult[]> {
  const rounds = batch.flatMap(({ entry }) => [entry.round, ...entry.identities.map((each) => each?.round)]);
  const counted = new Map<string, Map<string, number>>();
  const keysOf = (round: string): Map<string, number> => {
    const keys = counted.get(round) ?? new Map<string, number>();
    counted.set(round, keys);
    return keys;
  };
  for (const some of chunksOf([...new Set(rounds.filter((round) => round !== undefined))])) {
    const stored = await db.selectFrom("failloud_results").selectAll().where("round", "in", some).execute();
    for (const { round, key, time } of stored) keysOf(round).set(key, time);
  }
  const storedRounds = new Set(counted.keys());

  const fresh: NewResult[] = [];
  const changed = new Set<string>();
  for (const { entry, call } of batch) {
    for (const [index, result] of call.results?.entries() ?? []) {
      const identity = entry.identities[index];
      if (identity && keysOf(identity.round).has(identity.key)) continue;
      fresh.push({ id: toolId(result.tool, call.caller), call, result });
      if (!identity) continue;
      keysOf(identity.round).set(identity.key, call.time);
      changed.add(identity.round);
    }
    const { round = "" } = entry;
    // Another replica may have stored this very reply's results first.
    for (const [key, time] of counted.get(round) ?? []) {
      if (time >= call.time) continue;
      keysOf(round).delete(key);
      changed.add(round);
    }
  }

  for (const some of chunksOf([...changed].filter((round) => storedRounds.has(round))))
    await db.deleteFrom("failloud_results").where("round", "in", some).execute();
  const rows = [...changed].flatMap((round) => [...keysOf(round)].map(([key, time]) => ({ round, key, time })));
  await replace(db, "failloud_results", rows, ["round", "key"]);
  return fresh;
}

/** The answers that were marked or stopped, each against the tool that it covered for. */
function answersOf(call: StoredCall): Tables["failloud_tool_counts"][] {
  return (call.observed ? [] : interventionsOf(call)).flatMap(({ action, tool }) => {
    const event = action === "refused" ? "stopped" : action;
    const counts = tool !== undefined && (event === "marked" || event === "stopped");
    return counts ? { id: toolId(tool, call.caller), event, ...once(call.time) } : [];
  });
}
