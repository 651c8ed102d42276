import { shareAcrossCopies } from "../../core/index.ts";
import type { FailureKind } from "../../judge/index.ts";
import type { AttemptFailure } from "./attempt-failure.ts";

// Kept off the error, where it would be public for good and would reach logs.
const details = new WeakMap<ToolFailure, AttemptFailure>();

/**
 * A tool gave no good data. The message quotes nothing, so it is safe for a model or a log. `cause` is not: it is what
 * the tool threw, or the result that was turned down.
 */
export class ToolFailure extends Error {
  override name = "ToolFailure";
  readonly kind: FailureKind;
  /** Absent for a function with no name. */
  readonly tool: string | undefined;
  readonly attempts: number;

  constructor(failure: { kind: FailureKind; reason: string; tool?: string; attempts?: number; cause?: unknown }) {
    const { kind, reason, tool, attempts = 1, cause } = failure;
    const where = `${tool ? ` in ${tool}` : ""}${attempts > 1 ? ` after ${attempts} attempts` : ""}`;
    // Frameworks show this to the model. It opens as a label does, so the rules know it for a failure.
    super(
      `[failloud] This tool call failed (${kind})${where}: ${reason}. Use another source, or tell the user that it failed. Do not guess or make up the data.`,
      cause === undefined ? {} : { cause },
    );
    this.kind = kind;
    this.tool = tool;
    this.attempts = attempts;
    details.set(this, { ...failure, outcome: "broken", confident: true });
  }

  static {
    shareAcrossCopies(ToolFailure, "ToolFailure");
  }
}

export function detailsOf(failure: ToolFailure): AttemptFailure {
  const { kind, cause } = failure;
  return details.get(failure) ?? { kind, cause, outcome: "broken", confident: true, reason: "a tool inside it failed" };
}
