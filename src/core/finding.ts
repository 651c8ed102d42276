/** An `error` may block traffic and fails a report. A `warning` never does either. */
export type Severity = "error" | "warning";

export interface Finding {
  rule: string;
  severity: Severity;
  /** What was seen, where, and what to do next. It quotes no prompt or reply, so it is safe to log. */
  message: string;
  /** A finer class within the rule, such as the kind of a tool failure. */
  kind?: string;
  tool?: string;
  /** The index of the turn concerned, counted from 0. Absent when it is the reply. */
  turn?: number;
  /** What `enforce` does about a cover-up. After a `notice` the answer is delivered, whatever the severity. */
  response?: "notice" | "stop";
  /** The notice would have been a stop, had a write not already succeeded, or had a correction been safe. */
  insteadOfStop?: boolean;
  /** What the reader of the answer is told. It may list values from the answer, so it is treated like `evidence`. */
  notice?: string;
  /** The content behind the finding. Treat it like a prompt: it is stored and logged only on request. */
  evidence?: Evidence[];
}

export interface Evidence {
  text: string;
  /** Offsets into the text of the turn or reply, in UTF-16 units. */
  start?: number;
  end?: number;
}

export function isError(finding: Finding): boolean {
  return finding.severity === "error";
}

/** Whether the guard keeps the reply from the client. */
export function blocks(finding: Finding): boolean {
  return isError(finding) && finding.response !== "notice";
}

export function isNotice(finding: Finding): boolean {
  return finding.response === "notice";
}

/** What may be stored and logged by default. */
export function withoutContent({ evidence: _evidence, notice: _notice, ...metadata }: Finding): Finding {
  return metadata;
}

/** A rule that threw, or was stopped. What it would have found is unknown, so this is never a pass. */
export interface Crash {
  rule: string;
  /** The exception's message, which may quote content. */
  error: string;
  /** It is no bug: the input needs more work than is allowed. */
  isOverBudget?: boolean;
}

/** The `rule` of a crash that took all the built-in rules with it. */
export const ALL_RULES = "all";

export function describeCrash({ rule, error, isOverBudget }: Crash): string {
  const who = rule === ALL_RULES ? "The rules" : `The rule ${rule}`;
  return isOverBudget ? `${who} could not judge this call: ${error}.` : `${who} threw: ${error}`;
}
