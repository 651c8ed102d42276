import {
  ancestors,
  contains,
  every,
  isCall,
  kidsOf,
  type Module,
  type Node,
  pathOf,
  receiverOf,
  within,
} from "../syntax/tree.ts";
import { callsRunBy, isLog, runBy } from "./calls.ts";
import { toolResultIn } from "./tools.ts";
import { resultsOf } from "./values.ts";
import { allReadsOf, variableOf } from "./variables.ts";

/** A `catch`, or a promise's `.catch(…)`, that does not throw. */
export interface Catch {
  at: Node;
  guarded: Node;
  handler: Node;
  /** The nodes that hold the error. */
  error: Node[];
  /** What the handler gives in place of the result. */
  values: Node[];
}

export function catchesIn(module: Module): Catch[] {
  const statements = every(module, "catch").map((at) => {
    const guarded = at.parent?.kids[0] ?? at;
    // A nested handler may report the outer handler's error.
    const error = [at, ...ancestors(at)].flatMap((one) => (one.kind === "catch" ? allReadsOf(one) : []));
    return { at, guarded, handler: at, error, values: valuesGiven(at, guarded) };
  });
  const promises = every(module, "call").flatMap((at) => {
    const [handler] = isCall(at, /\.catch$/) ? kidsOf(at, "function") : [];
    const guarded = receiverOf(at);
    if (!handler || !guarded) return [];
    return [{ at, guarded, handler, error: allReadsOf(kidsOf(handler, "param")[0]), values: resultsOf(handler) }];
  });
  return [...statements, ...promises].filter(({ handler }) => !within(handler).some(({ kind }) => kind === "throw"));
}

function valuesGiven(at: Node, guarded: Node): Node[] {
  const own = (node: Node): Node[] => runBy(node).filter(({ scope }) => scope === at.scope);
  const returns = own(at).filter(({ kind }) => kind === "return");
  if (returns.length > 0) return returns.map((node) => node.kids[0] ?? node);
  const messages = own(at).flatMap((node) => toolResultIn(node) ?? []);
  if (messages.length > 0) return messages;
  const replaces = (node: Node): boolean => variableOf(node)?.writes.some((write) => contains(guarded, write)) ?? false;
  const assigned = own(at).filter(
    (node) => node.kind === "assign" && node.name !== "+=" && (replaces(node) || pathOf(node.kids[0]) === "ctx.body"),
  );
  // The cause may be added to the value afterwards.
  const extended = own(at).filter(
    (node) => node.name === "+=" && assigned.some((one) => variableOf(one) === variableOf(node)),
  );
  if (assigned.length > 0) return [...assigned, ...extended].flatMap(({ kids }) => kids.slice(1));
  if (!own(guarded).some(({ kind }) => kind === "return")) {
    // The variable keeps what it held before the `try`.
    const earlier = own(guarded).flatMap((node) => (node.kind === "assign" ? (variableOf(node)?.writes ?? []) : []));
    const isIdle = callsRunBy(at).every(isLog) && !own(at).some(({ kind }) => kind === "assign");
    return earlier.flatMap(({ kids, order }) =>
      isIdle && order < guarded.order && kids[1]?.kind !== "list" && kids[1]?.kind !== "object" ? kids.slice(1) : [],
    );
  }
  // The handler falls through, to a last `return` or to the end of the function.
  const blocks = ancestors(at).filter(({ kind, scope }) => kind === "block" && scope === at.scope);
  const rest = blocks.flatMap(({ kids }) => kids.filter(({ order }) => order > at.order));
  if (rest.length === 0) return [at];
  return rest[0]?.kind === "return" ? rest[0].kids : [];
}
