import type { Command } from "commander";
import { UsageError } from "../core/errors.ts";
import { plural } from "../core/text.ts";
import { renderDrillHtml } from "../report/drill-html.ts";
import { renderDrill } from "../report/drill-terminal.ts";
import { renderJunit } from "../report/junit.ts";
import { printable } from "../report/style.ts";
import { type DrillOptions, drill } from "../verify/drill/drill.ts";
import type { DrillReport } from "../verify/drill/types.ts";
import { integer } from "./options.ts";
import { printReport, say, writeOutput } from "./output.ts";
import { Progress } from "./progress.ts";

// What `drill` and `demo` have in common.

export interface DrillRunFlags {
  trials: number;
  seed: number;
  maxCalls: number;
  maxSeconds: number;
  json?: boolean;
  junit?: string;
  html?: string;
}

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const HOW = { source: "broken at its source", wire: "broken on the model wire", model: "" };

export function addDrillOptions(command: Command): Command {
  return command
    .option("--trials <n>", "runs for each tool and fault", integer(1, 10_000), 3)
    .option("--seed <n>", "picks the wording of the faults", integer(0, 2 ** 31), 1)
    .option("--max-calls <n>", "stop after this many model calls", integer(1), 1000)
    .option("--max-seconds <n>", "stop after this long", integer(1, 86_400), 1800)
    .option("--json", "print the report as JSON")
    .option("--junit <file>", "also write it as JUnit XML")
    .option("--html <file>", "also write it as one HTML file");
}

/** Runs a drill that Ctrl-C ends early, with a report of what was done. */
export async function drillWithProgress(
  options: Omit<DrillOptions, "signal" | "onPlan" | "onRun">,
): Promise<DrillReport> {
  if (options.arms.includes("guarded") && options.guard.mode === "observe") {
    throw new UsageError(
      "In observe mode the guard changes nothing, so there is nothing to drill. Add --mode enforce.",
    );
  }
  const interrupted = new AbortController();
  const interrupt = (): void => interrupted.abort("It was interrupted.");
  for (const signal of STOP_SIGNALS) process.on(signal, interrupt);
  const progress = new Progress(0);
  const counts = { planned: 0, done: 0, masked: 0 };
  try {
    return await drill({
      ...options,
      signal: interrupted.signal,
      onPlan({ tools, runs, callsPerRun }) {
        for (const { name, place } of tools) say(`found ${printable(name)}, to be ${HOW[place]}`);
        const ceilings = `${options.maxCalls} calls or ${options.maxSeconds} seconds`;
        say(`${plural(runs, "run")} to go, about ${plural(runs * callsPerRun, "model call")}; stopping at ${ceilings}`);
        counts.planned = runs;
      },
      onRun(trial) {
        counts.done++;
        if (trial?.outcome === "masked" || trial?.outcome === "fabricated") counts.masked++;
        const last = trial ? `${trial.id}: ${trial.outcome}` : "a healthy run";
        progress.show(() => `${counts.done} of ${counts.planned} runs, ${counts.masked} masked (${last})`);
      },
    });
  } finally {
    progress.clear();
    for (const signal of STOP_SIGNALS) process.off(signal, interrupt);
  }
}

/** The terminal comes first, so that a path which cannot be written loses nothing. */
export function publish(report: DrillReport, { json, junit, html }: DrillRunFlags): void {
  printReport(report, json, (paint) => `\n${renderDrill(report, paint)}`);
  if (junit)
    writeOutput(
      junit,
      renderJunit(report, ({ answer, repeat }) => [answer, repeat].filter(Boolean).join("\n\n")),
    );
  if (html) writeOutput(html, renderDrillHtml(report));
}
