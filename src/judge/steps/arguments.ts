export interface Leaf {
  key: string;
  value: unknown;
}

/** The strings, numbers, flags and nulls in a JSON value, each with its key. */
export function leavesOf(json: unknown): Leaf[] {
  const leaves: Leaf[] = [];
  // A queue and not recursion, since arguments may nest deeper than the stack allows.
  const queue: Leaf[] = [{ key: "", value: json }];
  for (const { key, value } of queue) {
    if (typeof value !== "object" || value === null) leaves.push({ key, value });
    else
      for (const [name, item] of Object.entries(value))
        queue.push({ key: Array.isArray(value) ? key : name, value: item });
  }
  return leaves;
}
