import { z } from "zod";
import { budgetLimits, custom, IN_CODE, someFunction, someText } from "../core/index.ts";
import { agentModel, isBudget } from "../library/index.ts";
import type { ChangesOptions } from "./options.ts";

export function changesOptions(): z.ZodType {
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
}
