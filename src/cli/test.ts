import type { Command } from "commander";
import { UsageError } from "../core/errors.ts";
import { plural } from "../core/text.ts";
import { describeRoutes } from "../guard/run/routes.ts";
import { nameOf } from "../guard/upstream.ts";
import { printable } from "../report/style.ts";
import { renderTestHtml } from "../report/test-html.ts";
import { renderTestJunit } from "../report/test-junit.ts";
import { renderTest } from "../report/test-terminal.ts";
import { compareWithBaseline, readBaseline } from "../verify/scenarios/baseline.ts";
import type { SuiteReport } from "../verify/scenarios/items.ts";
import type { LoadedSuite, Series } from "../verify/scenarios/plan.ts";
import { runSuites } from "../verify/scenarios/run-suites.ts";
import { routesOf } from "../verify/scenarios/targets/outside.ts";
import { walk } from "../verify/walk.ts";
import { loadRuleSettings } from "./config/load.ts";
import { loadSuite, SUITE_NAME } from "./config/suite-file.ts";
import { addConfigOption, integer } from "./options.ts";
import { printReport, say, writeOutput } from "./output.ts";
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
    .argument("[paths...]", "suites, or folders to search for *.failloud.yaml (default: this folder)")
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
    ...results,
    ...(suites.length === 0 && { reason: NO_SUITE }),
    ...(saved && { baseline: compareWithBaseline(results, saved) }),
  };
  // The terminal comes first, so that a path which cannot be written loses nothing.
  printReport(report, flags.json, (paint) => renderTest(report, paint));
  if (flags.junit) writeOutput(flags.junit, renderTestJunit(report));
  if (flags.html) writeOutput(flags.html, renderTestHtml(report));
}

function findSuites(paths: string[]): string[] {
  const { files, unreadable } = walk(paths.length > 0 ? paths : ["."], {
    gitignore: true,
    skips: (path, isFolder) => !isFolder && !SUITE_NAME.test(path),
  });
  const lost = unreadable.find(({ path }) => paths.includes(path) || SUITE_NAME.test(path));
  if (lost) throw new UsageError(`${lost.path}: ${lost.reason} Mend it, or move it away.`);
  for (const { path, reason } of unreadable) say(printable(`${path} was not searched. ${reason}`));
  return files;
}

async function runWithProgress(suites: LoadedSuite[], flags: TestFlags): Promise<SuiteReport> {
  const { rules, customRules, tools, loop } = await loadRuleSettings(flags.config);
  const progress = new Progress(1000);
  const counts = { planned: 0, done: 0, failed: 0 };
  return interruptible((signal) =>
    runSuites(suites, {
      ...flags,
      signal,
      settings: { rules, customRules, tools, loop },
      onPlan(all) {
        counts.planned = trialsIn(all);
        saySpending(
          all.filter(({ kind }) => kind === "real"),
          flags,
        );
      },
      onTrial({ scenario_id: id, verdict }) {
        counts.done++;
        if (verdict === "fail") counts.failed++;
        progress.show(() => `${counts.done} of ${counts.planned} trials, ${counts.failed} failed (${id}: ${verdict})`);
      },
      onRecorded(path) {
        progress.clear();
        say(printable(`recorded ${path}`));
      },
    }),
  ).finally(progress.clear);
}

/** Names every host that a prompt may go to, and how much may be spent there. */
function saySpending(real: Series[], { maxCalls, maxSeconds }: TestFlags): void {
  if (real.length === 0) return;
  const routes = real.flatMap(({ suite }) => {
    const { target, model } = suite;
    if (target?.command) return describeRoutes(routesOf(suite, target.command));
    return model.url ? `model calls → ${nameOf({ url: model.url })}` : "the service's own model calls are not counted";
  });
  for (const line of new Set(routes)) say(line);
  say(`${plural(trialsIn(real), "trial")} with a real model; stopping at ${maxCalls} calls or ${maxSeconds} seconds`);
}

function trialsIn(all: Series[]): number {
  return all.reduce((sum, { trials }) => sum + trials, 0);
}
