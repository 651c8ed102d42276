import type { LintRule } from "../rule.ts";
import type { Node, Program } from "../syntax/tree.ts";

export interface Match {
  at: Node;
  message: string;
  /** Code that is not among the sources could make it correct, so it is only a warning. */
  isUnsure?: boolean;
}

export interface CodeRule extends LintRule {
  find(program: Program): Match[];
}
