import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { seededRandom } from "../../test/support/seeded.ts";
import { failloud, type Launcher, type Relay, startRelay } from "../gateway/relays.ts";
import { type Call, newCall, WORKING, weighted } from "./calls.ts";
import { Client } from "./client.ts";
import { newCoverUp } from "./cover-ups.ts";
import type { Ending } from "./endings.ts";
import { startUpstream } from "./upstream.ts";
import { MANNERS, type Manner, visit } from "./visit.ts";

export interface SoakOptions {
  requests: number;
  seed: string;
  /** No request is begun after this. */
  seconds: number;
  /** How long a client waits for a byte before it takes the relay for hung. */
  patienceSeconds: number;
  /** Loads `sabotage.js` into the relay. */
  isFaulty?: boolean;
}

export interface Sample {
  megabytes: number;
  sockets: number;
}

export interface Soaked {
  requests: number;
  seconds: number;
  /** With the first call that ended so. */
  endings: Map<Ending, { count: number; example: string }>;
  /** At even steps through the requests. */
  samples: Sample[];
  ledger: { calls: number; tokens: number };
}

export const CLIENTS = 64;
export const PIPELINED = 4;
const COVER_UP_SHARE = 0.1;
const SAMPLES = 200;
const TIMEOUTS = { silence: 1, deadline: 2 };

export async function soak(options: SoakOptions): Promise<Soaked> {
  const folder = mkdtempSync(join(tmpdir(), "failloud-soak-"));
  const open = new Map<string, Call>();
  const endings: Soaked["endings"] = new Map();
  const note = (ending: Ending, { token, path, primary, fallback }: Call, manner = ""): void => {
    const { count = 0, example = [token, path, primary, fallback, manner].join(", ") } = endings.get(ending) ?? {};
    endings.set(ending, { count: count + 1, example });
  };
  // When the working upstream runs out of time, its client may hear only of the other's failure. The ledger knows.
  const doubtful: [Call, string][] = [];
  const sort = (ending: Ending, call: Call, manner: string): void => {
    if (ending === "needless error") doubtful.push([call, manner]);
    else note(ending, call, manner);
  };
  const onAltered = (call: Call): void => note("altered request", call);
  const primary = await startUpstream("primary", open, onAltered);
  const fallback = await startUpstream("fallback", open, onAltered);
  const ledger = join(folder, "ledger.db");
  try {
    const relay = await startRelay(launcher(fallback.url, ledger, options), primary.url);
    const driven = await drive(relay, open, sort, options).finally(relay.stop);
    const { late, ...counts } = readLedger(ledger);
    for (const [call, manner] of doubtful) {
      const isLate = late[call.primary in WORKING ? "primary" : "fallback"].has(call.token);
      note(isLate ? "working upstream timed out" : "needless error", call, manner);
    }
    return { ...driven, endings, ledger: counts };
  } finally {
    primary.stop();
    fallback.stop();
    rmSync(folder, { recursive: true });
  }
}

function launcher(fallback: string, ledger: string, { isFaulty }: SoakOptions): Launcher {
  return (upstream, port, folder) => {
    const config = { fallbacks: [fallback], ledger, timeouts: TIMEOUTS };
    writeFileSync(join(folder, "failloud.yaml"), JSON.stringify(config));
    const env = { NODE_OPTIONS: `--import=${new URL("sabotage.js", import.meta.url)}` };
    return { ...failloud(upstream, port, folder), ...(isFaulty && { env }) };
  };
}

async function drive(
  relay: Relay,
  open: Map<string, Call>,
  note: (ending: Ending, call: Call, manner: string) => void,
  options: SoakOptions,
): Promise<Pick<Soaked, "requests" | "seconds" | "samples">> {
  const random = seededRandom(options.seed);
  const port = Number(new URL(relay.url).port);
  const started = performance.now();
  const elapsed = (): number => (performance.now() - started) / 1000;
  const samples: Sample[] = [];
  let requests = 0;

  async function work(): Promise<void> {
    let client: Client | undefined;
    async function send(manner: Manner, calls: Call[]): Promise<Ending[]> {
      for (const call of calls) open.set(call.token, call);
      if (!client?.socket.writable) client = new Client(port, options.patienceSeconds * 1000);
      const endings = await visit(client, manner, calls, 1 + Math.floor(random() * 10));
      for (const [index, call] of calls.entries()) {
        note(endings[index] ?? "no answer", call, manner);
        open.delete(call.token);
      }
      return endings;
    }

    while (requests < options.requests && elapsed() < options.seconds) {
      if (requests >= (samples.length * options.requests) / SAMPLES) samples.push(relay.usage());
      if (random() < COVER_UP_SHARE) {
        for (const call of newCoverUp(() => requests++, random)) {
          if (!(await send("plain", [call])).includes("intact reply")) break;
        }
        continue;
      }
      const manner = weighted(MANNERS, random);
      const count = manner.startsWith("pipelines") ? PIPELINED : 1;
      // Pipelined calls are small, so that the relay has read them all before it can drop the connection.
      const calls = Array.from({ length: count }, () => newCall(requests++, random, count === 1));
      await send(manner, calls);
    }
    client?.socket.destroy();
  }
  await Promise.all(Array.from({ length: CLIENTS }, work));
  const seconds = elapsed();
  // The relay takes connections in order, so after this it has read those that were left at once.
  await fetch(`${relay.url}/healthz`);
  await sleep(100);
  return { requests, seconds, samples };
}

/** `late` has, for each upstream, the tokens of the calls in which it was silent too long, or the deadline passed. */
function readLedger(file: string): Soaked["ledger"] & { late: Record<"primary" | "fallback", Set<unknown>> } {
  const database = new Database(file);
  const query = "select count(*) as calls, count(distinct record ->> 'run') as tokens from failloud_calls";
  const { calls, tokens } = database.prepare(query).get() as Soaked["ledger"];
  const lateAt = (isFallback: 0 | 1): Set<unknown> => {
    const timedOut = `select record ->> 'run' from failloud_calls, json_each(record, '$.attempts') as attempt
      where attempt.value ->> 'isFallback' = ${isFallback} and attempt.value ->> 'transportError' like 'it sent nothing%'
        or record ->> 'milliseconds' >= ${TIMEOUTS.deadline * 1000}`;
    return new Set(database.prepare(timedOut).raw().all().flat());
  };
  const late = { primary: lateAt(0), fallback: lateAt(1) };
  database.close();
  return { calls, tokens, late };
}
