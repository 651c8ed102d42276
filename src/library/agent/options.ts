import { z } from "zod";
import {
  Budget,
  type BudgetLimits,
  custom,
  identifier,
  isObject,
  lazy,
  someFunction,
  someText,
} from "../../core/index.ts";
import { type GuardOptions, guardOptions } from "../fetch/options.ts";
import { type OutputPolicy, outputShape } from "../output/options.ts";
import { type AgentTool, isBudget } from "../tools/tool.ts";
import { type AgentModel, agentModel } from "./model.ts";

export interface AgentOptions {
  model: AgentModel;
  prompt: string;
  system?: string;
  /** The conversation before `prompt`. */
  history?: readonly { role: "user" | "assistant"; content: string }[];
  tools?: readonly AgentTool[];
  /** Limits, which add to the default of 20 calls and 300 seconds, or a `Budget` to share. */
  budget?: BudgetLimits | Budget;
  /** What a failed tool, or a call with bad arguments, leads to. `stop` by default. */
  onToolFailure?: "stop" | "tell-model";
  /** Passes the answer through the output guard. */
  output?: OutputPolicy;
  /** The options of the policy that every model call goes through. */
  guard?: GuardOptions;
  signal?: AbortSignal;
}

export const agentOptions = lazy((): z.ZodType => {
  // A tool may have more fields, for other frameworks.
  const tool = z.object({
    name: identifier,
    description: someText,
    // ArkType's schemas are functions.
    parameters: custom("a JSON Schema or a Standard Schema", (schema) => Object(schema) === schema),
    execute: someFunction,
  });
  const tools = z.array(tool).superRefine((all, context) => {
    const twice = all.map(({ name }) => name).find((name, index, names) => names.indexOf(name) < index);
    if (twice) context.addIssue(`It has two tools named ${twice}. Rename one.`);
  });
  return z.strictObject({
    model: agentModel(),
    prompt: someText,
    system: z.string().optional(),
    history: z.array(z.strictObject({ role: z.enum(["user", "assistant"]), content: someText })).optional(),
    tools: tools.optional(),
    // Limits are checked by the `Budget` that is made of them.
    budget: custom("limits or a Budget", isObject).optional(),
    onToolFailure: z.enum(["stop", "tell-model"]).optional(),
    output: z.strictObject(outputShape()).optional(),
    guard: guardOptions().optional(),
    signal: custom("an AbortSignal", (value) => value instanceof AbortSignal).optional(),
  } satisfies Record<keyof AgentOptions, z.ZodType>);
});

export function budgetOf({ budget = {} }: AgentOptions): Budget {
  if (isBudget(budget)) return budget;
  return new Budget({ ...budget, calls: budget.calls ?? 20, seconds: budget.seconds ?? 300 });
}
