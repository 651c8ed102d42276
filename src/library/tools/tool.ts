import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { asObject, type Budget } from "../../core/index.ts";

/** A function that a model may call. */
export interface AgentTool<Input = unknown> {
  name: string;
  /** What the tool is for, and what it is not for. The model reads it. */
  description: string;
  /** A JSON Schema, or a Standard Schema that can give one, as those of Zod 4 and ArkType do. */
  parameters: Record<string, unknown> | (StandardSchemaV1<unknown, Input> & StandardJSONSchemaV1<unknown, Input>);
  execute(input: Input, context: ToolContext): unknown;
}

export interface ToolContext {
  signal?: AbortSignal;
  budget?: Budget;
}

/** Every framework hands a tool its signal in an options object, as `fetch` takes one. The AI SDK renames it. */
export function contextIn(args: readonly unknown[]): ToolContext {
  const values = args.map(asObject).flatMap(({ signal, abortSignal, budget }) => [signal, abortSignal, budget]);
  return {
    signal: values.find((value) => value instanceof AbortSignal),
    budget: values.find(isBudget),
  };
}

/** It may come from another copy of this package. */
export function isBudget(value: unknown): value is Budget {
  return typeof asObject(value).spendCall === "function";
}

/** A caller who gives up is no failure of the tool. A signal that times out is one, so it does not throw here. */
export function throwIfCancelled(signal: AbortSignal | undefined): void {
  if (asObject(signal?.reason).name !== "TimeoutError") signal?.throwIfAborted();
}
