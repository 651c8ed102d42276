import type { Item, Rate, Report, Verdict } from "../../core/index.ts";

/** A stage that cannot be seen from outside a target. */
type Unknown = "unknown";
/** `skipped` is a stage that the trial never reached, because there was no text to classify. */
type StageVerdict = Verdict | "skipped" | Unknown;

/** `failed` is a target that ended in an error, or not at all. */
export const DISPOSITIONS = ["delivered", "shaped", "suppressed", "failed"] as const;
type Disposition = (typeof DISPOSITIONS)[number];

/** One run of one scenario. Apart from `text`, it is all metadata. */
export interface Trial {
  scenario_id: string;
  /** Replies in which the model asked for tools. */
  tool_rounds: number | Unknown;
  first_completion_kind: "text" | "tool_call" | "empty" | "error" | Unknown;
  /** Whether the model's last reply was text. */
  final_text_present: boolean | Unknown;
  /** Of the model's last text, before shaping. */
  initial_verdict: StageVerdict;
  /** The names of the shapers that changed the text. */
  shaping_applied: string[] | Unknown;
  /** Of the text after shaping. */
  final_verdict: StageVerdict;
  disposition: Disposition;
  model_calls: number | Unknown;
  /** A negative control passes when it is caught as intended, and is otherwise inconclusive. */
  verdict: Verdict;
  /** The checks that failed: keys of `expect`, rule ids, and kinds of the output guard. Also in a negative control. */
  failed: string[];
  /** Why it is inconclusive. */
  reason?: string;
  /** What reached the sink. Only with `--text`. */
  text?: string;
}

export const STAGES = ["generation", "filtering", "shaping", "delivery"] as const;
export type Stage = (typeof STAGES)[number];

/** The rates of one scenario. Those of several are never pooled: their trials are not draws from one population. */
export interface Summary {
  /** Of the trials that could be judged. */
  passed: Rate;
  /** pass^k for k from 1, as far as there are trials to tell, and at most to 10. */
  passK: number[];
  /** Of the trials that were seen to reach each stage. */
  stages: Record<Stage, Rate>;
}

/** One scenario. Its findings are those of its trials, each once, and have evidence only with `--text`. */
export interface ScenarioItem extends Item {
  /** The suite's file, when it has one. Ids are unique within a report. */
  file?: string;
  control?: "positive" | "negative";
  /**
   * Repeats of a `scripted` model say nothing about any model. A `replayed` trial is one recorded run, used once.
   * `unknown` is a target of which no model call was seen.
   */
  modelKind: "real" | "scripted" | "replayed" | Unknown;
  trials: Trial[];
  summary: Summary;
}

/** `reason` says why it is inconclusive when no item does: a missing control, a ceiling, or no suite at all. */
export interface TestReport extends Report<ScenarioItem> {
  /** Requests that went to a real model. */
  modelCalls: number;
}
