export { compareWithBaseline, readBaseline, withGone } from "./baseline.ts";
export { suiteFields } from "./format/fields.ts";
export { suiteSchema } from "./format/suite.ts";
export { describeReport, runInCode, type SuiteOptions } from "./in-code.ts";
export type { LoadedSuite, Series } from "./plan.ts";
export { runSuites } from "./run-suites.ts";
export { routesOf } from "./targets/external.ts";
export type { TestReport } from "./types.ts";
export { testView } from "./view.ts";
