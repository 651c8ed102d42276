import { join } from "node:path";
import { onTestFinished } from "vitest";
import { loadConfig } from "../../src/cli/config/load.ts";
import { runServer } from "../../src/monitor/server.ts";
import { send } from "./traffic.ts";

/** In seconds. A config cannot ask for less than one. */
const EVERY = 0.1;

/** What `serve` runs in the folder `cwd`, but in this process, with quick alerts and heartbeats. */
export async function serveInProcess(cwd: string) {
  const config = await loadConfig(join(cwd, "failloud.yaml"), [], { isServing: true });
  const quick = {
    ...config,
    ledger: { ...config.ledger, url: join(cwd, ".failloud/ledger.db") },
    alerts: { ...config.alerts, every: EVERY },
    heartbeat: config.heartbeat && { ...config.heartbeat, every: EVERY },
  };
  const lines = [];
  const log = (level, event, msg, fields) => void lines.push({ level, event, msg, ...fields });
  const stopping = new AbortController();
  let done: Promise<void>;
  const url = await new Promise<string>((resolve, reject) => {
    done = runServer({ ...quick, serve: { ...config.serve, port: 0 } }, log, (url) => {
      resolve(url);
      return new Promise((stop) => stopping.signal.addEventListener("abort", stop));
    });
    done.catch(reject);
  });
  const stop = () => {
    stopping.abort();
    return done;
  };
  onTestFinished(stop);
  return {
    url,
    stop,
    get: async (path: string) => (await send({ url }, { method: "GET", path })).text,
    logged: (event: string) => lines.filter((line) => line.event === event),
  };
}
