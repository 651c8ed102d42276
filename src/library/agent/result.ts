import type { Finding } from "../../core/index.ts";
import type { OutputStages } from "../output/guard-output.ts";
import type { ToolFailure } from "../tools/tool-failure.ts";

type Reason =
  | "tool-failed"
  | "unknown-tool"
  | "bad-arguments"
  | "over-budget"
  | "aborted"
  | "model-failed"
  | "rejected"
  | "no-answer"
  | "suppressed";

export type ToolOutcome =
  | { outcome: "succeeded"; output: unknown }
  | { outcome: "failed"; error: ToolFailure }
  /** It had begun when the run was cut off, so it may have had its effect. */
  | { outcome: "aborted" }
  | { outcome: "not-run" };

/** A call that the model asked for, and what came of it. */
export type AgentToolCall = { tool: string; input: unknown; round: number } & ToolOutcome;

export interface Trace {
  modelCalls: number;
  toolCalls: AgentToolCall[];
  findings: Finding[];
  /** Present once an answer has reached the output guard. */
  output?: OutputStages;
}

/** Only a run that succeeded has a `text`, so the compiler makes every caller look at `ok`. */
export type AgentResult = ({ ok: true; text: string } | { ok: false; reason: Reason; error: Error }) & Trace;

/** Thrown inside the loop to end the run. It becomes the failing side of the result. */
export class Stop {
  readonly reason: Reason;
  readonly error: Error;

  constructor(reason: Reason, error: Error | string) {
    this.reason = reason;
    this.error = typeof error === "string" ? new Error(error) : error;
  }
}
