// Measures the gateway beside a parse-only relay, and beside Portkey and LiteLLM when their paths are given.
// Options: --data DIR for the real conversations, --portkey PATH_TO/build/start-server.js,
// --litellm PATH_TO/bin/litellm, --rounds N, and --load NAME for real, real-32, stream, growth or open.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { check, machine, median, rounded } from "../measure.ts";
import { createDriver, type Timings } from "./drive.ts";
import { growing, LOADS, type Load } from "./loads.ts";
import { failloud, type Launcher, litellm, parseOnly, portkey, startRelay, startUpstream } from "./relays.ts";
import { readConversations, replay, requestsOf } from "./replay.ts";

const WARM_UP_REQUESTS = 500;

interface Trial {
  connections: number;
  /** A fresh one for each relay. */
  load(): Load;
  /** How long to warm up, and how long to measure. */
  phases: [Until, Until];
  /** The most that failloud may cost, as a share of each other relay's CPU. */
  targets?: Record<string, number>;
}

type Until = { seconds?: number; requests?: number };
type Costs = Record<"KB" | "cpuMs" | "firstByteMs" | "peakMB", number>;

const { values: flags } = parseArgs({
  options: {
    portkey: { type: "string" },
    litellm: { type: "string" },
    data: { type: "string" },
    rounds: { type: "string", default: "3" },
    load: { type: "string", multiple: true },
  },
});
const launchers: Record<string, Launcher> = {
  failloud,
  "parse-only": parseOnly,
  ...(flags.portkey && { portkey: portkey(flags.portkey) }),
  ...(flags.litellm && { litellm: litellm(flags.litellm) }),
};

/** From a fresh start. */
async function costsOf(launcher: Launcher, upstream: string, { connections, load, phases }: Trial): Promise<Costs> {
  const relay = await startRelay(launcher, upstream);
  const driver = createDriver(relay, load(), connections);
  async function run({ seconds = Infinity, requests }: Until): Promise<Timings> {
    const timings = await driver.run(seconds, requests);
    // The ledger writes a moment later.
    await sleep(300);
    return timings;
  }
  await run(phases[0]);
  const before = relay.cpuMs();
  const { bytesSent, firstBytes } = await run(phases[1]);
  const costs = {
    KB: bytesSent / firstBytes.length / 1000,
    cpuMs: (relay.cpuMs() - before) / firstBytes.length,
    firstByteMs: median(firstBytes),
    peakMB: relay.peakMegabytes(),
  };
  await driver.close();
  await relay.stop();
  return costs;
}

/** The relays take turns, so that a machine whose speed drifts treats them alike. Each figure is a median. */
async function compare(name: string, trial: Trial, among = launchers): Promise<Costs | undefined> {
  console.log(`\n${name}`);
  const upstream = await startUpstream(5, flags.data);
  const runs = Object.entries(among).map(([relay, launcher]) => ({ relay, launcher, all: [] as Costs[] }));
  for (let round = 0; round < Number(flags.rounds); round++) {
    for (const { launcher, all } of runs) all.push(await costsOf(launcher, upstream.url, trial));
  }
  upstream.stop();
  const table: Record<string, Costs> = {};
  for (const { relay, all } of runs) {
    const of = (cost: keyof Costs): number => rounded(median(all.map((each) => each[cost])));
    table[relay] = { KB: of("KB"), cpuMs: of("cpuMs"), firstByteMs: of("firstByteMs"), peakMB: of("peakMB") };
  }
  console.table(table);
  for (const [other, most] of Object.entries(trial.targets ?? {})) {
    const theirs = table[other]?.cpuMs;
    if (theirs === undefined) console.log(`not measured against ${other}: pass --${other} PATH`);
    else check(`CPU against ${other}`, Number(table.failloud?.cpuMs) / theirs, most);
  }
  return table.failloud;
}

async function real(connections: number, timesLessThanPortkey: number): Promise<void> {
  if (!flags.data) return console.log("The real conversations are not measured: pass --data DIR");
  const conversations = (await readConversations(flags.data)).map(requestsOf);
  await compare(`real: ${conversations.flat().length} requests, ${connections} at once`, {
    connections,
    load: () => replay(conversations),
    phases: [{ requests: WARM_UP_REQUESTS }, {}],
    targets: { "parse-only": 2, portkey: 1 / timesLessThanPortkey },
  });
}

const timed = (load: Load): Trial => ({
  connections: 32,
  load: () => load,
  phases: [{ seconds: 12 }, { seconds: 6 }],
});

async function growth(): Promise<void> {
  const usual = await compare("generated conversations", timed(growing()), { failloud });
  for (const [name, load] of Object.entries({ turns: growing(550), results: growing(55, 32_000) })) {
    const tenfold = await compare(`the same with ten times the ${name}`, timed(load), { failloud });
    for (const cost of ["cpuMs", "peakMB"] as const) {
      check(`${cost} against the usual size`, Number(tenfold?.[cost]) / Number(usual?.[cost]), 10);
    }
  }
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

const BENCHMARKS: Record<string, () => Promise<unknown>> = {
  real: () => real(1, 1.7),
  "real-32": () => real(32, 3),
  stream: () => compare("stream", { ...timed(LOADS.stream), targets: { "parse-only": 1.4, portkey: 1 / 1.5 } }),
  growth,
  open: () => openStreams(1000),
};

console.log(machine());
for (const [name, run] of Object.entries(BENCHMARKS)) if (flags.load?.includes(name) ?? true) await run();
