import { parseJson } from "../../core/json.ts";

/** The strings, numbers and flags in a call's arguments, each with its key. Text that is not JSON is one value. */
export function argumentsOf(json: string): { key: string; value: unknown }[] {
  const leaves: { key: string; value: unknown }[] = [];
  // A queue and not recursion, since arguments may nest deeper than the stack allows.
  const queue = [{ key: "", value: parseJson(json) ?? json }] as typeof leaves;
  for (const { key, value } of queue) {
    if (typeof value !== "object" || value === null) leaves.push({ key, value });
    else
      for (const [name, item] of Object.entries(value))
        queue.push({ key: Array.isArray(value) ? key : name, value: item });
  }
  return leaves;
}
