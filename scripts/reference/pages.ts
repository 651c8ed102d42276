import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { WholeConfigFile } from "../../src/cli/config/lint.ts";
import { createProgram } from "../../src/cli/program.ts";
import { DOCTOR_PROBES } from "../../src/commands/doctor/probes/list.ts";
import { BUILT_IN_RULES } from "../../src/commands/lint/lint.ts";
import { RULES as LINT_RULES } from "../../src/commands/lint/rules/index.ts";
import { FORMS } from "../../src/commands/scan/forms/table.ts";
import { suiteJsonSchema } from "../../src/commands/test/format/suite.ts";
import { toJsonSchema } from "../../src/core/index.ts";
import { FAULTS } from "../../src/harness/faults/faults.ts";
import { RULES } from "../../src/judge/rules/index.ts";
import { commandSections } from "./commands.ts";
import { agentTable, repairSections } from "./frameworks.ts";
import { keyTables } from "./keys.ts";
import { capitalised, code, codes, list, paragraphs, table } from "./markdown.ts";
import { allMetrics } from "./metrics.ts";

const FOLDER = new URL("../../docs/reference/", import.meta.url);
const GENERATED = /(<!-- generated: (.+?) -->\n).*?(<!-- end -->)/gs;

/** Each page, with fresh text between its `generated` and `end` comments. */
export async function referencePages(): Promise<{ path: string; text: string }[]> {
  const parts = await generatedParts();
  return [...readdirSync(FOLDER), "../your-agent.md"].map((name) => {
    const path = fileURLToPath(new URL(name, FOLDER));
    const text = readFileSync(path, "utf8").replace(GENERATED, (_, start, part: string, end) => {
      if (!parts[part]) throw new Error(`${name} asks for "${part}", which nothing generates.`);
      return `${start}\n${parts[part]}\n\n${end}`;
    });
    return { path, text };
  });
}

async function generatedParts(): Promise<Record<string, string>> {
  const link = (id: string): string => `[${code(id)}](#${id})`;
  const { commands } = await createProgram(() => true);
  return {
    agents: agentTable(),
    repairs: repairSections(),
    commands: commandSections(commands),
    config: keyTables(toJsonSchema(WholeConfigFile)),
    suite: keyTables(suiteJsonSchema()),
    "rule table": table(
      ["Rule", "Finds"],
      RULES.map(({ id, description }) => [link(id), description]),
    ),
    rules: paragraphs(
      ...RULES.flatMap(({ id, fires, quiet, blindSpots }) => [
        `## ${id}`,
        list("It fires:", fires),
        list("It stays quiet for:", quiet),
        list("Blind spots:", blindSpots),
      ]),
    ),
    "lint rules": table(
      ["Rule", "Default", "Finds"],
      BUILT_IN_RULES.map(({ id, severity, description }) => [
        LINT_RULES.some((rule) => rule.id === id) ? link(id) : code(id),
        code(severity),
        description,
      ]),
    ),
    faults: table(
      ["Fault", "What the agent gets"],
      Object.entries(FAULTS).map(([name, { description }]) => [code(name), capitalised(description)]),
    ),
    "log forms": table(
      ["Form", "What is read"],
      FORMS.map(({ name, reads }) => [name, reads]),
    ),
    probes: table(
      ["Probe", "It passes when"],
      DOCTOR_PROBES.map(({ id, description }) => [code(id), description]),
    ),
    metrics: table(
      ["Metric", "Labels", "Meaning"],
      allMetrics().map(({ name, labelNames, help }) => [code(name), codes(labelNames), help]),
    ),
  };
}
