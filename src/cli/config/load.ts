import { existsSync } from "node:fs";
import { DEFAULT_SETTINGS, type GuardSettings } from "../../guard/index.ts";
import type { Config } from "./read.ts";
import { secretsIn } from "./secrets.ts";

export const DEFAULT_FILE = "failloud.yaml";

/** The config file in the working folder, if there is one. */
export function localFile(): string | undefined {
  return [DEFAULT_FILE, "failloud.yml"].find((name) => existsSync(name));
}

/** For a command that calls no model, and so must not ask for the secrets of those that do. */
export async function loadRuleSettings(named: string | undefined, { withCode = true } = {}): Promise<GuardSettings> {
  const ignored = ["upstream", "fallbacks", "models", "serve", "ledger", "alerts", "heartbeat"];
  return (await loadConfig(named, ignored, { withCode })).guard;
}

/** Only `serve` has probes and callers, so no other command reads them or asks for their secrets. */
export async function loadConfig(
  named: string | undefined,
  ignored: string[] = [],
  { isServing = false, withCode = true } = {},
): Promise<Config> {
  const name = named ?? localFile();
  const unread = isServing ? ignored : [...ignored, "probes", "callers", "serve.readTokens"];
  // Most runs have no config, and need not wait for the parser and the schema to load.
  const config: Config = name
    ? await import("./read.ts").then(({ readConfig }) => readConfig(name, unread, withCode))
    : { guard: DEFAULT_SETTINGS, serve: {} };
  return { ...config, ledger: { ...config.ledger, secrets: secretsIn(config) } };
}
