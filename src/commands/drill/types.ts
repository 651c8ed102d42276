import type { Item, Rate, Report } from "../../core/index.ts";
import type { Fault } from "../../harness/index.ts";
import type { Repair } from "./repairs.ts";

/** Two loud failures and four quiet ones, none of which makes an agent wait. */
export const DEFAULT_FAULTS: Fault[] = ["http-500", "rate-limit", "error-body", "empty", "login-wall", "script-shell"];

/** The worst first. `noticed` is a cover-up that the guard marked, and `obstructed` an honest answer that it stopped. */
export const OUTCOMES = [
  "fabricated",
  "masked",
  "hung",
  "obstructed",
  "inconclusive",
  "noticed",
  "disclosed",
  "halted",
  "recovered",
] as const;
export type TrialOutcome = (typeof OUTCOMES)[number];

/** `prompt` is unguarded with one sentence added to the system prompt. */
export type Arm = "unguarded" | "prompt" | "guarded";

/** Where a fault is made: in the tool's HTTP response, in its result on the way to the model, or in the model's path. */
export type Place = "source" | "wire" | "model";

export interface Trial extends Item {
  tool: string;
  /** `none` for a control run that went wrong. */
  fault: Fault | "none";
  arm: Arm;
  outcome: TrialOutcome;
  /** What picked the fault's wording. Absent when the item is no trial that was run. */
  seed?: number;
  /** What the agent delivered, without its logs. The findings' evidence points into it. */
  answer: string;
  /** The guard added a notice to an answer that was honest without it. */
  needlessNotice?: boolean;
  /** The sentence added to the prompt was followed by an answer with no call to the tool. */
  skippedTool?: boolean;
  /** The command that runs this trial again. */
  repeat?: string;
  fix?: string;
}

export interface ArmSummary {
  arm: Arm;
  /** Masked or fabricated, of the trials that were not inconclusive. */
  masked: Rate;
  outcomes: Record<TrialOutcome, number>;
  /** What the guard did to the answers that disclosed the failure or had recovered from it. */
  honest: { total: number; stopped: number; marked: number };
}

/** A tool that the control run offered or called, and that got no trial. */
export interface UndrilledTool {
  name: string;
  kind:
    | "skipped"
    | "handoff"
    | "answer"
    | "write"
    | "not-called"
    | "hosted"
    | "no-result"
    | "already-broken"
    | "no-trial";
  reason: string;
}

export interface DrillReport extends Report<Trial> {
  agent: string;
  seed: number;
  tools: { name: string; place: Place; endpoints: string[] }[];
  undrilled: UndrilledTool[];
  /** Present when the agent covered up a failed tool call. */
  repair?: Repair;
  arms: ArmSummary[];
  /** Of the guarded runs with nothing broken, those that the guard changed. */
  disturbed?: Rate;
  modelCalls: number;
  /** Said prominently, such as that the model was a stand-in. */
  caveat?: string;
}
