import type { z } from "zod";
import { toJsonSchema } from "../../../core/index.ts";
import { type SuiteFields, suiteFields } from "./fields.ts";
import { mistakesIn } from "./mistakes.ts";

/** Each scenario has been given the suite's context. */
export type Suite = Pick<SuiteFields, "target" | "model" | "recording" | "scenarios">;

/** The one schema of a suite, in YAML and in TypeScript. Unless it is to `record`, a replayed model need not be named. */
export function suiteSchema(record: boolean): z.ZodType<Suite> {
  return suiteFields.transform((given, context): Suite => {
    const { target, model, recording, scenarios, ...shared } = given;
    const suite = { target, model, recording, scenarios: scenarios.map((own) => ({ ...shared, ...own })) };
    for (const mistake of mistakesIn(given, suite.scenarios, !!recording && !record)) {
      context.addIssue({ code: "custom", ...mistake });
    }
    return suite;
  });
}

/** For editors. It ships as suite.schema.json, which a test keeps equal to this. */
export function suiteJsonSchema(): object {
  return toJsonSchema(suiteFields.meta({ title: "A failloud suite" }));
}
