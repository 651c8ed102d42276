// Fills a ledger, times each dashboard query, and relays traffic meanwhile.
// Options: --calls N, --postgres, and --copies N, which fills faster by storing one call in N and copying it in SQL.
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { sql } from "kysely";
import { createPolicy } from "../src/guard/policy.ts";
import { DEFAULT_SETTINGS } from "../src/guard/settings.ts";
import { startScriptedModel } from "../src/harness/scripted-model.ts";
import { createSender } from "../src/http/client.ts";
import { startGateway } from "../src/http/server.ts";
import type { CallFilter } from "../src/ledger/ledger.ts";
import { openLedger } from "../src/ledger/open.ts";
import { openPostgres } from "../src/ledger/postgres.ts";
import { openSqlite } from "../src/ledger/sqlite.ts";
import { DAY, type Db, FILTERS, HOUR, MINUTE, positionOf } from "../src/ledger/tables.ts";
import { startPostgres } from "../test/support/postgres.ts";
import { madeUpCall } from "./ledger-calls.ts";
import { check, machine, rounded, timed } from "./measure.ts";

const TARGET_MS = 300;
const RELAY_MS = 5000;
const { values: flags } = parseArgs({
  options: {
    calls: { type: "string", default: "1000000" },
    copies: { type: "string", default: "1" },
    postgres: { type: "boolean" },
  },
});
const total = Number(flags.calls);
const copies = Number(flags.copies);
const now = Date.now();
const start = now - 30 * DAY;
const folder = mkdtempSync(join(tmpdir(), "failloud-bench-"));
const cluster = flags.postgres ? await startPostgres() : undefined;
const url = (await cluster?.database()) ?? join(folder, "ledger.db");
const ledger = await openLedger({ url });

async function fill(): Promise<void> {
  for (let index = 0; index < total / copies; index++) {
    ledger.record(madeUpCall(index, start + Math.floor((index / total) * copies * 30 * DAY)));
    if (index % 5000 === 4999) await ledger.flush();
  }
  await ledger.flush();
  const { db, close } = cluster ? await openPostgres(url) : openSqlite(url);
  if (copies > 1) await multiply(db);
  const shapes = await db.selectFrom("failloud_shapes").select(db.fn.countAll().as("count")).executeTakeFirst();
  const calls = await db.selectFrom("failloud_calls").select(db.fn.countAll().as("count")).executeTakeFirst();
  await close();
  console.log(`${calls?.count} calls, in ${shapes?.count} combinations of filter values.`);
  const stored = (await ledger.overTime({ since: 0, bucketMs: DAY })).reduce((sum, { calls }) => sum + calls, 0);
  if (stored !== total) throw new Error(`Only ${stored} calls were stored: ${JSON.stringify(ledger.health())}`);
}

async function multiply(db: Db): Promise<void> {
  const suffixes = Array.from({ length: copies - 1 }, (_, index) => `-${index}`).sort();
  for (const suffix of suffixes) {
    await sql`insert into failloud_calls select id || ${suffix}, position || ${suffix}, record, exchange
      from failloud_calls where id not like '%-%'`.execute(db);
    await sql`insert into failloud_postings select shape, position || ${suffix}
      from failloud_postings where position not like '%-%-%'`.execute(db);
  }
  await sql`update failloud_shapes set latest = latest || ${suffixes.at(-1)}`.execute(db);
  for (const table of ["failloud_counts", "failloud_tool_counts", "failloud_observed"])
    await sql`update ${sql.table(table)} set count = count * ${copies}`.execute(db);
}

/** Every subset of the filters, with common values, rare ones, and common ones that never meet. */
function filters(): CallFilter[] {
  const common = { rule: "tool-failure", tool: "tool-0", caller: "caller-0", model: "model-0", outcome: "answered" };
  const rare = { rule: "runaway-loop", tool: "tool-rare", caller: "caller-rare", model: "model-rare" };
  const sets = [
    common,
    { ...rare, outcome: "cancelled" },
    { ...common, model: "model-1" },
    { ...common, caller: "caller-499", tool: "tool-39", outcome: "fell-back" },
    ...Object.entries({ ...rare, outcome: "failed" }).map(([name, value]) => ({ ...common, [name]: value })),
  ];
  const subsets = sets.flatMap((values) =>
    Array.from({ length: 2 ** FILTERS.length }, (_, bits) =>
      JSON.stringify(Object.fromEntries(FILTERS.filter((_, n) => (bits >> n) & 1).map((name) => [name, values[name]]))),
    ),
  );
  return [...new Set(subsets)].map((json) => JSON.parse(json));
}

const pages = (cursor?: string): (() => Promise<unknown>)[] =>
  filters().map((filter) => () => ledger.calls(filter, { cursor }));
