import type { Command } from "commander";
import { plural } from "../core/text.ts";
import { renderReport } from "../report/terminal.ts";
import { inputAt } from "../verify/scan/input.ts";
import { type ScanProgress, scan } from "../verify/scan/scan.ts";
import { loadRuleSettings } from "./config/load.ts";
import { addConfigOption } from "./options.ts";
import { printReport } from "./output.ts";
import { Progress } from "./progress.ts";

const QUIET_MS = 2000;

export function define(command: Command): void {
  addConfigOption(command)
    .argument("<file...>", "JSON Lines, JSON or HAR, zipped or not; - is standard input")
    .option("--json", "print the report as JSON")
    .action(async (files: string[], flags: { json?: boolean; config?: string }) => {
      const inputs = files.map(inputAt);
      const guard = await loadRuleSettings(flags.config);
      const progress = new Progress(QUIET_MS);
      const report = await scan(inputs, guard, (now) => progress.show(() => describe(now))).finally(progress.clear);
      printReport(report, flags.json, (paint) => renderReport(report, "row", paint));
    });
}

function describe({ input, bytes, rows }: ScanProgress): string {
  const read = input.size ? `${Math.floor((100 * bytes) / input.size)}%` : `${Math.floor(bytes / 2 ** 20)} MB`;
  return `${plural(rows, "row")} judged, ${read} of ${input.name} read`;
}
