export { Baseline } from "./baseline.ts";
export { renderAnnotations } from "./github.ts";
export type { Invariant } from "./invariants.ts";
export { BUILT_IN_RULES, DEFAULT_CONFIG, type LintConfig, lint } from "./lint.ts";
export { compilePattern } from "./pattern.ts";
export { renderSarif } from "./sarif.ts";
export { matcherOf, readSources } from "./sources.ts";
export { renderLint, renderLintSummary } from "./view.ts";
export { contains, pathFrom, walk, whyUnreadable } from "./walk.ts";
