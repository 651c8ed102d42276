import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { z } from "zod";
import { WholeConfigFile } from "../../src/cli/config/lint.ts";
import { BUILT_IN_RULES } from "../../src/commands/lint/lint.ts";
import { suiteJsonSchema } from "../../src/commands/test/format/suite.ts";
import { EXIT_STATUS } from "../../src/core/report.ts";
import { RULES } from "../../src/judge/rules/index.ts";
import { CallMetrics } from "../../src/monitor/metrics/calls.ts";
import { scrape } from "../../src/monitor/metrics/scrape.ts";
import { ROOT } from "../support/cli.ts";

/** One promise: a place, and a name that it has. */
export type Entry = [owner: string, member: string];

const read = (path: string) => readFileSync(join(ROOT, path), "utf8");
const under = (owner: string, members: string[]) => members.map((member): Entry => [owner, member]);

/** Names that no list in the product holds: the files that they are in, and how they are written there. */
const LITERALS: Record<string, [files: RegExp, name: RegExp]> = {
  headers: [/./, /"(x-failloud-[a-z-]+)"/g],
  variables: [/./, /(?:env\.|^ +)(FAILLOUD_[A-Z_]+)/gm],
  routes: [/^(?:monitor\/(?:monitor|dashboard\/)|commands\/mcp)/, /(?:[=!]==|_PATH =) "(\/[a-z/]*)"/g],
  "error codes": [/^(?:guard|http|commands\/mcp)\//, /new Refusal\([^,]+,\s*(?:\w+ \? "([a-z-]+)" : )?"([a-z-]+)"/g],
  "log events": [/^(?:monitor|cli)\//, /\blog\([^,;]+,\s*"([a-z-]+)"/g],
  "span names and attributes": [/^monitor\/traces\/spans/, /"((?:failloud|gen_ai|server|http|error)\.[a-z_.]+)"/g],
  "rules of other findings": [
    /^(?:guard|http|library|harness|commands\/(?!lint))/,
    /(?:\brule: |RULE = |\b(?:error|warning|unreachable)\(\s*)"([a-z-]+)"/g,
  ],
};

export async function definedSurface(): Promise<Entry[]> {
  const { bin, exports } = JSON.parse(read("package.json"));
  return [
    ...under("package.json bin", Object.keys(bin)),
    ...under("package.json exports", Object.keys(exports)),
    ...(await commands()),
    ...under(
      "exit status",
      Object.entries(EXIT_STATUS).map(([name, status]) => `${status} ${name}`),
    ),
    ...keysOf("config", z.toJSONSchema(WholeConfigFile, { io: "input", unrepresentable: "any" })),
    ...keysOf("suite", suiteJsonSchema()),
    ...under(
      "rules",
      RULES.map(({ id }) => id),
    ),
    ...under(
      "rules of lint",
      BUILT_IN_RULES.map(({ id }) => id),
    ),
    ...literals(),
    ...(await metrics()),
  ];
}

async function commands(): Promise<Entry[]> {
  // Importing main.ts would run it.
  const rows = read("src/cli/main.ts").matchAll(/(\w+): \[\s*".*",\s*\(\) => import\("\.\/(.+)\.ts"\)/g);
  const entries: Entry[] = [];
  for (const [, name, file] of rows) {
    const command = new Command(name);
    (await import(`../../src/cli/${file}.ts`)).define(command);
    entries.push(["commands", name]);
    for (const argument of command.registeredArguments) {
      const word = argument.name() + (argument.variadic ? "..." : "");
      entries.push([`failloud ${name}`, argument.required ? `<${word}>` : `[${word}]`]);
    }
    for (const { flags, long, argChoices = [] } of command.options) {
      entries.push(...under(`failloud ${name}`, flags.split(", ")));
      entries.push(...under(`failloud ${name} ${long} is one of`, argChoices));
    }
  }
  return entries;
}

function keysOf(path: string, schema): Entry[] {
  const { properties = {}, items, additionalProperties, anyOf = [], oneOf = [], allOf = [] } = schema;
  const values = schema.enum ?? ("const" in schema ? [schema.const] : []);
  return [
    ...under(`${path} is one of`, values.map(String)),
    ...under(path, Object.keys(properties)),
    ...Object.entries(properties).flatMap(([key, inner]) => keysOf(`${path}.${key}`, inner)),
    ...(items ? keysOf(`${path}[]`, items) : []),
    ...(typeof additionalProperties === "object" ? keysOf(`${path}.*`, additionalProperties) : []),
    ...[...anyOf, ...oneOf, ...allOf].flatMap((inner) => keysOf(path, inner)),
  ];
}

function literals(): Entry[] {
  const sources = readdirSync(join(ROOT, "src"), { recursive: true, encoding: "utf8" })
    .filter((file) => /(?<!\.test)\.ts$/.test(file))
    .map((file) => ({ file: file.replaceAll("\\", "/"), text: read(`src/${file}`) }));
  return Object.entries(LITERALS).flatMap(([owner, [files, name]]) => {
    const matches = sources.flatMap(({ file, text }) => (files.test(file) ? [...text.matchAll(name)] : []));
    return under(
      owner,
      matches.flatMap((match) => match.slice(1).filter(Boolean)),
    );
  });
}

/** What `/metrics` prints once everything has happened. */
async function metrics(): Promise<Entry[]> {
  const calls = new CallMetrics();
  calls.record({
    outcome: "failed",
    refusal: "tool-failure",
    milliseconds: 1,
    inputTokens: 1,
    crashes: [],
    findings: [{ rule: "tool-failure", severity: "error" }],
    attempts: [{ upstream: "http://a", isFallback: true, findings: [] }],
  });
  const text = await scrape(calls.registry, {
    ledger: { queued: 0 },
    alerts: { firing: [], undelivered: [] },
    probes: [{ name: "tools", lastRun: 0, isLeftOut: true }],
  });
  return [
    ...Array.from(text.matchAll(/^# TYPE (\w+) (\w+)/gm), ([, name, type]): Entry => [`metric ${name}`, `a ${type}`]),
    ...[...text.matchAll(/^(\w+)\{(.*)\}/gm)].flatMap(([, name, labels]) =>
      under(`metric ${name}`, labels.match(/\w+(?==")/g)),
    ),
  ];
}
