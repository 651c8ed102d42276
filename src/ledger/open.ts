import { statSync } from "node:fs";
import { messageOf, repeat, UsageError, within } from "../core/index.ts";
import { connectionTo, openDatabase } from "./connect.ts";
import { type Entry, entryOf } from "./entry.ts";
import { findCall, findCalls } from "./find-calls.ts";
import type { Ledger, LedgerOptions } from "./ledger.ts";
import { checkFormat } from "./migrations.ts";
import { filterValues, overTime, upstreamActivity } from "./overview.ts";
import { pruneCalls, pruneRollups } from "./prune.ts";
import { noteRetention, retentionOf } from "./retention.ts";
import { sharedThrough } from "./shared.ts";
import { LOCK_WAIT_MS } from "./sqlite.ts";
import { stateStore } from "./state.ts";
import { DAY } from "./tables.ts";
import { observedSince, toolsOf } from "./tools.ts";
import { trafficOf } from "./traffic.ts";
import { isPostgres, resolveLedgerUrl } from "./url.ts";
import { writeEntries } from "./write.ts";
import { createWriteQueue } from "./write-queue.ts";

const OPEN_MS = 5000;
const CHECK_MS = 2000;

/** Throws a `UsageError` for a wrong URL, a missing driver or a newer format. A database that is down is tried again. */
export async function openLedger(options: LedgerOptions = {}): Promise<Ledger> {
  const { bodies = false } = options;
  const url = resolveLedgerUrl(options.url);
  const postgresUrl = isPostgres(url) ? url : undefined;
  const database = await openDatabase(url);
  const { db, location } = database;
  let error: string | undefined = "It has not answered yet.";
  let replaced: number | undefined;
  let isClosing = false;

  const connection = connectionTo(database, () => {
    replaced = Date.now();
  });
  const { connect, read, write } = connection;

  async function trackHealth(work: Promise<unknown>): Promise<void> {
    try {
      await work;
      error = undefined;
    } catch (failure) {
      error = messageOf(failure);
      throw failure;
    }
  }

  const check = (): Promise<void> => trackHealth(read(async () => {}));
  const isNoting = options.command === "serve" || options.retentionDays !== undefined;
  const note = async (): Promise<unknown> => isNoting && write((db) => noteRetention(db, options));
  await within(OPEN_MS, check().then(note)).catch(async (failure: unknown) => {
    if (!(failure instanceof UsageError)) return;
    await database.close();
    throw failure;
  });

  async function store(entries: Entry[]): Promise<void> {
    for (const result of await write((db) => writeEntries(db, entries))) options.onResult?.(result);
  }
  const queue = createWriteQueue((entries) => trackHealth(store(entries)), postgresUrl ? undefined : LOCK_WAIT_MS);
  // Without traffic nothing else would notice that the database has gone, or come back.
  const stopChecks = repeat(CHECK_MS, async () => queue.length === 0 && check().catch(() => {}));

  return {
    location,
    bodies,
    postgresUrl,
    // A file has one gateway, which counts a run's calls itself and so need not wait for it.
    shared: { ...sharedThrough(connect), ...(!postgresUrl && { countCall: async () => undefined }) },
    state: stateStore(connection),
    record(record) {
      try {
        queue.add(entryOf(record, bodies, options.secrets));
      } catch {
        queue.lost++;
      }
    },
    health: () => ({ reachable: error === undefined, error, queued: queue.length, lost: queue.lost, replaced }),
    flush: () => queue.flush(),
    calls: (filter, page) => read((db) => findCalls(db, filter, page)),
    call: (id) => read((db) => findCall(db, id)),
    overTime: (range) => read((db) => overTime(db, range)),
    tools: (query) => read((db) => toolsOf(db, query)),
    observed: (query) => read((db) => observedSince(db, query)),
    upstreams: () => read(upstreamActivity),
    filterValues: () => read(filterValues),
    traffic: (filter) => read((db) => trafficOf(db, filter)),
    async prune(now = Date.now()) {
      // Again, since the database may have been down or replaced.
      await note();
      const retentionDays = await read((db) => retentionOf(db, options));
      const cutoff = Math.max(0, Math.floor(now - retentionDays * DAY));
      let total = 0;
      while (!isClosing) {
        const count = await write((db) => pruneCalls(db, cutoff));
        total += count;
        if (count > 0) continue;
        await pruneRollups(db, cutoff, now);
        break;
      }
      return total;
    },
    async close() {
      isClosing = true;
      void stopChecks();
      await queue.close();
      await database.close();
    },
  };
}

/** Asks a ledger that exists, and gives `undefined` where there is none. It creates and migrates nothing. */
export async function readLedger<T>(
  options: LedgerOptions,
  ask: (ledger: Pick<Ledger, "location" | "traffic">) => Promise<T>,
): Promise<T | undefined> {
  const url = resolveLedgerUrl(options.url);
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
