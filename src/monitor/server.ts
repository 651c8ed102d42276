import { hostname } from "node:os";
import { messageOf } from "../core/index.ts";
import { createPolicy, JudgePool } from "../guard/index.ts";
import { Capacity, createSender, DEFAULT_MEGABYTES_IN_FLIGHT, startGateway } from "../http/index.ts";
import type { Log } from "./log/log.ts";
import { startMonitor } from "./monitor.ts";
import { checkReload, checkServer, needsRestart, type ServerConfig } from "./server-config.ts";

const DRAIN_MS = 30_000;

/** Takes on the config that `read` gives, and resolves to it. A wrong one is reported and changes nothing. */
export type Reload = (read: () => Promise<ServerConfig>) => Promise<ServerConfig | undefined>;

/** Runs a monitored gateway until the promise that `whileListening` returns has resolved, and then drains it. */
export async function runServer(
  started: ServerConfig,
  log: Log,
  whileListening: (url: string, reload: Reload) => Promise<unknown>,
): Promise<void> {
  checkServer(started);
  const sender = createSender();
  const judges = new JudgePool();
  let config = started;
  let { port } = started.serve;
  const site = {
    origin: () => config.serve.url?.origin ?? `http://${reachableAt(started.serve.host)}:${port}`,
    hasToken: () => config.serve.token !== undefined || Object.keys(config.serve.callerTokens ?? {}).length > 0,
  };
  const monitor = await startMonitor(config, site, sender.send, log);
  try {
    const { record, recordProbe, shared, probes } = monitor;
    const handle = createPolicy(() => config.guard, {
      send: sender.send,
      record,
      recordProbe,
      shared,
      canary: probes.canary,
      judges,
      capacity: new Capacity(() => config.serve.megabytesInFlight ?? DEFAULT_MEGABYTES_IN_FLIGHT),
    });
    const gateway = await startGateway((incoming, outgoing) => handle(incoming, outgoing, config.upstream), {
      ...config.serve,
      own: monitor.respond,
    });
    port = Number(new URL(gateway.url).port) || port;

    const reload: Reload = async (read) => {
      try {
        const next = await read();
        const keyring = checkReload(next, config, started);
        const restart = needsRestart(next, started);
        // With no wait among these, no call sees half of a config.
        monitor.reconfigure(next);
        gateway.setKeyring(keyring);
        config = next;
        const { mode } = next.guard;
        const rest = restart.length > 0 ? `, but these changes need a restart: ${restart.join(", ")}` : "";
        const message = `reloaded the config, in ${mode} mode${rest}`;
        log(rest ? "warn" : "info", "reload", message, { isReloaded: true, mode, needsRestart: restart });
        return next;
      } catch (error) {
        monitor.reloadFailed(messageOf(error));
        return undefined;
      }
    };
    const stopped = whileListening(gateway.url, reload);
    probes.begin();
    await stopped;
    // A probe that went through the closing gateway would fail for no fault of its subject.
    probes.end();
    log("info", "stop", "finishing the calls in flight");
    await gateway.close(DRAIN_MS);
  } finally {
    await monitor.close();
    await Promise.all([sender.close(), judges.close()]);
  }
}

function reachableAt(host = "127.0.0.1"): string {
  if (host === "0.0.0.0" || host === "::") return hostname();
  return host.includes(":") ? `[${host}]` : host;
}
