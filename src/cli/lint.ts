import type { Command } from "commander";
import { Baseline, DEFAULT_CONFIG, lint, lintView, readSources } from "../commands/lint/index.ts";
import { plural, UsageError } from "../core/index.ts";
import { localFile } from "./config/load.ts";
import { addConfigOption } from "./options.ts";
import { addFormatOptions, publish, say, writeOutput } from "./output.ts";

interface LintFlags {
  config?: string;
  baseline?: string;
  updateBaseline?: boolean;
}

export function define(command: Command): void {
  addFormatOptions(addConfigOption(command))
    .argument("[path...]", "files or folders of TypeScript, JavaScript, Python or PHP", ["."])
    .option("--baseline <file>", "leave out the findings that this file records")
    .option("--update-baseline", "with --baseline, record today's findings in it")
    .action(run);
}

async function run(paths: string[], flags: LintFlags): Promise<void> {
  if (flags.updateBaseline && !flags.baseline) throw new UsageError("--update-baseline needs --baseline FILE.");
  const configFile = flags.config ?? localFile();
  // Most runs have no config, and need not wait for its readers to load.
  const config = configFile ? await (await import("./config/lint.ts")).readLintConfig(configFile) : DEFAULT_CONFIG;
  const baseline = flags.baseline ? new Baseline(flags.baseline, !!flags.updateBaseline) : undefined;
  const found = readSources(paths, config.ignore);
  const report = await lint(found, config, baseline);

  if (flags.baseline && flags.updateBaseline) {
    writeOutput(flags.baseline, String(baseline));
    say(`recorded ${plural(report.baselined, "finding")} in ${flags.baseline}`);
  } else if (baseline?.stale) {
    say(`${plural(baseline.stale, "finding")} in the baseline no longer found; --update-baseline tightens it`);
  }
  publish(report, (blanked) => lintView(blanked, found.sources), flags);
}
