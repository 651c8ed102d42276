import { existsSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import type { Command } from "commander";
import { walk } from "../commands/lint/index.ts";
import {
  compareWithBaseline,
  type LoadedSuite,
  readBaseline,
  routesOf,
  runSuites,
  type Series,
  type TestReport,
  testView,
  withGone,
} from "../commands/test/index.ts";
import { plural, UsageError } from "../core/index.ts";
import { nameOf } from "../guard/index.ts";
import { describeRoutes } from "../harness/index.ts";
import { loadRuleSettings } from "./config/load.ts";
import { loadSuite, SUITE_NAME } from "./config/suite-file.ts";
import { addConfigOption, integer } from "./options.ts";
import { publish, say } from "./output.ts";
import { Progress } from "./progress.ts";
import { addTrialOptions, interruptible, type TrialFlags } from "./trial-options.ts";

interface TestFlags extends TrialFlags {
  config?: string;
  trials?: number;
  record?: boolean;
  text?: boolean;
  baseline?: string;
}

const NO_SUITE = "No *.failloud.yaml was found, so nothing was tested. `failloud init` writes one.";

export function define(command: Command): void {
  command
    .argument("[path...]", "suites, or folders to search for *.failloud.yaml (default: this folder)")
    .option(
      "--trials <n>",
      "runs of each scenario (default: 3 with a real model, 1 with a script, all that were recorded)",
      integer(1, 10_000),
    )
    .option("--record", "ask the real model, and write each suite's recording")
    .option("--baseline <file>", "compare with a report that was saved with --json")
    .option("--text", "put what was delivered, and the evidence, in the report");
  addConfigOption(addTrialOptions(command)).action(run);
}

async function run(paths: string[], flags: TestFlags): Promise<void> {
  const saved = flags.baseline === undefined ? undefined : readBaseline(flags.baseline);
  const suites = findSuites(paths).map((file) => loadSuite(file, flags.record === true));
  const results = await runWithProgress(suites, flags);
  const report = {
    ...(saved ? withGone(results, saved, paths) : results),
    ...(suites.length === 0 && { reason: NO_SUITE }),
    ...(saved && { baseline: compareWithBaseline(results, saved) }),
  };
  const expectations = suites.flatMap(({ scenarios }) => scenarios.map(({ expect }) => expect));
  publish(report, (blanked) => testView(blanked, expectations), flags);
}

function findSuites(paths: string[]): string[] {
  const { files, unreadable } = walk(paths.length > 0 ? paths : ["."], {
    gitignore: true,
    skips: (path, isFolder) => !isFolder && !SUITE_NAME.test(path),
  });
  const lost = unreadable.find(({ path }) => paths.includes(path) || SUITE_NAME.test(path));
  if (lost) throw new UsageError(`${lost.path}: ${lost.reason} Mend it, or move it away.`);
  for (const { path, reason } of unreadable) say(`${path} was not searched. ${reason}`);
  return files;
}

async function runWithProgress(suites: LoadedSuite[], flags: TestFlags): Promise<TestReport> {
  const { rules, customRules, tools, loop, failureFields } = await loadRuleSettings(flags.config);
  const progress = new Progress(1000);
  const counts = { planned: 0, done: 0, failed: 0 };
  const [announced, said] = [new Set<LoadedSuite>(), new Set<string>()];
  const announce = (lines: string[]): void => {
    progress.clear();
    for (const line of lines.filter((each) => !said.has(each))) {
      said.add(line);
      say(line);
    }
  };
  announce(suites.flatMap(misplacedIn));
  return interruptible((signal) =>
    runSuites(suites, {
      ...flags,
      signal,
      settings: { rules, customRules, tools, loop, failureFields },
      onPlan(all) {
        counts.planned = trialsIn(all);
        // Of a service it is not known beforehand which pages ask a model.
        const real = all.filter(({ kind, suite }) => kind === "real" && !suite.target?.url);
        if (real.length > 0) announce([`${plural(trialsIn(real), "trial")} with a real model`]);
      },
      onRealCall(suite) {
        if (announced.has(suite)) return;
        announced.add(suite);
        announce([...destinationsOf(suite), `stopping at ${flags.maxCalls} calls or ${flags.maxSeconds} seconds`]);
      },
      onTrial({ scenario_id: id, verdict }) {
        counts.done++;
        if (verdict === "fail") counts.failed++;
        progress.show(() => `${counts.done} of ${counts.planned} trials, ${counts.failed} failed (${id}: ${verdict})`);
      },
      onRecorded(path) {
        announce([`recorded ${path}`]);
      },
    }),
  ).finally(progress.clear);
}

/** Every host that a suite's prompts may go to. */
function destinationsOf(suite: LoadedSuite): string[] {
  const { target, model } = suite;
  if (target?.command) return describeRoutes(routesOf(suite, target.command));
  return model.url ? [`model calls → ${nameOf({ url: model.url })}`] : [];
}

/** Only `recording` is relative to the suite, and a command that misses its script would fail with no word of why. */
function misplacedIn({ file = ".", target }: LoadedSuite): string[] {
  const folder = dirname(file);
  const word = target?.command?.find((each) => extname(each) && !existsSync(each) && existsSync(join(folder, each)));
  return word ? [`${file}: commands start in the working folder, which has no ${word}. Run this in ${folder}.`] : [];
}

function trialsIn(all: Series[]): number {
  return all.reduce((sum, { trials }) => sum + trials, 0);
}
