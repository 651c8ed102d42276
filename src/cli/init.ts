import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { pathFrom, UsageError } from "../core/index.ts";
import { DEFAULT_FILE, localFile } from "./config/load.ts";
import { SUITE_FILE, suiteTemplate } from "./config/suite-template.ts";
import { TEMPLATE } from "./config/template.ts";
import { say, writeOutput } from "./output.ts";

const SCHEMA = "suite.schema.json";

export function define(command: Command): void {
  command.action(() => {
    const config = localFile() ?? DEFAULT_FILE;
    const files = Object.entries({ [config]: TEMPLATE, [SUITE_FILE]: suiteTemplate(schemaPath()) });
    if (files.every(([name]) => existsSync(name))) {
      throw new UsageError(`${config} already exists, and so does ${SUITE_FILE}. Move one away for a new one.`);
    }
    for (const [name, content] of files) {
      const isKept = existsSync(name);
      if (!isKept) writeOutput(name, content);
      say(isKept ? `kept ${name}, which already exists` : `wrote ${name}`);
    }
    say("next: failloud test");
  });
}

/** The project's own copy, whose path is the same on every machine, or else that of this installation. */
function schemaPath(): string {
  const local = `./node_modules/failloud/${SCHEMA}`;
  return existsSync(local) ? local : pathFrom(".", fileURLToPath(new URL(`../../${SCHEMA}`, import.meta.url)));
}
