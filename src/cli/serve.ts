import { once } from "node:events";
import { setFlagsFromString } from "node:v8";
import { type Command, Option } from "commander";
import { UsageError } from "../core/index.ts";
import { createPolicy, nameOf } from "../guard/index.ts";
import { createSender, DEFAULT_PORT, startGateway } from "../http/index.ts";
import { createLog, LOG_FORMATS, type LogFormat, startMonitor } from "../monitor/index.ts";
import { addGuardOptions, type GuardFlags, integer, loadGuardConfig } from "./options.ts";
import { sayChains } from "./output.ts";

interface ServeFlags extends GuardFlags {
  host?: string;
  port?: number;
  log?: LogFormat;
}

const DRAIN_MS = 30_000;

export function define(command: Command): void {
  const logHelp = "the format of the log (default: text on a terminal, otherwise json)";
  addGuardOptions(command)
    .option("--host <address>", "where to listen; anything but loopback needs a token (default: 127.0.0.1)")
    .option("--port <number>", `0 picks a free one (default: ${DEFAULT_PORT})`, integer(0, 65535))
    .addOption(new Option("--log <format>", logHelp).choices(LOG_FORMATS))
    .action(serve);
}

async function serve(flags: ServeFlags): Promise<void> {
  const config = await loadGuardConfig(flags, { withProbes: true });
  const { guard, upstream, serve: listening } = config;
  const hasOwnUrls = guard.models && Object.values(guard.models).every((steps) => steps.every((step) => step.url));
  if (!upstream && !hasOwnUrls) {
    throw new UsageError("There is no upstream. Pass --upstream URL, or set `upstream` in failloud.yaml.");
  }
  // V8 mistakes calls in flight for lasting data. It then keeps each one until a full collection, which wastes 50 MB.
  setFlagsFromString("--no-allocation-site-pretenuring");
  const log = createLog(flags.log ?? (process.stderr.isTTY ? "text" : "json"));
  const sender = createSender();
  const monitor = await startMonitor(config, sender.send, log);
  try {
    const { record, shared, probes } = monitor;
    const handle = createPolicy(guard, { send: sender.send, record, shared, canary: probes.canary });
    const gateway = await startGateway((incoming, outgoing) => handle(incoming, outgoing, upstream), {
      host: flags.host ?? listening.host,
      port: flags.port ?? listening.port ?? DEFAULT_PORT,
      token: process.env.FAILLOUD_TOKEN || listening.token,
      own: monitor.respond,
    });
    const stopped = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
    const message = `listening on ${gateway.url} in ${guard.mode} mode; open it in a browser for the dashboard`;
    log("info", "listening", message, { url: gateway.url, mode: guard.mode });
    if (upstream) log("info", "start", `model calls → ${nameOf(upstream)}`);
    sayChains(guard, (line) => log("info", "start", line));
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
