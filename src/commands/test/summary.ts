import { passK, type Rate, rateOf } from "../../core/index.ts";
import { STAGES, type Stage, type Summary, type Trial } from "./types.ts";

export type Staged = Pick<
  Trial,
  "verdict" | "final_text_present" | "initial_verdict" | "shaping_applied" | "final_verdict"
>;

const LARGEST_K = 10;

/** Whether a trial got through a stage. `undefined` when it did not reach it, or that cannot be seen. */
const GOT_THROUGH: Record<Stage, (trial: Staged) => boolean | undefined> = {
  generation: ({ final_text_present: hasText }) => (hasText === "unknown" ? undefined : hasText),
  filtering: (trial) => isPass(trial.initial_verdict),
  shaping: (trial) => (wasShaped(trial) ? isPass(trial.final_verdict) : undefined),
  delivery: (trial) => (stoppedAt(trial) ? undefined : isPass(trial.verdict)),
};

export function summarise(trials: Staged[]): Summary {
  const rate = (outcomeOf: (trial: Staged) => boolean | undefined): Rate => {
    const outcomes = trials.map(outcomeOf).filter((outcome) => outcome !== undefined);
    return rateOf(outcomes.filter(Boolean).length, outcomes.length);
  };
  const passed = rate((trial) => isPass(trial.verdict));
  return {
    passed,
    passK: Array.from({ length: Math.min(passed.total, LARGEST_K) }, (_, index) => passK(passed, index + 1)),
    stages: Object.fromEntries(STAGES.map((stage) => [stage, rate(GOT_THROUGH[stage])])) as Summary["stages"],
  };
}

/** Where a failed trial went wrong. A failure is put down to delivery only if the stages before it could be seen. */
export function lostAt(trial: Staged): Stage | "unknown" {
  return stoppedAt(trial) ?? (trial.initial_verdict === "unknown" ? "unknown" : "delivery");
}

function stoppedAt(trial: Staged): Stage | undefined {
  if (trial.final_text_present === false) return "generation";
  if (trial.final_verdict !== "fail") return undefined;
  if (wasShaped(trial)) return "shaping";
  return trial.initial_verdict === "fail" ? "filtering" : undefined;
}

function wasShaped({ shaping_applied: shapers }: Staged): boolean {
  return shapers !== "unknown" && shapers.length > 0;
}

function isPass(verdict: string): boolean | undefined {
  return verdict === "pass" || verdict === "fail" ? verdict === "pass" : undefined;
}
