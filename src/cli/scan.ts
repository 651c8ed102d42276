import type { Command } from "commander";
import { inputAt, jsonView, type Scanned, scan, terminalView } from "../commands/scan/index.ts";
import { countVerdicts, EXIT_STATUS, plural, verdictOf } from "../core/index.ts";
import { painterFor } from "../report/index.ts";
import { loadRuleSettings } from "./config/load.ts";
import { addConfigOption } from "./options.ts";
import { Progress } from "./progress.ts";

const QUIET_MS = 2000;
const PRINTED_AT_ONCE = 64 * 1024;

export function define(command: Command): void {
  addConfigOption(command)
    .argument("<file...>", "JSON Lines, JSON or HAR, zipped or not; - is standard input")
    .option("--json", "print the report as JSON")
    .action(scanFiles);
}

async function scanFiles(files: string[], flags: { json?: boolean; config?: string }): Promise<void> {
  const inputs = files.map(inputAt);
  const settings = await loadRuleSettings(flags.config);
  const view = flags.json ? jsonView() : terminalView(painterFor(process.stdout));
  const progress = new Progress(QUIET_MS);
  const counts = countVerdicts([]);
  let rows = 0;
  let unprinted = "";
  try {
    for await (const scanned of scan(inputs, settings)) {
      counts[scanned.item.verdict]++;
      rows++;
      progress.show(() => describe(scanned, rows));
      unprinted += view.add(scanned.item);
      if (unprinted.length < PRINTED_AT_ONCE) continue;
      await print(unprinted);
      unprinted = "";
    }
  } finally {
    progress.clear();
  }
  const names = inputs.map(({ name }) => name).join(", ");
  const empty = `No exchange, transcript or model call is in ${names}. Check that the log was written.`;
  const verdict = verdictOf(counts);
  process.exitCode = EXIT_STATUS[verdict];
  await print(unprinted + view.end({ verdict, reason: rows === 0 ? empty : undefined }, counts));
}

/** Waits for a slow reader, and not for one that has left. */
function print(text: string): Promise<unknown> {
  return new Promise((resolve) => process.stdout.write(text, resolve));
}

function describe({ input, bytes }: Scanned, rows: number): string {
  const read = input.size ? `${Math.floor((100 * bytes) / input.size)}%` : `${Math.floor(bytes / 2 ** 20)} MB`;
  return `${plural(rows, "row")} judged, ${read} of ${input.name} read`;
}
