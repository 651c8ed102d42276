import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { digest, messageOf } from "../../core/index.ts";
import { chainMistakes, type GuardSettings, type Upstream, withDefaults } from "../../guard/index.ts";
import type { ListenOptions } from "../../http/index.ts";
import { type CustomRule, isCustomRule, RULE_SHAPE, ruleIdMistakes, rulesNamedIn } from "../../judge/index.ts";
import type { LedgerOptions } from "../../ledger/index.ts";
import type { AlertSettings, HeartbeatSettings, ScheduledProbe } from "../../monitor/index.ts";
import { callerMistakes, splitCallers } from "./callers.ts";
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
  const {
    upstream,
    serve = {},
    ledger,
    alerts,
    heartbeat,
    probes,
    callers = {},
    customRules: paths = [],
    ...settings
  } = given;
  const { callerTokens, ...byCaller } = splitCallers(callers);

  const customRules: CustomRule[] = [];
  for (const [index, path] of withCode ? paths.entries() : []) {
    customRules.push(await importRule(file, index, resolve(dirname(name), path)));
  }
  const guard = { ...withDefaults({ ...settings, customRules }), ...byCaller };
  const mentions = (alerts?.findings ?? []).flatMap(({ rule: id }, index) =>
    id === undefined ? [] : [{ id, path: ["alerts", "findings", index, "rule"] }],
  );
  const ofCallers = Object.entries(callers).flatMap(([caller, own]) => rulesNamedIn(own, ["callers", caller]));
  // Only its code tells a rule's id.
  const idMistakes = customRules.length === paths.length ? ruleIdMistakes(guard, [...mentions, ...ofCallers]) : [];
  const [mistake] = [...chainMistakes(settings), ...callerMistakes(callers), ...idMistakes];
  if (mistake) throw file.errorAt(mistake.path, mistake.message);
  return { guard, upstream, serve: { ...serve, callerTokens }, alerts, heartbeat, probes, ledger };
}

async function importRule(file: YamlFile, index: number, path: string): Promise<CustomRule> {
  const wrong = (message: string): Error => file.errorAt(["customRules", index], message);
  if (!existsSync(path)) throw wrong(`There is no file ${path}. Give its path from this file's folder.`);
  // Node imports a URL once, and a reload must see a file that has changed.
  const load = async (): Promise<{ default?: unknown }> =>
    import(`${pathToFileURL(path).href}?${digest(readFileSync(path, "utf8"))}`);
  const { default: rule } = await load().catch((error: unknown) => {
    throw wrong(`Cannot load it: ${messageOf(error)}`);
  });
  if (isCustomRule(rule)) return rule;
  throw wrong(`Its default export must be a rule: ${RULE_SHAPE}.`);
}
