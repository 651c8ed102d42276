import type { Command } from "commander";
import { inputAt, type Scanned, ScanSummary, scan } from "../commands/scan/index.ts";
import { EXIT_STATUS, plural } from "../core/index.ts";
import { jsonStream } from "../report/index.ts";
import { loadRuleSettings } from "./config/load.ts";
import { addConfigOption } from "./options.ts";
import { addFormatOptions, publish } from "./output.ts";
import { Progress } from "./progress.ts";

const QUIET_MS = 2000;
const PRINTED_AT_ONCE = 64 * 1024;

export function define(command: Command): void {
  addFormatOptions(addConfigOption(command))
    .argument("<file...>", "JSON Lines, JSON or HAR, zipped or not; - is standard input")
    .action(scanFiles);
}

async function scanFiles(files: string[], flags: { json?: boolean; config?: string }): Promise<void> {
  const inputs = files.map(inputAt);
  const settings = await loadRuleSettings(flags.config);
  const json = flags.json ? jsonStream("scan") : undefined;
  const summary = new ScanSummary();
  const progress = new Progress(QUIET_MS);
  let rows = 0;
  let unprinted = "";
  try {
    for await (const scanned of scan(inputs, settings)) {
      summary.add(scanned.item);
      rows++;
      progress.show(() => describe(scanned, rows));
      unprinted += json?.add(scanned.item) ?? "";
      if (unprinted.length < PRINTED_AT_ONCE) continue;
      await print(unprinted);
      unprinted = "";
    }
  } finally {
    progress.clear();
  }
  const names = inputs.map(({ name }) => name).join(", ");
  const empty = `No exchange, transcript or model call is in ${names}. Check that the log was written.`;
  const report = summary.report(rows === 0 ? empty : undefined);
  if (!json) return publish(report, summary.view, flags);
  process.exitCode = EXIT_STATUS[report.verdict];
  await print(unprinted + json.end({ verdict: report.verdict, reason: report.reason }));
}

/** Waits for a slow reader, and not for one that has left. */
function print(text: string): Promise<unknown> {
  return new Promise((resolve) => process.stdout.write(text, resolve));
}

function describe({ input, bytes }: Scanned, rows: number): string {
  const read = input.size ? `${Math.floor((100 * bytes) / input.size)}%` : `${Math.floor(bytes / 2 ** 20)} MB`;
  return `${plural(rows, "row")} judged, ${read} of ${input.name} read`;
}
