import { once } from "node:events";
import { type Command, Option } from "commander";
import { UsageError } from "../core/index.ts";
import { nameOf } from "../guard/index.ts";
import { DEFAULT_PORT } from "../http/index.ts";
import { createLog, LOG_FORMATS, type LogFormat, runServer } from "../monitor/index.ts";
import { addGuardOptions, type GuardFlags, integer, loadGuardConfig } from "./options.ts";
import { sayChains } from "./output.ts";

interface ServeFlags extends GuardFlags {
  host?: string;
  port?: number;
  log?: LogFormat;
}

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
  const { guard, upstream, serve: configured } = config;
  const hasOwnUrls = guard.models && Object.values(guard.models).every((steps) => steps.every((step) => step.url));
  if (!upstream && !hasOwnUrls) {
    throw new UsageError("There is no upstream. Pass --upstream URL, or set `upstream` in failloud.yaml.");
  }
  const log = createLog(flags.log ?? (process.stderr.isTTY ? "text" : "json"));
  const listening = {
    host: flags.host ?? configured.host,
    port: flags.port ?? configured.port ?? DEFAULT_PORT,
    token: process.env.FAILLOUD_TOKEN || configured.token,
    url: configured.url,
  };
  await runServer(config, listening, log, (url) => {
    const stopped = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
    const message = `listening on ${url} in ${guard.mode} mode; open it in a browser for the dashboard`;
    log("info", "listening", message, { url, mode: guard.mode });
    if (upstream) log("info", "start", `model calls → ${nameOf(upstream)}`);
    sayChains(guard, (line) => log("info", "start", line));
    return stopped;
  });
}
