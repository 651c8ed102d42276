import type { StandardSchemaV1 } from "@standard-schema/spec";
import { z } from "zod";
import {
  asObject,
  type Budget,
  custom,
  type Finding,
  IN_CODE,
  lazy,
  messageOf,
  parseJson,
  someFunction,
  someText,
  UsageError,
  validate,
} from "../../core/index.ts";
import { broken, contractShape, type ToolContract } from "../../judge/index.ts";
import type { AttemptFailure } from "./attempt-failure.ts";
import { isBudget } from "./tool.ts";
import type { ToolReturn } from "./tool-return.ts";

/** What a good result looks like, and what to do about a bad one. */
export interface Contract<Data = unknown> extends ToolContract {
  /** The tool's name in errors and findings. By default, that of the function or the tool. */
  name?: string;
  /** The statuses that a `Response` may have. By default, any from 200 to 299. */
  statuses?: readonly number[];
  schema?: StandardSchemaV1<unknown, Data>;
  /** How old the data may be. Without `since`, the headers of the `Response` tell its age. */
  maxAge?: { seconds: number; since?(data: Data): Date | string | number };
  /** The last check, on data that has passed all the others. */
  accept?(data: Data): boolean | Promise<boolean>;
  /** Further attempts after a transient failure. Setting this declares that the tool is safe to repeat. */
  retries?: number;
  /** Each retry spends one call from it. By default, the budget that the tool is called with. */
  budget?: Budget;
  /** Hears of every failed attempt and every doubt. If it throws, the call rejects with that error. */
  onFinding?(finding: Finding): void;
}

type CheckedData = { data: unknown; failure?: undefined } | { failure: AttemptFailure };

const MAX_RETRIES = 10;

// An ArkType schema is a function.
const isSchema = (value: unknown): boolean => typeof Object(value)["~standard"]?.validate === "function";

const contractSchema = lazy(() => {
  const between = (least: number, most: number): z.ZodType =>
    z.int(`It must be a whole number from ${least} to ${most}.`).min(least).max(most);
  const age = custom("a number above 0", (value) => typeof value === "number" && value > 0);
  return z
    .strictObject({
      name: someText,
      statuses: z.array(between(100, 599)).min(1),
      schema: custom("a Standard Schema, such as one of Zod, Valibot or ArkType", isSchema),
      maxAge: z.strictObject({ seconds: age, since: someFunction.optional() }),
      accept: someFunction,
      retries: between(0, MAX_RETRIES),
      budget: custom("a Budget", isBudget),
      onFinding: someFunction,
      ...contractShape(IN_CODE),
    } satisfies Record<keyof Contract, z.ZodType>)
    .partial();
});

export function assertContract(contract: Contract): void {
  if (isSchema(contract)) throw new UsageError("checked: the second argument is a contract. Write { schema }.");
  validate(contractSchema(), contract, "checked: contract");
}

/** Applies `schema`, `maxAge` and `accept`, once the rule has let the result through. */
export async function checkData(returned: ToolReturn, { schema, maxAge, accept }: Contract): Promise<CheckedData> {
  const breach = (reason: string, cause: unknown, seen?: string): CheckedData => ({
    failure: { ...broken("contract", reason, seen), cause },
  });
  try {
    const parsed = schema ? await parseWith(schema, returned.payload) : { value: returned.value };
    if (parsed.issues) return breach("it does not match the schema", parsed.issues, describeIssues(parsed.issues));
    const data = parsed.value;
    if (maxAge) {
      const time = maxAge.since
        ? new Date((await maxAge.since(data)) ?? Number.NaN).getTime()
        : timeIn(returned.headers);
      if (Number.isNaN(time)) return breach("its age is unknown, and the contract has a maxAge", data);
      if (Date.now() - time > maxAge.seconds * 1000) return breach("it is older than the contract's maxAge", data);
    }
    return !accept || (await accept(data)) ? { data } : breach("the contract's accept turned it down", data);
  } catch (error) {
    return breach("the contract threw on it", error, messageOf(error));
  }
}

/** Many tools give their JSON as text. */
async function parseWith(schema: StandardSchemaV1, payload: unknown): Promise<StandardSchemaV1.Result<unknown>> {
  const result = await schema["~standard"].validate(payload);
  const json = result.issues && typeof payload === "string" ? parseJson(payload) : undefined;
  return json === undefined ? result : schema["~standard"].validate(json);
}

export function describeIssues(issues: readonly StandardSchemaV1.Issue[]): string {
  const place = ({ path = [] }: StandardSchemaV1.Issue): string =>
    Array.from(path, (step) => String(asObject(step).key ?? step)).join(".");
  return issues.map((issue) => [place(issue), issue.message].filter(Boolean).join(": ")).join("; ");
}

function timeIn(headers: ToolReturn["headers"]): number {
  const modified = headers?.get("last-modified");
  if (modified) return Date.parse(modified);
  // A cache may either keep the original date or count the age.
  return Math.min(Date.parse(headers?.get("date") ?? ""), Date.now() - Number(headers?.get("age")) * 1000);
}
