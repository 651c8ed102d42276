import { type Module, Node, type Program } from "../syntax/tree.ts";

/** Questions lead to further questions. Past this depth the stack is at risk, and the answer is "unknown". */
const DEEPEST = 150;
let depth = 0;

/** Keeps the answer for each subject. A question that comes round to itself, or lies too deep, gets `unknown`. */
export function remembered<Subject extends Node | Module | Program, Answer>(
  compute: (subject: Subject) => Answer,
  unknown: Answer,
): (subject: Subject) => Answer {
  // One weak entry for each node would make every garbage collection slow.
  const byProgram = new WeakMap<Program, Map<Subject, Answer>>();
  return (subject) => {
    const program = programOf(subject);
    let known = byProgram.get(program);
    if (!known) {
      known = new Map();
      byProgram.set(program, known);
    }
    const kept = known.get(subject);
    if (kept !== undefined || known.has(subject)) return kept as Answer;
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

function programOf(subject: Node | Module | Program): Program {
  if (subject instanceof Node) return subject.module.program;
  return "program" in subject ? subject.program : subject;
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
