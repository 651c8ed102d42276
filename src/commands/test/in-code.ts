import { z } from "zod";
import { blankReport, IN_CODE, MAX_SECONDS, validate } from "../../core/index.ts";
import { DEFAULT_CEILINGS } from "../../harness/index.ts";
import { type RuleSettings, ruleSettingsShape } from "../../judge/index.ts";
import { renderReport } from "../../report/index.ts";
import { suiteSchema } from "./format/suite.ts";
import { runSuites, type TestOptions } from "./run-suites.ts";
import type { TestReport } from "./types.ts";
import { testView } from "./view.ts";

/** As the flags of `failloud test`, and the config's `failureFields`. */
export type SuiteOptions = Partial<Pick<TestOptions, "trials" | "record" | "text" | "maxCalls" | "maxSeconds">> &
  Pick<RuleSettings, "failureFields">;

const suiteOptions = z
  .strictObject({
    trials: IN_CODE.count,
    record: z.boolean(),
    text: z.boolean(),
    maxCalls: IN_CODE.count,
    maxSeconds: z.number().min(1).max(MAX_SECONDS),
    failureFields: ruleSettingsShape(IN_CODE).failureFields,
  } satisfies Record<keyof SuiteOptions, z.ZodType>)
  .partial();

/** Runs a suite that was written in TypeScript. */
export async function runInCode(given: unknown, options: SuiteOptions): Promise<TestReport> {
  validate(suiteOptions, options, "runSuite: options");
  const suite = validate(suiteSchema(options.record === true), given, "runSuite: suite");
  const { maxCalls = DEFAULT_CEILINGS.maxCalls, maxSeconds = DEFAULT_CEILINGS.maxSeconds } = options;
  const signal = new AbortController().signal;
  return blankReport(
    await runSuites([suite], {
      ...options,
      maxCalls,
      maxSeconds,
      settings: { failureFields: options.failureFields },
      signal,
    }),
  );
}

/** What `failloud test` would print, without colour. */
export function describeReport(report: TestReport): string {
  return renderReport(report, testView);
}
