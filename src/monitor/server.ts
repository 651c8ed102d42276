import { hostname } from "node:os";
import { createPolicy } from "../guard/index.ts";
import { createSender, startGateway } from "../http/index.ts";
import type { Log } from "./log/log.ts";
import { type MonitorConfig, startMonitor } from "./monitor.ts";

const DRAIN_MS = 30_000;

/** Runs a monitored gateway until the promise that `whileListening` returns has resolved, and then drains it. */
export async function runServer(
  config: MonitorConfig,
  listening: { host?: string; port: number; token?: string; url?: URL },
  log: Log,
  whileListening: (url: string) => Promise<unknown>,
): Promise<void> {
  const sender = createSender();
  let { port } = listening;
  const site = {
    origin: () => listening.url?.origin ?? `http://${reachableAt(listening.host)}:${port}`,
    hasToken: listening.token !== undefined,
  };
  const monitor = await startMonitor(config, site, sender.send, log);
  try {
    const { record, recordProbe, shared, probes } = monitor;
    const handle = createPolicy(config.guard, {
      send: sender.send,
      record,
      recordProbe,
      shared,
      canary: probes.canary,
    });
    const gateway = await startGateway((incoming, outgoing) => handle(incoming, outgoing, config.upstream), {
      ...listening,
      own: monitor.respond,
    });
    port = Number(new URL(gateway.url).port) || port;
    const stopped = whileListening(gateway.url);
    probes.begin();
    await stopped;
    // A probe that went through the closing gateway would fail for no fault of its subject.
    probes.end();
    log("info", "stop", "finishing the calls in flight");
    await gateway.close(DRAIN_MS);
  } finally {
    await monitor.close();
    await sender.close();
  }
}

function reachableAt(host = "127.0.0.1"): string {
  if (host === "0.0.0.0" || host === "::") return hostname();
  return host.includes(":") ? `[${host}]` : host;
}
