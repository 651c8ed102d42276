import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";
import { inputsAt, type ScanReport, ScanSummary, scan, scanView } from "../commands/scan/index.ts";
import { plural } from "../core/index.ts";
import { jsonStream, type View } from "../report/index.ts";
import { loadRuleSettings } from "./config/load.ts";
import { addConfigOption } from "./options.ts";
import { addFormatOptions, conclude, publish } from "./output.ts";
import { Progress } from "./progress.ts";

const QUIET_MS = 2000;
const PRINTED_AT_ONCE = 64 * 1024;

export function define(command: Command): void {
  addFormatOptions(addConfigOption(command))
    .argument("<file...>", "logs, or folders of them; - is standard input")
    .action(scanFiles);
}

async function scanFiles(paths: string[], flags: { json?: boolean; config?: string }): Promise<void> {
  // Left to itself, V8 lets the garbage of a long scan grow to several times what is kept.
  setFlagsFromString("--heap-growing-percent=50");
  const inputs = paths.flatMap(inputsAt);
  const settings = await loadRuleSettings(flags.config);
  const json = flags.json ? jsonStream("scan") : undefined;
  const summary = new ScanSummary();
  const progress = new Progress(QUIET_MS);
  // One pipe makes the total unknown.
  const total = inputs.reduce((sum, { size = Number.NaN }) => sum + size, 0);
  let [rows, bytes, unprinted] = [0, 0, ""];
  const onRead = (size: number): void => {
    bytes += size;
    const read = total ? `${Math.floor((100 * bytes) / total)}%` : `${Math.floor(bytes / 2 ** 20)} MB`;
    progress.show(() => `${plural(rows, "row")} judged, ${read} read`);
  };
  try {
    for await (const scanned of scan(inputs, settings, onRead)) {
      if ("forms" in scanned) {
        summary.addFile(scanned);
        continue;
      }
      summary.add(scanned);
      if (!scanned.item) continue;
      rows++;
      unprinted += json?.add(scanned.item) ?? "";
      if (unprinted.length < PRINTED_AT_ONCE) continue;
      await print(unprinted);
      unprinted = "";
    }
  } finally {
    progress.clear();
  }
  const empty = `No answer by a model is in ${paths.join(", ")}. Check that the log was written.`;
  const report = summary.report(rows === 0 ? empty : undefined);
  const view = (blanked: ScanReport): View => ({ ...scanView(blanked, summary), subject: paths.join(" ") });
  if (!json) return publish(report, view, flags);
  const { version: _version, command: _command, items: _items, ...outcome } = report;
  await print(unprinted + json.end(outcome));
  conclude(report, view, flags);
}

/** Waits for a slow reader, and not for one that has left. */
function print(text: string): Promise<unknown> {
  return new Promise((resolve) => process.stdout.write(text, resolve));
}
