import { addTo } from "../../../core/index.ts";
import {
  argumentsOf,
  closest,
  every,
  isCall,
  keyOf,
  kidsOf,
  type Module,
  type Node,
  receiverOf,
} from "../syntax/tree.ts";
import { declaredElsewhere, exportsOf, imported, importedRoot } from "./imports.ts";
import { explore, memoize } from "./memoize.ts";
import { variableIn, variableOf, writesSeenBy } from "./variables.ts";

const MOST_VALUES = 40;
const EITHER = /^(\|\||\?\?|or)$/;
/** These give back the function or object that they are given. */
const WRAPS = /(^|\.)(checked|partial|wraps|Object\.freeze|fromCallable|traceable|asyncHandler|cache|lru_cache)$/;

/** What an expression may be, once names, imports and choices are seen through. It stops at params and calls. */
export const valuesOf = memoize((node: Node): Node[] => {
  const next = standsFor(node);
  if (next.length === 1 && next[0]) return valuesOf(next[0]);
  return next.length === 0 ? [node] : [...new Set(next.flatMap((value) => valuesOf(value)))].slice(0, MOST_VALUES);
}, []);

function standsFor(node: Node): Node[] {
  const [first, second] = node.kids;
  switch (node.kind) {
    case "name": {
      const writes = writesSeenBy(node);
      return writes.length > 0 ? writes : declaredElsewhere(node, node.name);
    }
    case "assign":
      return second ? [second] : [];
    case "field":
      return node.kids;
    case "import":
      return imported(node);
    case "if":
      return node.kids.slice(1);
    case "op":
      return EITHER.test(node.name) ? node.kids : [];
    case "member": {
      const writes = writesSeenBy(node);
      return writes.length > 0 ? writes : propertyOf(first, node.name);
    }
    case "index":
    case "element":
      return itemsOf(first);
    case "call":
      return callStandsFor(node);
    default:
      return [];
  }
}

function callStandsFor(call: Node): Node[] {
  const [first, second] = argumentsOf(call);
  if (call.name === "require" && first) return [importedRoot(call, first.name)].filter((root) => root !== undefined);
  if (WRAPS.test(call.name) && first) return [first];
  if (isCall(call, /\.bind$/)) return call.kids[0]?.kids ?? [];
  if (!isCall(call, /(\.get|getenv|^env)$/)) return [];
  const key = keyOf(call);
  const stored = key === undefined ? itemsOf(receiverOf(call)) : propertyOf(receiverOf(call), key);
  // A look-up with a default may be that default.
  return second && second.kind !== "field" && second.kind !== "object" ? stored.concat(second) : stored;
}

function itemsOf(collection: Node | undefined): Node[] {
  const items = (collection ? valuesOf(collection) : []).flatMap((value) =>
    value.kind === "object" || value.kind === "list" ? value.kids.slice(0, MOST_VALUES) : [],
  );
  return items.filter(({ kind }) => kind !== "spread");
}

function propertyOf(object: Node | undefined, key: string): Node[] {
  if (!object) return [];
  const own = object.kind === "name" && object.name === "this" ? closest(object, "class") : undefined;
  return (own ? [own] : valuesOf(object)).flatMap((value) => {
    if (value.kind === "object") return kidsOf(value, "field").filter(({ name }) => name === key);
    if (value.kind === "list") return /^\d+$/.test(key) ? value.kids.slice(Number(key), Number(key) + 1) : [];
    if (value === value.module.root) return exportsOf(value, key);
    return classesOf(value).flatMap((owner) => memberOf(owner, key));
  });
}

/** The class that a value is, or is an instance of. */
export const classesOf = memoize((value: Node): Node[] => {
  if (value.kind === "class") return [value];
  if (value.kind === "param" || value.kind === "field") return classesNamed(value, value.type);
  const callees = value.kind === "call" && value.kids[0] ? valuesOf(value.kids[0]) : [];
  if (value.name === "this") return [closest(value, "class")].filter((own) => own !== undefined);
  return callees.flatMap((callee) =>
    callee.kind === "function"
      ? resultsOf(callee).flatMap(valuesOf).flatMap(classesOf)
      : [callee].filter(({ kind }) => kind === "class"),
  );
}, []);

function classesNamed(from: Node, type: string): Node[] {
  return (type.match(/[A-Z]\w*/g) ?? []).flatMap((name) => {
    const writes = variableIn(from.module.root, name)?.writes ?? [];
    const declared = writes.length > 0 ? writes : declaredElsewhere(from, name);
    return declared.flatMap(valuesOf).filter(({ kind }) => kind === "class");
  });
}

/** The class and its bases, as far as they are among the sources. */
export const withBases = memoize((owner: Node) => explore([owner], (one) => classesNamed(one, one.type)), []);

export function memberOf(owner: Node, key: string): Node[] {
  return (
    withBases(owner)
      .map((one) => variableIn(one, key)?.writes ?? [])
      .find((writes) => writes.length > 0) ?? []
  );
}

const returnsByFunction = memoize((module: Module) => {
  const groups = new Map<Node, Node[]>();
  for (const { scope, kids } of every(module, "return")) if (kids[0]) addTo(groups, scope, kids[0]);
  return groups;
}, new Map<Node, Node[]>());

/** The expressions that a function returns or yields. */
export function resultsOf(fn: Node): Node[] {
  return returnsByFunction(fn.module).get(fn) ?? [];
}

/** Whether the name is in capitals, and is not written again. */
export function isConstant(node: Node): boolean {
  return /^\$?_?[A-Z][A-Z\d_]+$/.test(node.name) && (variableOf(node)?.writes.length ?? 0) < 2;
}
