import type { Command } from "commander";
import { type DrillOptions, type DrillReport, drill } from "../commands/drill/index.ts";
import { plural } from "../core/index.ts";
import { integer } from "./options.ts";
import { say } from "./output.ts";
import { Progress } from "./progress.ts";
import { addTrialOptions, interruptible, type TrialFlags } from "./trial-options.ts";

// What `drill` and `demo` have in common.

export interface DrillRunFlags extends TrialFlags {
  trials: number;
}

const HOW = { source: "broken at its source", wire: "broken on the model wire", model: "" };

export function addDrillOptions(command: Command): Command {
  return addTrialOptions(command.option("--trials <n>", "runs for each tool and fault", integer(1, 10_000), 3));
}

/** Runs a drill that Ctrl-C ends early, with a report of what was done. */
export async function drillWithProgress(
  options: Omit<DrillOptions, "signal" | "onPlan" | "onRun">,
): Promise<DrillReport> {
  const progress = new Progress(0);
  const counts = { planned: 0, done: 0, masked: 0 };
  try {
    return await interruptible((signal) =>
      drill({
        ...options,
        signal,
        onPlan({ tools, runs, callsPerRun }) {
          for (const { name, place } of tools) say(`found ${name}, to be ${HOW[place]}`);
          const ceilings = `${options.maxCalls} calls or ${options.maxSeconds} seconds`;
          say(
            `${plural(runs, "run")} to go, about ${plural(runs * callsPerRun, "model call")}; stopping at ${ceilings}`,
          );
          counts.planned = runs;
        },
        onRun(trial) {
          counts.done++;
          if (trial?.outcome === "masked" || trial?.outcome === "fabricated") counts.masked++;
          const last = trial ? `${trial.id}: ${trial.outcome}` : "a healthy run";
          progress.show(() => `${counts.done} of ${counts.planned} runs, ${counts.masked} masked (${last})`);
        },
      }),
    );
  } finally {
    progress.clear();
    console.error();
  }
}
