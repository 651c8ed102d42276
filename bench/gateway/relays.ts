import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { isListening } from "../../src/harness/service.ts";
import { freePort } from "../../test/support/free-port.ts";
import { MODEL } from "./loads.ts";

export interface Endpoint {
  url: string;
  headers?: Record<string, string>;
}

export interface Relay extends Endpoint {
  /** Of the whole process, with its threads, since it started. */
  cpuMs(): number;
  peakMegabytes(): number;
  /** What is resident and open now. */
  usage(): { megabytes: number; sockets: number };
  stop(): Promise<void>;
}

interface Launch {
  command: string[];
  env?: Record<string, string>;
  headers?: Record<string, string>;
}

export type Launcher = (upstream: string, port: string, folder: string) => Launch;

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const MS_PER_TICK = 10;
const STOP_MS = 40_000;

const children: ChildProcess[] = [];
process.on("exit", () => {
  for (const child of children) child.kill();
});

export const failloud: Launcher = (upstream, port) => ({
  command: [
    process.execPath,
    ...(process.env.BENCH_NODE_FLAGS?.split(" ") ?? []),
    here("../../dist/cli/main.js"),
    "serve",
    "--upstream",
    upstream,
    "--port",
    port,
  ],
});

export const parseOnly: Launcher = (upstream, port) => ({
  command: [process.execPath, here("parse-only.js"), upstream, port],
});

/** Portkey has no option for its address, so one is put into its call to `listen`. */
export function portkey(startScript: string): Launcher {
  const toLoopback = `import { Server } from "node:net"; const { listen } = Server.prototype;
    Server.prototype.listen = function (port, ...rest) { return listen.call(this, port, "127.0.0.1", rest.at(-1)); };`;
  const preload = `--import=data:text/javascript,${encodeURIComponent(toLoopback)}`;
  return (upstream, port) => ({
    command: [process.execPath, preload, startScript, `--port=${port}`, "--headless"],
    headers: { "x-portkey-provider": "openai", "x-portkey-custom-host": `${upstream}/v1` },
  });
}

export function litellm(program: string): Launcher {
  return (upstream, port, folder) => {
    const model = { model: `openai/${MODEL}`, api_base: `${upstream}/v1`, api_key: "none" };
    const key = `sk-${randomBytes(32).toString("hex")}`;
    const config = join(folder, "litellm.yaml");
    writeFileSync(config, JSON.stringify({ model_list: [{ model_name: MODEL, litellm_params: model }] }));
    return {
      command: [program, "--config", config, "--host", "127.0.0.1", "--port", port, "--telemetry", "False"],
      env: { LITELLM_LOCAL_MODEL_COST_MAP: "True", LITELLM_MASTER_KEY: key },
      headers: { authorization: `Bearer ${key}` },
    };
  };
}

export async function startRelay(launcher: Launcher, upstream: string): Promise<Relay> {
  const folder = mkdtempSync(join(tmpdir(), "failloud-bench-"));
  const port = String(await freePort());
  const { command, env, headers } = launcher(upstream, port, folder);
  const [program = "", ...args] = command;
  const child = spawn(program, args, { cwd: folder, env: { ...process.env, ...env }, stdio: "ignore" });
  const exited = once(child, "exit");
  children.push(child);
  const url = `http://127.0.0.1:${port}`;
  while (!(await isListening(new URL(url)))) {
    if (child.exitCode !== null) throw new Error(`It ended before it listened: ${command.join(" ")}`);
    await sleep(100);
  }
  const read = (file: string): string => readFileSync(`/proc/${child.pid}/${file}`, "utf8");
  return {
    url,
    headers,
    cpuMs() {
      const [user, system] = read("stat").replace(/.*\) /, "").split(" ").slice(11);
      return (Number(user) + Number(system)) * MS_PER_TICK;
    },
    peakMegabytes: () => Number(/VmHWM:\s*(\d+)/.exec(read("status"))?.[1]) / 1024,
    usage: () => ({
      megabytes: Number(/VmRSS:\s*(\d+)/.exec(read("status"))?.[1]) / 1024,
      // A socket is a descriptor. Counting them all cannot race with one that closes.
      sockets: readdirSync(`/proc/${child.pid}/fd`).length,
    }),
    async stop() {
      child.kill();
      const impatience = setTimeout(() => child.kill("SIGKILL"), STOP_MS);
      await exited;
      clearTimeout(impatience);
      rmSync(folder, { recursive: true });
    },
  };
}

export async function startUpstream(gapMs = 5, data = ""): Promise<Endpoint & { stop(): void }> {
  const child = spawn(process.execPath, [...process.execArgv, here("upstream.ts"), String(gapMs), data], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  children.push(child);
  const [line] = await once(child.stdout, "data");
  return { url: String(line).trim(), stop: () => child.kill() };
}
