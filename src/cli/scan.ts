import type { Command } from "commander";
import { plural } from "../core/text.ts";
import { printable } from "../report/style.ts";
import { renderReport } from "../report/terminal.ts";
import { inputAt } from "../verify/scan/input.ts";
import { type ScanProgress, scan } from "../verify/scan/scan.ts";
import { loadConfig } from "./config/load.ts";
import { addConfigOption } from "./options.ts";
import { printReport, say } from "./output.ts";

const QUIET_MS = 2000;
const CLEAR_LINE = "\r\x1b[K";

export function define(command: Command): void {
  addConfigOption(command)
    .argument("<file...>", "JSON Lines, JSON or HAR, zipped or not; - is standard input")
    .option("--json", "print the report as JSON")
    .action(async (files: string[], flags: { json?: boolean; config?: string }) => {
      const inputs = files.map(inputAt);
      const { guard } = await loadConfig(flags.config);
      const report = await scan(inputs, guard, progressPrinter()).finally(() => {
        if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
      });
      printReport(report, flags.json, (paint) => renderReport(report, "row", paint));
    });
}

/** Silent for a short scan. Then a terminal gets one line that changes, and a log gets a line now and then. */
function progressPrinter(): (progress: ScanProgress) => void {
  const { isTTY, columns } = process.stderr;
  let due = Date.now() + QUIET_MS;
  return ({ input, bytes, rows }) => {
    if (Date.now() < due) return;
    due = Date.now() + (isTTY ? 200 : 5000);
    const read = input.size ? `${Math.floor((100 * bytes) / input.size)}%` : `${Math.floor(bytes / 2 ** 20)} MB`;
    const line = `${plural(rows, "row")} judged, ${read} of ${printable(input.name)} read`;
    if (isTTY) process.stderr.write(CLEAR_LINE + line.slice(0, (columns || 80) - 1));
    else say(line);
  };
}
