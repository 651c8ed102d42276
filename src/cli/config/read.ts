import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf } from "../../core/index.ts";
import { chainMistakes, type GuardSettings, type Upstream, withDefaults } from "../../guard/index.ts";
import type { ListenOptions } from "../../http/index.ts";
import { type CustomRule, isCustomRule, RULE_SHAPE, ruleIdMistakes } from "../../judge/index.ts";
import type { LedgerOptions } from "../../ledger/index.ts";
import type { AlertSettings, HeartbeatSettings, ScheduledProbe } from "../../monitor/index.ts";
import { ConfigFile } from "./schema.ts";
import { YamlFile } from "./yaml-file.ts";

export interface Config {
  guard: GuardSettings;
  upstream?: Upstream;
  serve: ListenOptions & { url?: URL };
  alerts?: AlertSettings;
  heartbeat?: HeartbeatSettings;
  probes?: ScheduledProbe[];
  ledger?: LedgerOptions;
}

/** Without `withCode`, the files under `customRules` are not imported. */
export async function readConfig(name: string, ignored: string[], withCode = true): Promise<Config> {
  const file = new YamlFile(name);
  const given = file.parse(ConfigFile, process.env, [...ignored, "lint"]);
  const { upstream, serve = {}, ledger, alerts, heartbeat, probes, customRules: paths = [], ...settings } = given;

  const customRules: CustomRule[] = [];
  for (const [index, path] of withCode ? paths.entries() : []) {
    customRules.push(await importRule(file, index, resolve(dirname(name), path)));
  }
  const guard = withDefaults({ ...settings, customRules });
  const mentions = (alerts?.findings ?? []).flatMap(({ rule: id }, index) =>
    id === undefined ? [] : [{ id, path: ["alerts", "findings", index, "rule"] }],
  );
  // Only its code tells a rule's id.
  const idMistakes = customRules.length === paths.length ? ruleIdMistakes(guard, mentions) : [];
  const [mistake] = [...chainMistakes(settings), ...idMistakes];
  if (mistake) throw file.errorAt(mistake.path, mistake.message);
  return { guard, upstream, serve, alerts, heartbeat, probes, ledger };
}

async function importRule(file: YamlFile, index: number, path: string): Promise<CustomRule> {
  const wrong = (message: string): Error => file.errorAt(["customRules", index], message);
  if (!existsSync(path)) throw wrong(`There is no file ${path}. Give its path from this file's folder.`);
  const { default: rule } = await import(pathToFileURL(path).href).catch((error: unknown) => {
    throw wrong(`Cannot load it: ${messageOf(error)}`);
  });
  if (isCustomRule(rule)) return rule;
  throw wrong(`Its default export must be a rule: ${RULE_SHAPE}.`);
}
