import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf } from "../../core/index.ts";
import { DEFAULT_SETTINGS, type GuardSettings, type Upstream } from "../../guard/index.ts";
import type { ListenOptions } from "../../http/index.ts";
import { type CustomRule, isCustomRule, RULE_SHAPE, RULES } from "../../judge/index.ts";
import type { LedgerOptions } from "../../ledger/index.ts";
import type { AlertSettings, HeartbeatSettings, ScheduledProbe } from "../../monitor/index.ts";
import { secretsIn } from "./secrets.ts";
import type { YamlFile } from "./yaml-file.ts";

export const DEFAULT_FILE = "failloud.yaml";

/** The config file in the working folder, if there is one. */
export function localFile(): string | undefined {
  return [DEFAULT_FILE, "failloud.yml"].find((name) => existsSync(name));
}

export interface Config {
  guard: GuardSettings;
  upstream?: Upstream;
  serve: ListenOptions;
  alerts?: AlertSettings;
  heartbeat?: HeartbeatSettings;
  probes?: ScheduledProbe[];
  ledger?: LedgerOptions;
}

/** For a command that calls no model, and so must not ask for the secrets of those that do. */
export async function loadRuleSettings(named: string | undefined): Promise<GuardSettings> {
  return (await loadConfig(named, ["upstream", "fallbacks", "models", "serve", "ledger", "alerts", "heartbeat"])).guard;
}

/** Only `serve` runs the probes, so no other command reads them or asks for their secrets. */
export async function loadConfig(
  named: string | undefined,
  ignored: string[] = [],
  { withProbes = false } = {},
): Promise<Config> {
  const name = named ?? localFile();
  const unread = withProbes ? ignored : [...ignored, "probes"];
  const config: Config = name ? await readConfig(name, unread) : { guard: DEFAULT_SETTINGS, serve: {} };
  return { ...config, ledger: { ...config.ledger, secrets: secretsIn(config) } };
}

async function readConfig(name: string, ignored: string[]): Promise<Config> {
  // Most runs have no config, and need not wait for these to load.
  const [{ YamlFile }, { ConfigFile }] = await Promise.all([import("./yaml-file.ts"), import("./schema.ts")]);
  const file = new YamlFile(name);
  const {
    upstream,
    serve = {},
    ledger,
    customRules: modules = [],
    timeouts,
    alerts,
    heartbeat,
    probes,
    ...rest
  } = file.parse(ConfigFile, process.env, [...ignored, "lint"]);
  if (rest.models && rest.fallbacks) {
    throw file.errorAt(
      ["fallbacks"],
      "With `models`, each alias has its own chain. Move the fallbacks into those chains.",
    );
  }

  const ids = RULES.map((rule) => rule.id);
  const customRules: CustomRule[] = [];
  for (const [index, module] of modules.entries()) {
    const rule = await importRule(file, index, resolve(dirname(name), module));
    if (ids.includes(rule.id))
      throw file.errorAt(["customRules", index], `The id ${rule.id} is taken. Choose another.`);
    ids.push(rule.id);
    customRules.push(rule);
  }
  const mentions = [
    ...Object.keys(rest.rules ?? {}).map((id) => ({ id, path: ["rules", id] })),
    ...(alerts?.findings ?? []).map(({ rule }, index) => ({ id: rule, path: ["alerts", "findings", index, "rule"] })),
  ];
  const unknown = mentions.find(({ id }) => id !== undefined && !ids.includes(id));
  if (unknown) throw file.errorAt(unknown.path, `There is no such rule. Use one of: ${ids.join(", ")}.`);

  const guard = { ...DEFAULT_SETTINGS, ...rest, customRules, timeouts: { ...DEFAULT_SETTINGS.timeouts, ...timeouts } };
  return { guard, upstream, serve, alerts, heartbeat, probes, ledger };
}

async function importRule(file: YamlFile, index: number, path: string): Promise<CustomRule> {
  if (!existsSync(path)) {
    throw file.errorAt(["customRules", index], `There is no file ${path}. Give its path from this file's folder.`);
  }
  const { default: rule } = await import(pathToFileURL(path).href).catch((error: unknown) => {
    throw file.errorAt(["customRules", index], `Cannot load it: ${messageOf(error)}`);
  });
  if (isCustomRule(rule)) return rule;
  throw file.errorAt(["customRules", index], `Its default export must be a rule: ${RULE_SHAPE}.`);
}
