import type { Evidence, Item, Report } from "../../core/index.ts";

/** A model call, a transcript or a session. Its findings are about the turns that no earlier item had. */
export interface ScanItem extends Item {
  file: string;
  line: number;
  /** The place of the first item of its conversation. */
  conversation?: string;
  coverUps?: CoverUp[];
}

/** An answer that was written over a failure, and may not say so. */
export interface CoverUp {
  file: string;
  line: number;
  time?: string;
  tool?: string;
  severity: "error" | "warning";
  answer: string;
  /** The values and claims with no evidence, with offsets into `answer`. */
  unsupported: Evidence[];
  /** What the guard would have done. With `record`, the answer has no room for a notice. */
  guard: "stop" | "notice" | "record";
}

export interface Usage {
  calls: number;
  broken: number;
  coverUps: number;
}

export interface ToolUsage extends Usage {
  tool: string;
  /** Days, in UTC. */
  firstSeen?: string;
  lastSeen?: string;
  /** From this day on, every call was broken. */
  brokenSince?: string;
}

export interface DayUsage extends Usage {
  day: string;
  brokenTools: string[];
}

export interface ScanTotals {
  conversations: number;
  answers: number;
  coverUps: number;
  /** Those of them that are errors. */
  certain: number;
  /** Sessions that were left before any answer, and have no item. */
  unanswered: number;
  /** How many replies the guard would have stopped, added a notice to, or rejected as broken. */
  guard: { stop: number; notice: number; reject: number };
  tools: ToolUsage[];
  days: DayUsage[];
  worst: CoverUp[];
  /** How many files were read in each form. */
  forms: Record<string, number>;
  /** The files that are no logs. */
  skipped: { count: number; first: string[] };
}

export interface ScanReport extends Report<ScanItem> {
  summary: ScanTotals;
}
