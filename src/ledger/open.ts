import { statSync } from "node:fs";
import { within } from "../core/abort.ts";
import { messageOf, UsageError } from "../core/errors.ts";
import { connector, DEFAULT_URL, openDatabase } from "./connect.ts";
import { entryOf } from "./entry.ts";
import { findCall, findCalls } from "./find-calls.ts";
import type { Ledger, LedgerOptions } from "./ledger.ts";
import { checkFormat } from "./migrations.ts";
import { filterValues, overTime, upstreamActivity } from "./overview.ts";
import { pruneCalls, pruneRollups } from "./prune.ts";
import { sharedThrough } from "./shared.ts";
import { stateStore } from "./state.ts";
import { DAY, type Db } from "./tables.ts";
import { trafficOf } from "./traffic.ts";
import { isPostgres } from "./url.ts";
import { writeEntries } from "./write.ts";
import { WriteQueue } from "./write-queue.ts";

const RETENTION_DAYS = 30;
const OPEN_MS = 5000;
const CHECK_MS = 2000;

/** Throws a `UsageError` for a wrong URL, a missing driver or a newer format. A database that is down is tried again. */
export async function openLedger(options: LedgerOptions = {}): Promise<Ledger> {
  const { url = DEFAULT_URL, bodies = false, retentionDays = RETENTION_DAYS } = options;
  const postgresUrl = isPostgres(url) ? url : undefined;
  const database = await openDatabase(url);
  const { db, location } = database;
  let error: string | undefined = "It has not answered yet.";
  let replaced: number | undefined;
  let isClosing = false;

  const connect = connector(database, () => {
    replaced = Date.now();
  });

  /** A newer replica may migrate the database while this one runs. */
  async function change<T>(work: (db: Db) => Promise<T>): Promise<T> {
    await connect();
    return database.transaction("shared", (db) => checkFormat(db, location).then(() => work(db)));
  }

  async function watched(work: Promise<unknown>): Promise<void> {
    try {
      await work;
      error = undefined;
    } catch (failure) {
      error = messageOf(failure);
      throw failure;
    }
  }

  const check = (): Promise<void> => watched(connect().then((db) => checkFormat(db, location)));
  await within(OPEN_MS, check()).catch(async (failure: unknown) => {
    if (!(failure instanceof UsageError)) return;
    await database.close();
    throw failure;
  });

  const queue = new WriteQueue((entries) => watched(change((db) => writeEntries(db, entries))));
  // Without traffic nothing else would notice that the database has gone, or come back.
  const checks = setTimeout(async () => {
    if (queue.length === 0) await check().catch(() => {});
    if (!isClosing) checks.refresh();
  }, CHECK_MS).unref();

  return {
    location,
    bodies,
    postgresUrl,
    shared: postgresUrl ? sharedThrough(connect) : undefined,
    state: stateStore(connect),
    record(record) {
      try {
        queue.add(entryOf(record, bodies, options.secrets));
      } catch {
        queue.lost++;
      }
    },
    health: () => ({ reachable: error === undefined, error, queued: queue.length, lost: queue.lost, replaced }),
    flush: () => queue.flush(),
    calls: async (filter, page) => findCalls(await connect(), filter, page),
    call: async (id) => findCall(await connect(), id),
    overTime: async (range) => overTime(await connect(), range),
    upstreams: async () => upstreamActivity(await connect()),
    filterValues: async () => filterValues(await connect()),
    traffic: async (filter) => trafficOf(await connect(), filter),
    async prune(now = Date.now()) {
      const cutoff = Math.max(0, Math.floor(now - retentionDays * DAY));
      let total = 0;
      while (!isClosing) {
        const count = await change((db) => pruneCalls(db, cutoff));
        total += count;
        if (count > 0) continue;
        await pruneRollups(db, cutoff, now);
        break;
      }
      return total;
    },
    async close() {
      isClosing = true;
      clearTimeout(checks);
      await queue.close();
      await database.close();
    },
  };
}

/** Asks a ledger that exists, and gives `undefined` where there is none. It creates and migrates nothing. */
export async function readLedger<T>(
  { url = DEFAULT_URL }: LedgerOptions,
  ask: (ledger: Pick<Ledger, "location" | "traffic">) => Promise<T>,
): Promise<T | undefined> {
  if (!isPostgres(url) && !statSync(url, { throwIfNoEntry: false })) return undefined;
  const { db, location, hasTable, close } = await openDatabase(url);
  try {
    if (!(await hasTable(db, "failloud_format"))) return undefined;
    await checkFormat(db, location);
    return await ask({ location, traffic: (filter) => trafficOf(db, filter) });
  } finally {
    await close();
  }
}
