// Measures the gateway beside a parse-only relay, and beside Portkey and LiteLLM when their paths are given.
// Options: --portkey PATH_TO/build/start-server.js, --litellm PATH_TO/bin/litellm, --seconds N, --load NAME,
// and --data DIR for the load of real conversations.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { check, median, rounded } from "../measure.ts";
import { createDriver, type Timings } from "./drive.ts";
import { growing, LOADS, type Load } from "./loads.ts";
import {
  type Endpoint,
  failloud,
  type Launcher,
  litellm,
  parseOnly,
  portkey,
  startRelay,
  startUpstream,
} from "./relays.ts";
import { readConversations, replay } from "./replay.ts";

const CONNECTIONS = 32;
const WARM_UP_ROUNDS = 4;
const ROUNDS = 3;
/** The most that failloud may cost, as a share of each other relay's CPU. */
const TARGETS: Record<string, Record<string, number>> = {
  small: { "parse-only": 2.5, portkey: 1 / 7, litellm: 1 / 20 },
  agent: { "parse-only": 1.5, portkey: 1 / 4, litellm: 1 / 15 },
  stream: { "parse-only": 1.3, portkey: 1 / 1.5, litellm: 1 / 8 },
};

const { values: flags } = parseArgs({
  options: {
    portkey: { type: "string" },
    litellm: { type: "string" },
    data: { type: "string" },
    seconds: { type: "string", default: "3" },
    load: { type: "string", multiple: true },
  },
});
const seconds = Number(flags.seconds);
const launchers: Record<string, Launcher> = {
  failloud,
  "parse-only": parseOnly,
  ...(flags.portkey && { portkey: portkey(flags.portkey) }),
  ...(flags.litellm && { litellm: litellm(flags.litellm) }),
};

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** With one connection, so that no request waits for another. */
async function firstByteMs(endpoint: Endpoint, load: Load): Promise<number> {
  const driver = createDriver(endpoint, load, 1);
  const { firstBytes } = await driver.run(seconds);
  await driver.close();
  return median(firstBytes);
}

/** The relays take turns, so that a machine whose speed drifts treats them alike. */
async function compare(load: Load, among = launchers): Promise<Record<string, Record<string, number>>> {
  const upstream = await startUpstream(5, flags.data);
  const entries = await Promise.all(
    Object.entries(among).map(async ([name, launcher]) => {
      const relay = await startRelay(launcher, upstream.url);
      return { name, relay, driver: createDriver(relay, load, CONNECTIONS), cpu: 0, runs: [] as Timings[] };
    }),
  );
  // In turns too. Left idle while all the others warm up, the first would go cold again: V8 drops its compiled code.
  for (let round = 0; round < WARM_UP_ROUNDS; round++) {
    for (const { driver } of entries) await driver.run(seconds);
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const entry of entries) {
      const before = entry.relay.cpuMs();
      entry.runs.push(await entry.driver.run(seconds));
      // The ledger writes a moment later.
      await sleep(300);
      entry.cpu += entry.relay.cpuMs() - before;
    }
  }
  const direct = await firstByteMs(upstream, load);
  const table: Record<string, Record<string, number>> = {};
  for (const { name, relay, driver, cpu, runs } of entries) {
    const requests = sum(runs.map(({ firstBytes }) => firstBytes.length));
    table[name] = {
      KB: rounded(sum(runs.map(({ bytesSent }) => bytesSent)) / requests / 1000),
      cpuMs: rounded(cpu / requests),
      perSecond: rounded(requests / sum(runs.map((run) => run.seconds))),
      addedMs: rounded((await firstByteMs(relay, load)) - direct),
      peakMB: rounded(relay.peakMegabytes()),
    };
    await driver.close();
    await relay.stop();
  }
  upstream.stop();
  console.table(table);
  return table;
}

async function openStreams(count: number): Promise<void> {
  const upstream = await startUpstream(100);
  const relay = await startRelay(failloud, upstream.url);
  const driver = createDriver(relay, LOADS.stream, count);
  await driver.run(0);
  check(`MB with ${count} open streams`, relay.peakMegabytes(), 300);
  await Promise.all([driver.close(), relay.stop()]);
  upstream.stop();
}

const isWanted = (name: string): boolean => flags.load?.includes(name) ?? true;
const real = flags.data ? { real: replay(await readConversations(flags.data)) } : undefined;
let usual: Record<string, number> | undefined;
for (const [name, load] of Object.entries({ ...real, ...LOADS }).filter(([name]) => isWanted(name))) {
  console.log(`\n${name}`);
  const table = await compare(load);
  const { cpuMs = Number.NaN, addedMs = Number.NaN } = table.failloud ?? {};
  if (name === "agent") usual = table.failloud;
  for (const [other, most] of Object.entries(TARGETS[name] ?? {})) {
    const theirs = table[other]?.cpuMs;
    if (theirs === undefined) console.log(`not measured against ${other}: pass --${other} PATH`);
    else check(`CPU against ${other}`, cpuMs / theirs, most);
  }
  if (name === "stream") check("ms added to the first token", addedMs, 2);
}
if (isWanted("tenfold") && usual) {
  for (const [name, load] of Object.entries({ turns: growing(550), results: growing(55, 32_000) })) {
    console.log(`\nagent, with ten times the ${name}`);
    const table = await compare(load, { failloud, "parse-only": parseOnly });
    for (const cost of ["cpuMs", "peakMB"]) {
      check(`${cost} against the usual size`, Number(table.failloud?.[cost]) / Number(usual[cost]), 10);
    }
  }
}
if (isWanted("open")) await openStreams(1000);
