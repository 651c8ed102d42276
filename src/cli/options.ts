import { type Command, InvalidArgumentError, Option } from "commander";
import { UsageError } from "../core/index.ts";
import { type GuardSettings, MODES, type Mode, parseUpstreamUrl, type Upstream } from "../guard/index.ts";
import { loadConfig } from "./config/load.ts";
import type { Config } from "./config/read.ts";

export interface GuardFlags {
  config?: string;
  mode?: Mode;
  upstream?: Upstream;
  fallback?: Upstream[];
  toolsProbe: boolean;
}

export function addConfigOption(command: Command): Command {
  return command.option("-c, --config <file>", "the config file (default: failloud.yaml, if there is one)");
}

export function addGuardOptions(command: Command): Command {
  return addConfigOption(command)
    .addOption(new Option("--mode <mode>", "what to do about failures (default: enforce)").choices(MODES))
    .option("--upstream <url>", "where model calls go, with or without /v1", upstream)
    .option("--fallback <url>", "who answers when the upstream fails; repeat it for a chain", addUpstream)
    .option("--no-tools-probe", "send no requests of our own to find out whether tools are dropped");
}

/** The config, with the flags laid over it. */
export async function loadGuardConfig(flags: GuardFlags, reading?: { isServing: boolean }): Promise<Config> {
  const config = await loadConfig(flags.config, [], reading);
  if (flags.fallback && config.guard.models) {
    throw new UsageError(
      "With `models` in the config, each alias has its own chain. Put the fallback in those chains.",
    );
  }
  const guard: GuardSettings = {
    ...config.guard,
    mode: flags.mode ?? config.guard.mode,
    fallbacks: flags.fallback ?? config.guard.fallbacks,
    toolsProbe: flags.toolsProbe && config.guard.toolsProbe,
  };
  return { ...config, guard, upstream: flags.upstream ?? config.upstream };
}

export function integer(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : Number.NaN;
    if (value >= least && value <= most) return value;
    const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`It must be a whole number ${range}.`);
  };
}

/** Not an `InvalidArgumentError`, with which commander would print the value, and so any key in it. */
function upstream(text: string): Upstream {
  return { url: parseUpstreamUrl(text) };
}

function addUpstream(text: string, earlier: Upstream[] = []): Upstream[] {
  return [...earlier, upstream(text)];
}

export function parseHeader(line: string): [string, string] {
  const [, name, value] = /^([\w-]+):\s*([ -~]*)$/.exec(line) ?? [];
  if (!name || value === undefined) throw new UsageError('--header must be ASCII, in the form "Name: value".');
  return [name, value];
}

export function repeatable(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}
