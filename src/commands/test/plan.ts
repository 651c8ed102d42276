import { dirname, resolve } from "node:path";
import { UsageError } from "../../core/index.ts";
import { dotenvSecrets } from "../../harness/index.ts";
import type { Send } from "../../http/index.ts";
import type { Scenario } from "./format/scenario.ts";
import type { Suite } from "./format/suite.ts";
import { type Model, realModel, scriptedModel } from "./models/model.ts";
import { type RecordedRun, readRecording, recordInto, replayedModel, writeRecording } from "./models/recording.ts";
import type { Once } from "./targets/context.ts";
import type { TrialResult } from "./trial.ts";

export interface LoadedSuite extends Suite {
  /** As it was given or found. A recording's path starts from its folder. */
  file?: string;
}

export interface Selection {
  /** For each scenario. By default 3 with a real model, 1 with a script, and all that a recording holds. */
  trials?: number;
  /** Asks the real model, and writes each suite's `recording`. */
  record?: boolean;
}

/** One scenario's trials, and the results so far. */
export interface Series {
  suite: LoadedSuite;
  scenario: Scenario;
  kind: Model["kind"];
  trials: number;
  /** To replay, or as they are recorded. Absent when neither is done. */
  runs?: RecordedRun[];
  results: TrialResult[];
  once?: Once;
}

const REAL_TRIALS = 3;

export function planSuite(suite: LoadedSuite, { trials, record }: Selection): Series[] {
  const path = recordingPath(suite);
  // Also before recording, so that a mistyped path cannot overwrite some other file.
  const recording = path === undefined ? undefined : readRecording(path);
  return suite.scenarios.map((scenario): Series => {
    // A scenario that counts its effect needs that effect in every trial.
    const once = suite.target?.reset || scenario.expect.oneEffect ? undefined : {};
    const series = { suite, scenario, results: [], once };
    if (scenario.script) return { ...series, kind: "scripted", trials: trials ?? 1 };
    if (!recording || record) return { ...series, kind: "real", trials: trials ?? REAL_TRIALS, runs: recording && [] };
    // A recorded run is one sample of the model, however often it is replayed.
    const runs = recording.get(scenario.id) ?? [];
    return { ...series, kind: "replayed", trials: Math.min(trials ?? Infinity, runs.length), runs };
  });
}

export function modelFor({ suite, scenario, kind, runs }: Series, round: number, send: Send): Model {
  if (scenario.script) return scriptedModel(scenario.script);
  if (kind === "replayed") return replayedModel(runs?.[round] ?? []);
  if (!runs) return realModel(send);
  const run: RecordedRun = [];
  runs.push(run);
  return recordInto(run, realModel(send), dotenvSecrets(suite.target?.command ?? [], process.cwd()));
}

/** Refuses, before any model is asked, a run that would record nothing or overwrite its own recording. */
export function checkRecordable(all: Series[]): void {
  const suites = [...new Set(all.filter(({ runs }) => runs).map(({ suite }) => suite))];
  if (suites.length === 0) {
    throw new UsageError(
      "There is nothing to record. Add `recording: FILE` to a suite with a scenario that has no `script`.",
    );
  }
  const paths = suites.map(recordingPath);
  const shared = paths.find((path, index) => paths.indexOf(path) < index);
  if (shared) throw new UsageError(`Two suites would record into ${shared}. Give each its own \`recording\`.`);
}

/** Writes what one suite has recorded, and gives the file's path. */
export function saveRecording(suite: LoadedSuite, all: Series[]): string | undefined {
  const path = recordingPath(suite);
  const recorded = all.flatMap(({ suite: own, kind, scenario, runs }) =>
    own === suite && kind === "real" && runs ? [[scenario.id, runs] as const] : [],
  );
  if (path === undefined || recorded.length === 0) return undefined;
  writeRecording(path, new Map(recorded));
  return path;
}

function recordingPath({ file = ".", recording }: LoadedSuite): string | undefined {
  return recording && resolve(dirname(file), recording);
}
