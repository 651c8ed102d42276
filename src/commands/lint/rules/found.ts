import type { LintRule } from "../rule.ts";
import type { Node, Program } from "../syntax/tree.ts";

export interface Found {
  at: Node;
  message: string;
  /** Something that the source does not show could make it right, so it is only a warning. */
  isUnsure?: boolean;
}

export interface Check extends LintRule {
  find(program: Program): Found[];
}
