import { on, once } from "node:events";
import { type Command, Option } from "commander";
import { UsageError } from "../core/index.ts";
import { nameOf } from "../guard/index.ts";
import { DEFAULT_PORT } from "../http/index.ts";
import {
  checkServer,
  createLog,
  LOG_FORMATS,
  type LogFormat,
  type Reload,
  runServer,
  type ServerConfig,
} from "../monitor/index.ts";
import { localFile } from "./config/load.ts";
import { addGuardOptions, type GuardFlags, integer, loadGuardConfig } from "./options.ts";
import { say, sayChains } from "./output.ts";

interface ServeFlags extends GuardFlags {
  host?: string;
  port?: number;
  log?: LogFormat;
  check?: boolean;
}

export function define(command: Command): void {
  const logHelp = "the format of the log (default: text on a terminal, otherwise json)";
  addGuardOptions(command)
    .option("--host <address>", "where to listen; anything but loopback needs a token (default: 127.0.0.1)")
    .option("--port <number>", `0 picks a free one (default: ${DEFAULT_PORT})`, integer(0, 65535))
    .addOption(new Option("--log <format>", logHelp).choices(LOG_FORMATS))
    .option("--check", "check the config and the flags, and start nothing")
    .action((flags: ServeFlags) => (flags.check ? check(flags) : serve(flags)));
}

async function check(flags: ServeFlags): Promise<void> {
  const config = await load(flags);
  checkServer(config);
  const file = flags.config ?? localFile();
  say(`${file ? `${file} is` : "there is no config file, and the flags are"} valid, in ${config.guard.mode} mode`);
  sayRoutes(config, say);
}

async function serve(given: ServeFlags): Promise<void> {
  // A file that is gone at a reload is a mistake, and no return to the defaults.
  const flags = { ...given, config: given.config ?? localFile() };
  const log = createLog(flags.log ?? (process.stderr.isTTY ? "text" : "json"));
  // A queue, so that reloads take turns and one that comes during the start waits for its end.
  const hangUps = on(process, "SIGHUP");
  const tell = (line: string): void => log("info", "start", line);

  async function reloadOnSignal(reload: Reload): Promise<void> {
    for await (const _ of hangUps) {
      const taken = await reload(() => load(flags));
      if (taken) sayRoutes(taken, tell);
    }
  }

  const config = await load(flags);
  await runServer(config, log, (url, reload) => {
    const stopped = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
    const { mode } = config.guard;
    const message = `listening on ${url} in ${mode} mode; open it in a browser for the dashboard`;
    log("info", "listening", message, { url, mode });
    sayRoutes(config, tell);
    void reloadOnSignal(reload);
    return stopped;
  });
}

async function load(flags: ServeFlags): Promise<ServerConfig> {
  const config = await loadGuardConfig(flags, { isServing: true });
  const { guard, upstream, serve: configured } = config;
  const hasOwnUrls = guard.models && Object.values(guard.models).every((steps) => steps.every((step) => step.url));
  if (!upstream && !hasOwnUrls) {
    throw new UsageError("There is no upstream. Pass --upstream URL, or set `upstream` in failloud.yaml.");
  }
  const host = flags.host ?? configured.host;
  const port = flags.port ?? configured.port ?? DEFAULT_PORT;
  return { ...config, serve: { ...configured, host, port, token: process.env.FAILLOUD_TOKEN || configured.token } };
}

function sayRoutes({ upstream, guard }: ServerConfig, tell: (line: string) => void): void {
  if (upstream) tell(`model calls → ${nameOf(upstream)}`);
  sayChains(guard, tell);
  for (const [name, { mode = guard.mode, hasTokens }] of Object.entries(guard.callers ?? {})) {
    tell(`caller ${name} → ${mode} mode, for ${hasTokens ? "its own tokens" : "whoever claims the name"}`);
  }
}
