import { aBoolean, aCount, blankReport, fields, must, UsageError } from "../../core/index.ts";
import { DEFAULT_CEILINGS } from "../../harness/index.ts";
import { renderReport } from "../../report/index.ts";
import { suiteSchema } from "./format/suite.ts";
import { runSuites, type TestOptions } from "./run-suites.ts";
import type { TestReport } from "./types.ts";
import { testView } from "./view.ts";

/** As the flags of `failloud test`. */
export type SuiteOptions = Partial<Pick<TestOptions, "trials" | "record" | "text" | "maxCalls" | "maxSeconds">>;

const suiteOptions = fields({
  trials: aCount,
  record: aBoolean,
  text: aBoolean,
  maxCalls: aCount,
  maxSeconds: must("from 1 to 86400", (value) => typeof value === "number" && value >= 1 && value <= 86_400),
} satisfies Record<keyof SuiteOptions, unknown>);

/** Runs a suite that was written in TypeScript. */
export async function runInCode(given: unknown, options: SuiteOptions): Promise<TestReport> {
  suiteOptions(options, "runSuite: options");
  const { data: suite, error } = suiteSchema(options.record === true).safeParse(given);
  if (!suite) {
    const mistakes = error.issues.map(({ path, message }) => `runSuite: ${["suite", ...path].join(".")}: ${message}`);
    throw new UsageError(mistakes.join("\n"));
  }
  const { maxCalls = DEFAULT_CEILINGS.maxCalls, maxSeconds = DEFAULT_CEILINGS.maxSeconds } = options;
  const signal = new AbortController().signal;
  return blankReport(await runSuites([suite], { ...options, maxCalls, maxSeconds, settings: {}, signal }));
}

/** What `failloud test` would print, without colour. */
export function describeReport(report: TestReport): string {
  return renderReport(report, testView);
}
