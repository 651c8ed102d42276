/** Questions lead to further questions. Past this depth the stack is at risk, and the answer is "unknown". */
const DEEPEST = 150;
let depth = 0;

/** Keeps the answer for each subject. A question that comes round to itself, or lies too deep, gets `unknown`. */
export function remembered<Subject extends object, Answer>(
  compute: (subject: Subject) => Answer,
  unknown: Answer,
): (subject: Subject) => Answer {
  const known = new WeakMap<Subject, Answer>();
  return (subject) => {
    if (known.has(subject)) return known.get(subject) as Answer;
    if (depth >= DEEPEST) return unknown;
    known.set(subject, unknown);
    depth++;
    try {
      const answer = compute(subject);
      known.set(subject, answer);
      return answer;
    } finally {
      depth--;
    }
  };
}

const WIDEST = 3000;

/** Everything that can be reached from `start`, nearest first. It stops at a size that only generated code has. */
export function explore<T>(start: Iterable<T>, next: (item: T) => Iterable<T | undefined>, most = WIDEST): T[] {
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
