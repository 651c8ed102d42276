import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { EXIT_STATUS, messageOf, type Report, UsageError } from "../core/index.ts";
import { type GuardSettings, nameOf } from "../guard/index.ts";
import { type Paint, painterFor } from "../report/index.ts";

/** Prints a report on standard output, as JSON or for people, and sets the exit status from its verdict. */
export function printReport(report: Report, asJson: boolean | undefined, render: (paint: Paint) => string): void {
  console.log(asJson ? JSON.stringify(report, null, 2) : render(painterFor(process.stdout)));
  process.exitCode = EXIT_STATUS[report.verdict];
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
  console.error(`failloud: ${line}`);
}

/** Names every host besides the primary that a prompt may go to. */
export function sayChains({ models, fallbacks }: GuardSettings, tell = say): void {
  for (const [alias, steps] of Object.entries(models ?? {})) {
    const names = steps.map(({ url, model }) => `${model ?? alias} at ${url ? nameOf({ url }) : "the upstream"}`);
    tell(`model ${alias} → ${names.join(", then ")}`);
  }
  if (!models && fallbacks.length > 0) tell(`fallback → ${fallbacks.map(nameOf).join(", then ")}`);
}
