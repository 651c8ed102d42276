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
