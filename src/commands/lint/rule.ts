import type { Severity } from "../../core/index.ts";

export interface LintRule {
  id: string;
  /** A rule whose default is `error` still gives a warning where it is less sure. */
  severity: Severity;
  /** What it finds, in one line. */
  description: string;
  why: string;
  fix: string;
}

export interface LintSettings {
  /** The configured model aliases. Without any, `raw-model-name` finds nothing. */
  aliases: readonly string[];
  /** The time-out of whatever stands in front of the request handlers, in seconds. */
  outerTimeout?: number | undefined;
  /** The user's own functions that call a model, such as `ask` or `llm.ask`. */
  modelFunctions: readonly string[];
  /** The user's own functions that a model calls as tools. An empty list says that there are none. */
  toolFunctions?: readonly string[] | undefined;
}

/** Both count from 1. The column is in UTF-16 units. */
interface Position {
  line: number;
  column: number;
}

export interface Span {
  start: Position;
  /** Just past the last character. */
  end: Position;
}

/** Where a problem with a file as a whole is reported. */
export const FILE_START: Span = { start: { line: 1, column: 1 }, end: { line: 1, column: 1 } };

export interface Problem extends Span {
  rule: string;
  severity: Severity;
  message: string;
}

export function byPosition(a: Span, b: Span): number {
  return a.start.line - b.start.line || a.start.column - b.start.column;
}