const firstId = madeUpCall(0, start).id;
const hour = now - (now % HOUR);
const PERIODS = [now - HOUR, hour - DAY, hour - 7 * DAY];
const QUERIES: Record<string, (() => Promise<unknown>)[]> = {
  "first page": pages(),
  "a page 15 days back": pages(positionOf(now - 15 * DAY)),
  "a page near the end": pages(positionOf(start + HOUR)),
  "one call": [() => ledger.call(firstId), () => ledger.call("absent")],
  "over time": [
    () => ledger.overTime({ since: now - HOUR, bucketMs: MINUTE }),
    () => ledger.overTime({ since: now - DAY, bucketMs: 15 * MINUTE }),
    () => ledger.overTime({ since: now - 7 * DAY, bucketMs: HOUR }),
    () => ledger.overTime({ since: start, bucketMs: DAY }),
  ],
  "a period's page": filters().map((filter) => () => ledger.calls(filter, { since: now - HOUR })),
  tools: PERIODS.map((since) => () => ledger.tools({ since, now, limit: 100 })),
  "tools for the alerts": [() => ledger.tools({ since: hour - 23 * HOUR, now, limit: 1000 })],
  "what enforce would have done": PERIODS.map((since) => () => ledger.observed({ since, limit: 101 })),
  upstreams: [ledger.upstreams],
  "filter values": [ledger.filterValues],
};

function spread(times: number[]): { count: number; median: number; p99: number; worst: number } {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share: number): number => Number((sorted[Math.ceil(share * sorted.length) - 1] ?? 0).toFixed(1));
  return { count: times.length, median: at(0.5), p99: at(0.99), worst: at(1) };
}

/** The gateway shares its thread with the ledger, as it does in `serve`. */
async function relayTimes(): Promise<Record<string, ReturnType<typeof spread>>> {
  const model = await startScriptedModel(() => "Mild.");
  const sender = createSender();
  const handle = createPolicy(DEFAULT_SETTINGS, { send: sender.send, record: ledger.record });
  const gateway = await startGateway((incoming, outgoing) => handle(incoming, outgoing, { url: new URL(model.url) }));
  const body = JSON.stringify({ model: "small", messages: [{ role: "user", content: "How is the weather?" }] });
  async function relay(): Promise<void> {
    const response = await fetch(`${gateway.url}/v1/chat/completions`, { method: "POST", body });
    if (!(await response.text()).includes("Mild.")) throw new Error(`The gateway answered ${response.status}.`);
  }
  async function during(work?: () => Promise<unknown>): Promise<ReturnType<typeof spread>> {
    const times: number[] = [];
    const end = performance.now() + RELAY_MS;
    const repeat = async (step?: () => Promise<unknown>): Promise<void> => {
      while (step && performance.now() < end) await step();
    };
    await Promise.all([repeat(work), repeat(async () => times.push((await timed(relay)).wall))]);
    return spread(times);
  }
  const all = Object.values(QUERIES).flat();
  let turn = 0;
  let hours = 0;
  await during();
  const times = {
    alone: await during(),
    "during queries": await during(async () => all[(turn++ * 7) % all.length]?.()),
    "during pruning": await during(() => ledger.prune(now + ++hours * HOUR)),
  };
  await Promise.all([gateway.close(), sender.close(), model.close()]);
  return times;
}

try {
  const seconds = (await timed(fill)).wall / 1000;
  const size = cluster ? "" : `, ${Math.round(statSync(url).size / total)} bytes a call`;
  console.log(`Filled in ${Math.round(seconds)} seconds${size}.`);
  const results: Record<string, ReturnType<typeof spread> & { "most CPU"?: number }> = {};
  for (const [name, queries] of Object.entries(QUERIES)) {
    const times: Awaited<ReturnType<typeof timed>>[] = [];
    for (const query of queries) times.push(await timed(query));
    // PostgreSQL works in other processes, whose CPU time is not counted.
    const cpu = !cluster && { "most CPU": rounded(Math.max(...times.map(({ cpu }) => cpu))) };
    results[name] = { ...spread(times.map(({ wall }) => wall)), ...cpu };
  }
  console.log(`Milliseconds for each query, run once on ${machine()}:`);
  console.table(results);
  console.log("Milliseconds for a relayed call:");
  const relayed = await relayTimes();
  console.table(relayed);
  const ratio = (relayed["during queries"]?.p99 ?? 0) / (relayed.alone?.p99 ?? 0);
  console.log(`Queries make the p99 of relayed calls ${ratio.toFixed(2)} times as long.`);
  const worst = Math.max(...Object.values(results).map((result) => result.worst));
  check("ms for the slowest query", worst, TARGET_MS);
} finally {
  await ledger.close();
  await cluster?.remove();
  rmSync(folder, { recursive: true });
}
