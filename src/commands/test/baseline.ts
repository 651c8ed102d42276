import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import {
  asObject,
  type Counts,
  contains,
  decodeText,
  fisher,
  holm,
  isBlank,
  messageOf,
  parseJson,
  type Rate,
  trialsToTell,
  UsageError,
} from "../../core/index.ts";
import { lostAt, type Staged, summarise } from "./summary.ts";
import { type ScenarioItem, STAGES, type Stage, type TestReport } from "./types.ts";

export type Change = "better" | "worse" | "not-enough-data";

export interface ScenarioChange {
  id: string;
  change: Change;
  before: Rate;
  after: Rate;
  /** Adjusted for the number of scenarios. Absent when a side has too few trials to be compared. */
  p?: number;
  /** With `better` and `worse`: the stage at which the share of failed trials moved most. */
  stage?: Stage | "unknown";
  /** With `not-enough-data`: roughly how many trials on each side would show this difference, or one of 10 points. */
  trialsNeeded?: number;
}

export interface Comparison {
  /** One worse scenario makes the whole worse, whatever else got better. */
  change: Change;
  scenarios: ScenarioChange[];
  /** The ids of scenarios that only one of the two reports has. */
  added: string[];
  removed: string[];
}

/** What a comparison needs of a report. */
interface Results {
  items: { id: string; file?: string; control?: string; trials: Staged[] }[];
}

/** For the whole suite, however many scenarios it has. */
const LEVEL = 0.05;
/** Three runs never make a trend, even against a baseline of hundreds. */
const FEWEST_TRIALS = 4;
const SMALLEST_CHANGE = 0.1;
const GONE = "scenario-gone";

const verdict = z.enum(["pass", "fail", "inconclusive"]);
const unknown = z.literal("unknown");
const stageVerdict = z.enum([...verdict.options, "skipped", "unknown"]);
const trial = z.object({
  verdict,
  final_text_present: z.boolean().or(unknown),
  initial_verdict: stageVerdict,
  shaping_applied: z.array(z.string()).or(unknown),
  final_verdict: stageVerdict,
});
const SavedReport = z.object({
  version: z.literal(1),
  command: z.literal("test"),
  items: z.array(
    z.object({
      id: z.string(),
      file: z.string().optional(),
      control: z.string().optional(),
      findings: z.array(z.object({ rule: z.string() })).optional(),
      trials: z.array(trial),
    }),
  ),
});

export function readBaseline(path: string): Results {
  const fix = "Save one with: failloud test --json > baseline.json";
  let text: string;
  try {
    text = decodeText(readFileSync(path));
  } catch (error) {
    throw new UsageError(`Cannot read the baseline ${path}: ${messageOf(error)}. ${fix}`);
  }
  const json = parseJson(text);
  const { data } = SavedReport.safeParse(json);
  // A scenario that had gone when this was saved is not missed again.
  if (data) return { items: data.items.filter(({ findings }) => !findings?.some(({ rule }) => rule === GONE)) };
  if (isBlank(text)) {
    throw new UsageError(
      `The baseline ${path} is empty. A shell empties the file after \`>\` before it is read. ${fix}`,
    );
  }
  const advice =
    Number(asObject(json).version) > 1
      ? "A later release saved it. Upgrade failloud, or save another with: failloud test --json > other.json"
      : fix;
  throw new UsageError(`The baseline ${path} is not a report of \`failloud test\` in format 1. ${advice}`);
}

export function compareWithBaseline(report: Results, saved: Results): Comparison {
  const [now, then] = [trialsById(report), trialsById(saved)];
  const pairs = [...now].flatMap(([id, trials]) => {
    const earlier = then.get(id);
    if (!earlier) return [];
    return { id, earlier, trials, before: summarise(earlier).passed, after: summarise(trials).passed };
  });
  const tested = pairs.filter(({ before, after }) => Math.min(before.total, after.total) >= FEWEST_TRIALS);
  const pValues = holm(tested.map(({ before, after }) => fisher(before, after)));

  const scenarios = pairs.map((pair): ScenarioChange => {
    const { id, before, after, earlier, trials } = pair;
    const p = pValues[tested.indexOf(pair)];
    if (p === undefined || p > LEVEL) {
      const trialsNeeded = trialsNeededFor(before, after, LEVEL / pairs.length);
      return { id, change: "not-enough-data", before, after, p, trialsNeeded };
    }
    return shareOf(after) > shareOf(before)
      ? { id, change: "better", before, after, p, stage: stageOfLoss(trials, earlier) }
      : { id, change: "worse", before, after, p, stage: stageOfLoss(earlier, trials) };
  });
  const found = (["worse", "better"] as const).find((change) => scenarios.some((each) => each.change === change));
  return {
    change: found ?? "not-enough-data",
    scenarios,
    added: [...now.keys()].filter((id) => !then.has(id)),
    removed: [...then.keys()].filter((id) => !now.has(id)),
  };
}

/** Fails the report for each scenario of the baseline that is no longer under the `paths` that were searched. */
export function withGone(report: TestReport, saved: Results, paths: string[]): TestReport {
  // An id that two suites share has its file before it.
  const bare = ({ id, file }: Results["items"][number]): string =>
    file && id.startsWith(`${file}: `) ? id.slice(file.length + 2) : id;
  const isSame = (a?: string, b?: string): boolean => resolve(a ?? "") === resolve(b ?? "");
  const wasSearched = (file?: string): boolean =>
    paths.length === 0 ||
    (file !== undefined && paths.some((path) => isSame(path, file) || contains(resolve(path), resolve(file))));
  const isShared = (old: Results["items"][number]): boolean => bare(old) !== old.id;
  const gone = saved.items.filter(
    (old) =>
      wasSearched(old.file) &&
      !report.items.some((item) => bare(item) === bare(old) && (!isShared(old) || isSame(item.file, old.file))),
  );
  const message =
    "It is in the baseline, and no suite has it any more. Put it back, or save a new baseline if it was meant to go.";
  const items = gone.map(
    ({ id, file }): ScenarioItem => ({
      id,
      file,
      verdict: "fail",
      findings: [{ rule: GONE, severity: "error", message }],
      modelKind: "unknown",
      trials: [],
      summary: summarise([]),
    }),
  );
  return gone.length === 0 ? report : { ...report, verdict: "fail", items: [...report.items, ...items] };
}

/** A negative control measures the suite, not the agent. */
function trialsById({ items }: Results): Map<string, Staged[]> {
  return new Map(items.filter(({ control }) => control !== "negative").map(({ id, trials }) => [id, trials]));
}

function stageOfLoss(better: Staged[], worse: Staged[]): Stage | "unknown" {
  const lost = (trials: Staged[], stage: string): number =>
    trials.filter((trial) => trial.verdict === "fail" && lostAt(trial) === stage).length /
    trials.filter((trial) => trial.verdict !== "inconclusive").length;
  const growth = (stage: string): number => lost(worse, stage) - lost(better, stage);
  return ([...STAGES, "unknown"] as const).reduce((most, stage) => (growth(stage) > growth(most) ? stage : most));
}

function trialsNeededFor(before: Counts, after: Counts, level: number): number {
  const [a, b] = [shareOf(before), shareOf(after)];
  const gap = Math.max(Math.abs(a - b), SMALLEST_CHANGE);
  const low = Math.min(Math.max(0, (a + b - gap) / 2), 1 - gap);
  return trialsToTell(low, low + gap, level);
}

/** With nothing known, a half is the share that needs most trials. */
function shareOf({ count, total }: Counts): number {
  return total === 0 ? 0.5 : count / total;
}
