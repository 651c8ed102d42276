import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { onTestFinished, vi } from "vitest";
import type { Attempt, CallRecord } from "../../src/core/record.ts";
import type { CallFilter, Ledger, LedgerOptions, StoredCall } from "../../src/ledger/ledger.ts";
import { openLedger } from "../../src/ledger/open.ts";
import { openPostgres } from "../../src/ledger/postgres.ts";
import { openSqlite } from "../../src/ledger/sqlite.ts";
import { ROOT } from "../support/cli.ts";
import { ask, CHAT, CHAT_STREAM } from "../support/traffic.ts";

export const NOON = Date.UTC(2030, 0, 15, 12);

export function attemptOf(fields: Partial<Attempt> = {}): Attempt {
  const usual = { upstream: "http://a", model: "small", isFallback: false, time: NOON, milliseconds: 0, status: 200 };
  return { ...usual, toolCalls: [], findings: [], ...fields };
}

export function callOf(fields: Partial<CallRecord> = {}): CallRecord {
  const usual = { time: NOON, milliseconds: 5, caller: "agent", model: "small", labelled: 0, crashes: [] };
  return { ...usual, id: randomUUID(), outcome: "answered", findings: [], attempts: [attemptOf()], ...fields };
}

/** A ledger that is closed when the test ends. */
export async function ledgerAt(url: string, options?: LedgerOptions) {
  const ledger = await openLedger({ url, ...options });
  onTestFinished(() => ledger.close());
  return ledger;
}

/** The database under a ledger, as it is: nothing is migrated. */
export async function databaseAt(url: string) {
  const database = url.startsWith("postgres:") ? await openPostgres(url) : openSqlite(url);
  onTestFinished(() => database.close());
  return database;
}

export async function store(ledger: Ledger, calls: CallRecord[]) {
  for (const call of calls) ledger.record(call);
  await ledger.flush();
}

export async function allCalls(ledger: Ledger, filter: CallFilter = {}, limit = 200) {
  const calls: StoredCall[] = [];
  let cursor: string | undefined;
  do {
    const page = await ledger.calls(filter, { cursor, limit });
    calls.push(...page.calls);
    cursor = page.next;
  } while (cursor);
  return calls;
}

/** Clients that call until they are stopped or get no reply. Each call names a run of its own, to be found by. */
export function load(gateway: { url: string }, clients = 4) {
  const answered: { run: string }[] = [];
  const failures: string[] = [];
  let isStopped = false;
  const client = async (index: number) => {
    while (!isStopped) {
      const run = randomUUID();
      const response = await ask(gateway, index % 2 ? CHAT_STREAM : CHAT, {}, { "x-failloud-run": run }).catch(String);
      if (typeof response === "string" || response.status !== 200 || response.isDropped) {
        failures.push(typeof response === "string" ? response : response.text);
        return;
      }
      answered.push({ run });
    }
  };
  const done = Promise.all(Array.from({ length: clients }, (_, index) => client(index)));
  return {
    answered,
    failures,
    done,
    async answersMore(count: number) {
      const target = answered.length + count;
      await vi.waitUntil(() => answered.length >= target, 30_000);
    },
    async stop() {
      isStopped = true;
      await done;
    },
  };
}

/** For a script in a process of its own, which would take seconds to compile the source. */
export function importOfOpenLedger(): string {
  const folder = join(ROOT, "dist/chunks");
  const exportsIt = (name: string) => /^export \{.*\bopenLedger\b/m.test(readFileSync(join(folder, name), "utf8"));
  return `import { openLedger } from "${pathToFileURL(join(folder, readdirSync(folder).find(exportsIt)))}";`;
}
