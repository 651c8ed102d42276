import type { Command } from "commander";
import { UsageError } from "../core/errors.ts";
import { DEFAULT_FILE, localFile } from "./config/load.ts";
import { TEMPLATE } from "./config/template.ts";
import { say, writeOutput } from "./output.ts";

export function define(command: Command): void {
  command.action(() => {
    const existing = localFile();
    if (existing) throw new UsageError(`${existing} already exists. Move it away for a new one.`);
    writeOutput(DEFAULT_FILE, TEMPLATE);
    say(`wrote ${DEFAULT_FILE}`);
  });
}
