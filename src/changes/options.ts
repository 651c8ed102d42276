import { z } from "zod";
import { type BudgetLimits, budgetLimits, custom, IN_CODE, lazy, someFunction, someText } from "../core/index.ts";
import { type AgentModel, agentModel, isBudget } from "../library/index.ts";
import type { ChangeRequest } from "./change.ts";
import type { Target } from "./target.ts";

export interface ChangesOptions {
  target: Target;
  model: AgentModel;
  /** A `postgres://` URL, or the path of a SQLite file. By default `.failloud/ledger.db`. */
  ledger?: string;
  /** For each change. 40 calls and 40 seconds by default. */
  budget?: Pick<BudgetLimits, "calls" | "seconds">;
}

const LONGEST_INSTRUCTION = 2000;

export const changesOptions = lazy((): z.ZodType => {
  const target = z.object({
    name: someText,
    list: someFunction,
    read: someFunction,
    passages: someFunction,
    encode: someFunction,
    replace: someFunction,
  });
  // Each change gets a budget of its own, so a `Budget` to share will not do.
  const budget = custom("limits, such as { calls: 40, seconds: 40 }", (limits) => !isBudget(limits)).pipe(
    z.strictObject({ calls: IN_CODE.count.optional(), seconds: budgetLimits.shape.seconds }),
  );
  return z.strictObject({
    target,
    model: agentModel(),
    ledger: someText.optional(),
    budget: budget.optional(),
  } satisfies Record<keyof ChangesOptions, z.ZodType>);
});

export const changeRequest = lazy((): z.ZodType => {
  const instruction = someText.max(LONGEST_INSTRUCTION);
  return z.strictObject({
    instruction,
    key: someText.optional(),
    documents: z.array(someText).min(1).optional(),
    match: z.array(instruction).min(1).optional(),
    agree: z.boolean().optional(),
  } satisfies Record<keyof ChangeRequest, z.ZodType>);
});
