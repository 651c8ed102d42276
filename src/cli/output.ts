import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { type Command, Option } from "commander";
import { asObject, EXIT_STATUS, messageOf, type Report, UsageError } from "../core/index.ts";
import { type GuardSettings, nameOf } from "../guard/index.ts";
import { FORMATS, painterFor, printable, renderReport, terminal, type View } from "../report/index.ts";

/** Gives a command the flags of the report formats that name it. */
export function addFormatOptions(command: Command): Command {
  const formats = FORMATS.filter(({ commands }) => commands.includes(command.name()));
  const printed = formats.filter(({ to }) => to === "stdout").map(({ flag }) => flag);
  for (const { flag, help, to } of formats) {
    const option = new Option(to === "file" ? `--${flag} <file>` : `--${flag}`, help);
    command.addOption(to === "file" ? option : option.conflicts(printed.filter((other) => other !== flag)));
  }
  return command;
}

/** Prints a report, writes the files that `flags` ask for, and sets the exit status from its verdict. */
export function publish<R extends Report>(
  report: R,
  viewOf: (report: R) => View,
  flags: object,
  stream: NodeJS.WriteStream = process.stdout,
): void {
  // Printing comes first, so that a path which cannot be written loses nothing.
  const printed = FORMATS.find(({ flag, to }) => asObject(flags)[flag] && to === "stdout") ?? terminal;
  stream.write(`${renderReport(report, viewOf, printed, painterFor(stream))}\n`);
  conclude(report, viewOf, flags);
}

/** All that `publish` does besides printing. */
export function conclude<R extends Report>(report: R, viewOf: (report: R) => View, flags: object): void {
  const given = asObject(flags);
  process.exitCode = EXIT_STATUS[report.verdict];
  for (const format of FORMATS.filter(({ flag, to }) => given[flag] && to === "file")) {
    writeOutput(String(given[format.flag]), `${renderReport(report, viewOf, format).trimEnd()}\n`);
  }
}

export function writeOutput(path: string, content: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  } catch (error) {
    throw new UsageError(`Cannot write ${path}: ${messageOf(error)}. Choose another path.`);
  }
}

/** A line of our own on standard error, which leaves standard output to reports and to the agent. */
export function say(line: string): void {
  console.error(`failloud: ${printable(line)}`);
}

/** Names every host besides the primary that a prompt may go to. */
export function sayChains({ models, fallbacks }: GuardSettings, tell = say): void {
  for (const [alias, steps] of Object.entries(models ?? {})) {
    const names = steps.map(({ url, model }) => `${model ?? alias} at ${url ? nameOf({ url }) : "the upstream"}`);
    tell(`model ${alias} → ${names.join(", then ")}`);
  }
  if (!models && fallbacks.length > 0) tell(`fallback → ${fallbacks.map(nameOf).join(", then ")}`);
}
