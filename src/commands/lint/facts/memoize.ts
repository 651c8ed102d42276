/** Facts depend on further facts. Past this depth the stack could overflow. */
const DEEPEST = 150;
let depth = 0;

/** Computes a fact once for each subject. One that depends on itself, or lies too deep, is taken to be `unknown`. */
export function memoize<Subject extends object, Fact>(
  compute: (subject: Subject) => Fact,
  unknown: Fact,
): (subject: Subject) => Fact {
  const known = new WeakMap<Subject, Fact>();
  return (subject) => {
    if (known.has(subject)) return known.get(subject) as Fact;
    if (depth >= DEEPEST) return unknown;
    known.set(subject, unknown);
    depth++;
    try {
      const fact = compute(subject);
      known.set(subject, fact);
      return fact;
    } finally {
      depth--;
    }
  };
}

const WIDEST = 3000;
const LONGEST = 500;

/**
 * A `closure` that stops at a size, or a number of steps, which only generated code has. Else a question that is asked
 * of every link in a chain would take quadratic time.
 */
export function explore<T>(start: Iterable<T>, next: (item: T) => Iterable<T | undefined>, steps = LONGEST): T[] {
  const found = new Set(start);
  const most = found.size + WIDEST;
  let [taken, visited, endOfStep] = [0, 0, found.size];
  for (const item of found) {
    if (visited++ === endOfStep) [taken, endOfStep] = [taken + 1, found.size];
    if (taken === steps || found.size > most) break;
    for (const further of next(item)) if (further !== undefined) found.add(further);
  }
  return [...found];
}
