import { allMetrics } from "../../scripts/reference/metrics.ts";
import { WholeConfigFile } from "../../src/cli/config/lint.ts";
import { createProgram } from "../../src/cli/program.ts";
import { BUILT_IN_RULES } from "../../src/commands/lint/lint.ts";
import { suiteJsonSchema } from "../../src/commands/test/format/suite.ts";
import { EXIT_STATUS, toJsonSchema } from "../../src/core/index.ts";
import { RULES } from "../../src/judge/rules/index.ts";
import { readPage } from "../support/docs.ts";
import { shownLike, shownUnder } from "./docs.ts";
import { SOURCES } from "./types.ts";

/** One promise: a place, and a name that it has. */
export type Entry = [owner: string, member: string];

const under = (owner: string, members: string[]) => members.map((member): Entry => [owner, member]);
const idsOf = (list: readonly { id: string }[]) => list.map(({ id }) => id);

/** The product's own lists, from which the reference is generated. */
export async function definedSurface(): Promise<Entry[]> {
  const { bin, exports } = JSON.parse(readPage("package.json"));
  const statuses = Object.entries(EXIT_STATUS).map(([name, status]) => `${status} ${name}`);
  return [
    ...under("package.json bin", Object.keys(bin)),
    ...under("package.json exports", Object.keys(exports)),
    ...under("exit status", statuses),
    ...(await commands()),
    ...keysOf("config", toJsonSchema(WholeConfigFile)),
    ...keysOf("suite", suiteJsonSchema()),
    ...under("rules", idsOf(RULES)),
    ...under("rules of lint", idsOf(BUILT_IN_RULES)),
    ...allMetrics().flatMap(({ name, type, labelNames }) => under(`metric ${name}`, [`a ${type}`, ...labelNames])),
  ];
}

/** Names that no list holds. They are taken from the docs, and count for as long as the source spells them out. */
export function spelledSurface(): Entry[] {
  const source = SOURCES.map(readPage).join("\n");
  const spelled = (owner: string, names: string[], before = '"', after = '"') =>
    under(
      owner,
      names.filter((name) => source.includes(before + name + after)),
    );
  return [
    ...spelled("headers", shownLike(/x-failloud-[a-z]+|x-should-retry|traceparent/g)),
    ...spelled(
      "variables",
      shownLike(/\b(?:FAILLOUD|OPENAI|ANTHROPIC|GEMINI|GOOGLE|AZURE|OLLAMA|OTEL)_[A-Z_]+[A-Z]\b/g),
      "",
      "",
    ),
    ...spelled("routes", [...shownUnder("monitoring.md", "Path"), ...shownLike(/\/mcp\b/g)]),
    ...spelled("error codes", shownUnder("gateway.md", "Code")),
    ...spelled("log events", shownUnder("monitoring.md", "`event`")),
    ...spelled(
      "span names and attributes",
      shownLike(/\b(?:failloud|gen_ai|server|http|error)(?!\.ya?ml)(?:\.[a-z_]+)+/g),
    ),
    ...spelled("rules of other findings", [
      ...shownUnder("doctor.md", "Rule"),
      ...shownUnder("rules.md", "Other rule"),
    ]),
    ...spelled("checks of doctor --echo", shownUnder("doctor.md", "Check")),
    ...spelled("kinds of the output guard", shownUnder("library.md", "`kind`")),
    ...spelled("names of shapers", shownUnder("library.md", "Name in `shapingApplied`")),
    ...spelled("log fields", shownUnder("monitoring.md", "More fields"), "", ""),
    ...spelled("ledger tables", shownUnder("ledger.md", "Table")),
  ];
}

async function commands(): Promise<Entry[]> {
  const { commands } = await createProgram(() => true);
  return commands.flatMap((command): Entry[] => {
    const owner = `failloud ${command.name()}`;
    const words = command.registeredArguments.map((argument) => {
      const word = argument.name() + (argument.variadic ? "..." : "");
      return argument.required ? `<${word}>` : `[${word}]`;
    });
    return [
      ["commands", command.name()],
      ...under(owner, words),
      ...command.options.flatMap(({ flags, long, argChoices = [] }) => [
        ...under(owner, flags.split(", ")),
        ...under(`${owner} ${long} is one of`, argChoices),
      ]),
    ];
  });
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
