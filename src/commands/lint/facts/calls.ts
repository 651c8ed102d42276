import { addTo } from "../../../core/index.ts";
import {
  ancestors,
  argumentsOf,
  every,
  isCall,
  kidsOf,
  lastName,
  type Module,
  type Node,
  type Program,
  receiverOf,
} from "../syntax/tree.ts";
import { explore, memoize } from "./memoize.ts";
import { memberOf, resultsOf, valuesOf } from "./values.ts";
import { variableIn } from "./variables.ts";

export const CONSTRUCTORS = ["constructor", "__init__", "__construct"];
/** Calls that run the function which they are given by name, before the caller goes on. */
const RUNS_ITS_ARGUMENT =
  /(^|\.)(map|flatMap|forEach|each|then|starmap|imap|submit|to_thread|run_in_executor|run_in_threadpool|array_map|array_walk|call_user_func(_array)?|pMap|call|retry|withRetry)$/;
/** Calls whose callback runs later, outside the current request or call. */
const DEFERS =
  /(^|\.)(setTimeout|setInterval|setImmediate|queueMicrotask|after|afterResponse|defer|waitUntil|dispatch|enqueue|add_task|create_task|Thread|schedule|register_shutdown_function|(queue|jobs)\.(add|push)|tool|registerTool|listen)$/;

/** The functions that an expression may stand for. PHP also names them by a string, or by `[$object, "method"]`. */
export function functionsOf(node: Node | undefined): Node[] {
  return (node ? valuesOf(node) : []).flatMap((value) => {
    if (value.kind === "function") return value.parent ? [value] : [];
    if (value.kind === "class") return CONSTRUCTORS.flatMap((name) => memberOf(value, name));
    if (value.module.family !== "php") return [];
    const [object, method] = value.kids;
    const owner =
      value.kind === "list" && object?.name === "this" && ancestors(value).find(({ kind }) => kind === "class");
    const writes = owner && method ? memberOf(owner, method.name) : variableIn(value.module.root, value.name)?.writes;
    return owner || value.kind === "text" ? (writes ?? []).filter(({ kind }) => kind === "function") : [];
  });
}

/** The functions among the sources that a call may run. */
export const targetsOf = memoize((call: Node): Node[] => {
  const direct = functionsOf(call.kids[0]);
  if (direct.length > 0) return direct;
  return RUNS_ITS_ARGUMENT.test(call.name) ? callbacksOf(call).filter((fn) => fn.parent !== call) : methodsLike(call);
}, []);

/** Like `functionsOf`, but for `safely(read)` both `read` and the function that `safely` returns. */
export function wrappedFunctionsOf(node: Node | undefined): Node[] {
  const wrappers = (node ? valuesOf(node) : []).filter(({ kind }) => kind === "call");
  const made = wrappers.flatMap(targetsOf).flatMap(resultsOf).flatMap(functionsOf);
  return [...functionsOf(node), ...wrappers.flatMap(callbacksOf), ...made];
}

/** The functions that a call is given. */
export function callbacksOf(call: Node): Node[] {
  return argumentsOf(call)
    .flatMap(functionsOf)
    .filter(({ name }) => !CONSTRUCTORS.includes(name));
}

const methodsByName = memoize((module: Module) => {
  const groups = new Map<string, Node[]>();
  for (const fn of every(module, "function")) if (fn.parent?.kind === "class") addTo(groups, fn.name, fn);
  return groups;
}, new Map<string, Node[]>());

/** For an object of unknown class, such as `editor`: the method of a class in this file that is named like it. */
function methodsLike(call: Node): Node[] {
  const object = receiverOf(call)?.name.replace(/[$_]/g, "").toLowerCase();
  const methods = object && object.length > 2 ? (methodsByName(call.module).get(lastName(call.name)) ?? []) : [];
  return methods.filter((method) => method !== call.scope && method.parent?.name.toLowerCase().endsWith(object ?? ""));
}

const callersByFunction = memoize((program: Program) => {
  const groups = new Map<Node, Node[]>();
  for (const call of every(program, "call")) for (const target of targetsOf(call)) addTo(groups, target, call);
  return groups;
}, new Map<Node, Node[]>());

export function callersOf(fn: Node): Node[] {
  return callersByFunction(fn.module.program).get(fn) ?? [];
}

/** The param of `target` that an argument of `call` fills. */
export function paramFor(call: Node, argument: Node, target: Node): Node | undefined {
  const params = kidsOf(target, "param");
  if (argument.kind === "field") return params.find(({ name }) => name.replace("$", "") === argument.name);
  const values = argumentsOf(call);
  if (functionsOf(call.kids[0]).includes(target) || !RUNS_ITS_ARGUMENT.test(call.name))
    return params[values.indexOf(argument)];
  const others = values.filter((value) => functionsOf(value).length === 0);
  return params[others.indexOf(argument)];
}

/** What callers pass for a param. */
export const argumentsFor = memoize((param: Node): Node[] => {
  const passed = callersOf(param.scope).flatMap((call) =>
    argumentsOf(call).filter((argument) => paramFor(call, argument, param.scope) === param),
  );
  return passed.map((argument) => (argument.kind === "field" ? (argument.kids[0] ?? argument) : argument));
}, []);

/** Whether a function is a callback that runs as part of the code around it, like that of `map` or `then`. */
export function isInline(fn: Node): boolean {
  const holder = fn.parent?.kind === "field" ? fn.parent.parent : fn.parent;
  if (holder?.kind === "object") return /^(start|pull)$/.test(fn.name);
  if (holder?.kind === "list" || holder?.kind === "loop") return true;
  const isRoute = holder?.kids[1]?.kind === "text" && holder.kids[1].name.startsWith("/");
  return holder?.kind === "call" && !DEFERS.test(holder.name) && !isRoute && !isCall(holder, /(createServer|serve)$/);
}

/** The function that a node runs as part of, seen through inline callbacks. */
export function enclosingFunction(node: Node): Node {
  let host = node.scope;
  while (isInline(host)) host = host.scope;
  return host;
}

/** What runs when the node does, without the functions that it only declares. */
export const runBy = memoize((node: Node): Node[] => {
  const found: Node[] = [];
  const { nodes } = node.module;
  for (let at = node.order; at <= node.last; at++) {
    const inner = nodes[at] as Node;
    if (inner !== node && inner.kind === "function" && !isInline(inner)) at = inner.last;
    else found.push(inner);
  }
  return found;
}, []);

export const callsRunBy = memoize((node: Node) => runBy(node).filter(({ kind }) => kind === "call"), []);

const awaitedBy = memoize((node: Node) => callsRunBy(node).filter(isAwaited), []);

/** How many calls deep a question about one tool, handler or loop is followed. */
export const DEEPEST_CALL = 30;

/** The node, and the functions that it calls, directly or not. */
export const reachOf = memoize(
  (node: Node): Node[] => explore([node], (one) => awaitedBy(one).flatMap(targetsOf), DEEPEST_CALL),
  [],
);

/** False for work that is started and left to run, as in `void work()` or `create_task(work())`. */
export function isAwaited({ parent }: Node): boolean {
  if (parent?.kind === "member" && parent.name === "catch" && parent.parent) return isAwaited(parent.parent);
  if (parent?.kind === "op") return parent.name !== "void";
  return !(isCall(parent, /(waitUntil|create_task|ensure_future)$/) && parent?.parent?.kind === "block");
}

export function isLog(node: Node | undefined): boolean {
  return isCall(node, /^(print|console\.\w+|error_log)$|(^|\.)_?log(ger|ging)?\.\w+$/i);
}
