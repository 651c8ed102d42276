/** `start`, and all that `next` leads to, nearest first. It stops once it has found more than `most`. */
export function closure<T>(start: Iterable<T>, next: (item: T) => Iterable<T | undefined>, most = Infinity): T[] {
  const found = new Set(start);
  for (const item of found) {
    if (found.size > most) break;
    for (const further of next(item)) if (further !== undefined) found.add(further);
  }
  return [...found];
}

export function addTo<Key, Value>(groups: Map<Key, Value[]>, key: Key, value: Value): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}
