/** `start`, and all that `next` leads to within `depth` steps. */
export function closure<T>(start: T[], next: (item: T) => T[], depth = Infinity): T[] {
  const depths = new Map(start.map((item) => [item, 0]));
  for (const [item, steps] of depths) {
    if (steps < depth) for (const other of next(item)) if (!depths.has(other)) depths.set(other, steps + 1);
  }
  return [...depths.keys()];
}

export function append<K, V>(lists: Map<K, V[]>, key: K, value: V): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
