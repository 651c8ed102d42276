import {
  aFunction,
  anObject,
  aString,
  Budget,
  type BudgetLimits,
  type Check,
  fields,
  listOf,
  must,
  oneOf,
  someText,
  UsageError,
} from "../../core/index.ts";
import { type GuardOptions, guardOptions } from "../fetch/options.ts";
import { OUTPUT_POLICY, type OutputPolicy } from "../output/options.ts";
import { type AgentTool, isBudget } from "../tools/tool.ts";
import { type AgentModel, aModel } from "./model.ts";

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

const aToolName = must(
  "up to 64 letters, digits, _ or -",
  (name) => typeof name === "string" && /^[\w-]{1,64}$/.test(name),
);

/** A tool may have more fields, for other frameworks. */
const aTool: Check = (value, path) => {
  anObject(value, path);
  const { name, description, parameters, execute } = value as AgentTool;
  aToolName(name, `${path}.name`);
  someText(description, `${path}.description`);
  // ArkType's schemas are functions.
  must("a JSON Schema or a Standard Schema", (schema) => Object(schema) === schema)(parameters, `${path}.parameters`);
  aFunction(execute, `${path}.execute`);
};

const someTools: Check = (value, path) => {
  listOf(aTool)(value, path);
  const twice = (value as AgentTool[])
    .map(({ name }) => name)
    .find((name, index, names) => names.indexOf(name) < index);
  if (twice) throw new UsageError(`${path} has two tools named ${twice}. Rename one.`);
};

export const agentOptions = fields(
  {
    model: aModel,
    prompt: someText,
    system: aString,
    history: listOf(fields({ role: oneOf(["user", "assistant"]), content: someText }, "role", "content")),
    tools: someTools,
    budget: anObject,
    onToolFailure: oneOf(["stop", "tell-model"]),
    output: fields(OUTPUT_POLICY),
    guard: guardOptions,
    signal: must("an AbortSignal", (value) => value instanceof AbortSignal),
  } satisfies Record<keyof AgentOptions, Check>,
  "model",
  "prompt",
);

export function budgetOf({ budget = {} }: AgentOptions): Budget {
  if (isBudget(budget)) return budget;
  return new Budget({ ...budget, calls: budget.calls ?? 20, seconds: budget.seconds ?? 300 });
}
