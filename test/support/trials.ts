import { summarise } from "../../src/commands/test/summary.ts";
import { buildReport } from "../../src/core/report.ts";

const GOOD = {
  scenario_id: "any",
  tool_rounds: 1,
  first_completion_kind: "tool_call",
  final_text_present: true,
  initial_verdict: "pass",
  shaping_applied: [],
  final_verdict: "pass",
  disposition: "delivered",
  model_calls: 2,
  verdict: "pass",
  failed: [],
};
const BAD = { ...GOOD, verdict: "fail", failed: ["contains"] };
const NO_TEXT = { final_text_present: false, initial_verdict: "skipped", final_verdict: "skipped" };

/** A trial of each kind: good, rescued by shaping, not judged, or lost at a stage. */
export const TRIALS = {
  good: GOOD,
  rescued: { ...GOOD, initial_verdict: "fail", shaping_applied: ["plain-text"], disposition: "shaped" },
  unjudged: { ...GOOD, final_text_present: "unknown", initial_verdict: "unknown", verdict: "inconclusive" },
  generation: { ...BAD, ...NO_TEXT, disposition: "failed" },
  filtering: { ...BAD, initial_verdict: "fail", final_verdict: "fail", disposition: "suppressed" },
  shaping: { ...BAD, shaping_applied: ["plain-text"], final_verdict: "fail", disposition: "suppressed" },
  delivery: BAD,
  unknown: { ...BAD, final_text_present: "unknown", initial_verdict: "unknown", shaping_applied: "unknown" },
};

export function trialsOf(counts) {
  return Object.entries(counts).flatMap(([kind, count]) => Array(count).fill(TRIALS[kind]));
}

/** A report of `failloud test`, from how many trials of each kind each scenario had. */
export function testReport(scenarios) {
  const items = Object.entries(scenarios).map(([id, { control, ...counts }]) => {
    const trials = trialsOf(counts);
    const verdict = ["fail", "inconclusive"].find((bad) => trials.some((trial) => trial.verdict === bad)) ?? "pass";
    return { id, verdict, findings: [], control, modelKind: "real", trials, summary: summarise(trials) };
  });
  return { ...buildReport("test", items), modelCalls: 0 };
}
