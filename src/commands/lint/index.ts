export { Baseline } from "./baseline.ts";
export type { Invariant } from "./invariants.ts";
export { BUILT_IN_RULES, DEFAULT_CONFIG, type LintConfig, lint } from "./lint.ts";
export { compilePattern } from "./pattern.ts";
export { matcherOf, readSources } from "./sources.ts";
export { lintView } from "./view.ts";
export { walk, whyUnreadable } from "./walk.ts";
