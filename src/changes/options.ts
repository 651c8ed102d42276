import { z } from "zod";
import { type BudgetLimits, lazy, someText } from "../core/index.ts";
import type { AgentModel } from "../library/index.ts";
import type { ChangeRequest } from "./change.ts";
import type { Target } from "./target.ts";

export interface ChangesOptions {
  target: Target;
  model: AgentModel;
  /** A `postgres://` URL, or the path of a SQLite file. By default `.failloud/ledger.db` in the program's project. */
  ledger?: string;
  /** For each change. 40 calls and 40 seconds by default. */
  budget?: Pick<BudgetLimits, "calls" | "seconds">;
}

const LONGEST_INSTRUCTION = 2000;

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
