import type { SgNode } from "@ast-grep/napi";
import type { Problem } from "./rule.ts";

export function spanOf(node: SgNode): Pick<Problem, "start" | "end"> {
  const { start, end } = node.range();
  return {
    start: { line: start.line + 1, column: start.column + 1 },
    end: { line: end.line + 1, column: end.column + 1 },
  };
}
