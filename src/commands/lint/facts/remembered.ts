import { closure } from "../../../core/index.ts";
import { type Module, Node, type Program } from "../syntax/tree.ts";

/** Questions lead to further questions. Past this depth the stack is at risk, and the answer is "unknown". */
const DEEPEST = 150;
/** Stands for an answer of `undefined`. */
const NOTHING = Symbol();
let depth = 0;
let questions = 0;

/** Keeps the answer for each subject. A question that comes round to itself, or lies too deep, gets `unknown`. */
export function remembered<Subject extends Node | Module | Program, Answer>(
  compute: (subject: Subject) => Answer,
  unknown: Answer,
): (subject: Subject) => Answer {
  const question = questions++;
  return (subject) => {
    // Arrays by a node's order are several times faster than maps by its identity.
    const isNode = subject instanceof Node;
    const { answers } = isNode ? subject.module : subject;
    answers[question] ??= new Array(isNode ? subject.module.nodes.length : 1);
    const known = answers[question];
    const at = isNode ? subject.order : 0;
    const kept = known[at];
    if (kept !== undefined) return (kept === NOTHING ? undefined : kept) as Answer;
    if (depth >= DEEPEST) return unknown;
    known[at] = unknown ?? NOTHING;
    depth++;
    try {
      const answer = compute(subject);
      known[at] = answer ?? NOTHING;
      return answer;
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
