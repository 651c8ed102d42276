import { closure } from "../../../core/index.ts";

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

/** A `closure` that stops at a size which only generated code has. */
export function explore<T>(start: Iterable<T>, next: (item: T) => Iterable<T | undefined>): T[] {
  return closure(start, next, WIDEST);
}
