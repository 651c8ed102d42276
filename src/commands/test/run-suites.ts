import { setImmediate } from "node:timers/promises";
import { withGap } from "../../core/index.ts";
import { type Ceilings, runReset, type Session, underCeilings } from "../../harness/index.ts";
import { Trust } from "../../http/index.ts";
import type { RuleSettings } from "../../judge/index.ts";
import { reportOf } from "./items.ts";
import {
  checkRecordable,
  type LoadedSuite,
  modelFor,
  planSuite,
  type Selection,
  type Series,
  saveRecording,
} from "./plan.ts";
import { runTrial } from "./trial.ts";
import type { TestReport, Trial } from "./types.ts";

export interface TestOptions extends Selection, Ceilings {
  /** Keeps what was delivered, and the findings' evidence. */
  text?: boolean;
  settings: RuleSettings;
  onPlan?(series: Series[]): void;
  /** Before each request to a real model. */
  onRealCall?(suite: LoadedSuite): void;
  onTrial?(trial: Trial): void;
  onRecorded?(path: string): void;
}

export async function runSuites(suites: LoadedSuite[], options: TestOptions): Promise<TestReport> {
  const all = suites.flatMap((suite) => planSuite(suite, options));
  if (options.record) checkRecordable(all);
  options.onPlan?.(all);
  return underCeilings(options, async (session) => {
    const trust = suites.some(({ target }) => target?.command) ? new Trust(process.env) : undefined;
    const incomplete = await runAll(all, session, trust, options).finally(trust?.remove);
    const report = reportOf(suites, all, options);
    if (!options.record || session.signal.aborted) return report;

    // Half a recording must not replace a whole one.
    for (const suite of suites.filter((each) => !incomplete.has(each))) {
      const path = saveRecording(suite, all);
      if (path) options.onRecorded?.(path);
    }
    if (incomplete.size === 0) return report;
    return withGap(report, ["A recording was not written.", ...incomplete.values()].join(" "));
  });
}

/** Round by round, so that a run which is cut short is still a fair sample. Gives the recordings that went wrong. */
async function runAll(
  all: Series[],
  session: Session,
  trust: Trust | undefined,
  { settings, onRealCall, onTrial }: TestOptions,
): Promise<Map<LoadedSuite, string>> {
  const incomplete = new Map<LoadedSuite, string>();
  const rounds = Math.max(...all.map(({ trials }) => trials));
  for (let round = 0; round < rounds; round++) {
    for (const series of all.filter(({ trials }) => round < trials)) {
      const { suite, scenario, once } = series;
      if (suite.target?.reset) await runReset(suite.target.reset, session);
      if (session.signal.aborted) return incomplete;
      const model = modelFor(series, round, (request) => {
        onRealCall?.(suite);
        return session.sendToModel(request);
      });
      const results = await runTrial({ suite, scenario, session, settings, trust, once }, model, round + 1);
      // A trial that was cut short says nothing about the target.
      if (session.signal.aborted) return incomplete;
      const { model_calls: calls, verdict } = results.trial;
      const silence = calls === "unknown" && verdict !== "pass" ? `${scenario.id} asked no model.` : undefined;
      const trouble = model.whyInconclusive ?? model.outage ?? silence;
      if (series.runs && trouble) incomplete.set(suite, trouble);
      series.results.push(results);
      onTrial?.(results.trial);
      // Trials in this process need no I/O, and would block the ceiling's timer and Ctrl-C.
      await setImmediate();
    }
  }
  return incomplete;
}
