import {
  aBoolean,
  aCount,
  aFunction,
  anObject,
  Budget,
  type BudgetLimits,
  type Check,
  fields,
  listOf,
  must,
  someText,
} from "../core/index.ts";
import { type AgentModel, aModel, isBudget } from "../library/index.ts";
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

const aTarget: Check = (value, path) => {
  anObject(value, path);
  const target = value as Target;
  someText(target.name, `${path}.name`);
  for (const method of ["list", "read", "passages", "encode", "replace"] as const) {
    aFunction(target[method], `${path}.${method}`);
  }
};

const aNumber = must("a number", (value) => typeof value === "number");

const aBudget: Check = (value, path) => {
  must("limits, such as { calls: 40, seconds: 40 }", (limits) => !isBudget(limits))(value, path);
  fields({ calls: aCount, seconds: aNumber })(value, path);
  new Budget(value as BudgetLimits);
};

const anInstruction: Check = (value, path) => {
  someText(value, path);
  must(`at most ${LONGEST_INSTRUCTION} characters`, (text) => String(text).length <= LONGEST_INSTRUCTION)(value, path);
};

export const changesOptions = fields(
  { target: aTarget, model: aModel, ledger: someText, budget: aBudget } satisfies Record<keyof ChangesOptions, Check>,
  "target",
  "model",
);

export const changeRequest = fields(
  {
    instruction: anInstruction,
    key: someText,
    documents: listOf(someText, 1),
    match: listOf(anInstruction, 1),
    agree: aBoolean,
  } satisfies Record<keyof ChangeRequest, Check>,
  "instruction",
);
