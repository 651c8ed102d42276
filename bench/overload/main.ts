// Times one caller's small calls while another sends each heavy load. Options: --load WORDS, to run only some, and
// --cgroup DIR, a control group with a memory limit of 1 GB for the gateway.
import { fork } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { setPriority } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createDriver } from "../gateway/drive.ts";
import { LOADS, MODEL } from "../gateway/loads.ts";
import { failloud, type Launcher, startRelay, startUpstream } from "../gateway/relays.ts";
import { check, machine, median, rounded } from "../measure.ts";
import { HEAVY_LOADS, HEAVY_MODEL } from "./loads.ts";

const MOST_MEGABYTES = 1024;
const MOST_USUAL_CALLS = 50;
/** What Node allows itself in a container of 1 GB. */
const NODE_OPTIONS = "--max-old-space-size=512";

const { values: flags } = parseArgs({ options: { load: { type: "string", default: "" }, cgroup: { type: "string" } } });
const upstream = await startUpstream();

function gatewayFor(heavyModel: string): Launcher {
  return (url, port, folder) => {
    const models = { [MODEL]: [{ url }], [HEAVY_MODEL]: [{ url: heavyModel }] };
    writeFileSync(join(folder, "failloud.yaml"), JSON.stringify({ models, toolsProbe: false }));
    const { command } = failloud(url, port, folder);
    if (!flags.cgroup) return { command, env: { NODE_OPTIONS } };
    return { command: ["sh", "-c", 'echo $$ > "$0/cgroup.procs" && exec "$@"', flags.cgroup, ...command] };
  };
}

async function measure(name: string): Promise<Record<string, string | number>> {
  const caller = fork(new URL("caller.ts", import.meta.url), [name]);
  // It stands for other machines.
  setPriority(Number(caller.pid), 19);
  const [heavyModel] = await once(caller, "message");
  const gateway = await startRelay(gatewayFor(heavyModel), upstream.url);
  const driver = createDriver(gateway, LOADS.small, 1);
  await driver.run(1);
  const usual = median((await driver.run(1)).firstBytes);

  const started = performance.now();
  let statuses: number[] | undefined;
  caller.once("message", (all) => {
    statuses = all as number[];
  });
  caller.send(gateway.url);
  let longest = 0;
  while (!statuses) {
    if (caller.exitCode !== null) throw new Error(`${name}: a call got no status.`);
    longest = Math.max(longest, ...(await driver.run(0.05)).firstBytes);
  }
  const seconds = (performance.now() - started) / 1000;
  const peakMB = gateway.peakMegabytes();
  caller.kill();
  await Promise.all([driver.close(), gateway.stop()]);

  check(`${name}: MB`, peakMB, MOST_MEGABYTES);
  check(`${name}: longest wait, in usual calls`, longest / usual, MOST_USUAL_CALLS);
  const all = statuses;
  const endings = [...new Set(all)]
    .sort()
    .map((status) => `${all.filter((each) => each === status).length} × ${status}`);
  return {
    endings: endings.join(", "),
    seconds: rounded(seconds),
    peakMB: rounded(peakMB),
    usualMs: rounded(usual),
    longestMs: rounded(longest),
  };
}

console.log(machine());
const table: Record<string, unknown> = {};
for (const name of Object.keys(HEAVY_LOADS)) if (name.includes(flags.load)) table[name] = await measure(name);
upstream.stop();
console.table(table);
