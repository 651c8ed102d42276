import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { checkSources } from "../src/commands/lint/check.ts";
import { ROOT } from "./support/cli.ts";

const FOLDER = join(ROOT, "test/lint-programs");

const READER = ["error no-deadline", "warning unchecked-response", "warning vague-tool-description"];
const PLUGIN = ["error no-deadline", "warning swallowed-error", "warning unchecked-response"];

/** A `control-` program has the faults of a `miss-` one in a common form. `false-` and `parse-` ones have none. */
const FINDINGS: Record<string, string[]> = {
  "control-action-with-description": READER,
  "control-param-without-not": ["warning vague-tool-description"],
  "control-plugin-as-function": PLUGIN,
  "control-route": ["error no-deadline"],
  "miss-action-object": READER,
  "miss-param-not": ["warning vague-tool-description"],
  "miss-php-methods": ["warning vague-tool-description"],
  "miss-php-provider": ["warning long-work-in-request"],
  "miss-plugin-class": PLUGIN,
  "miss-server-action": ["error no-deadline"],
};

it.each(readdirSync(FOLDER))("%s", async (name) => {
  const sources = readdirSync(join(FOLDER, name)).map((path) => ({
    path,
    text: readFileSync(join(FOLDER, name, path), "utf8"),
  }));
  const { files } = await checkSources(sources, { aliases: [], modelFunctions: [] });
  const found = files.flatMap(
    ({ problems, unparsed }) => unparsed ?? problems.map(({ severity, rule }) => `${severity} ${rule}`),
  );
  expect(found.sort()).toEqual(/^(false|parse)-/.test(name) ? [] : FINDINGS[name]);
});
