import {
  ancestors,
  argumentsOf,
  closest,
  decoratorsOf,
  fieldOf,
  isCall,
  isTested,
  type Node,
  pathOf,
  receiverOf,
  within,
} from "../syntax/tree.ts";
import { callersOf, callsRunBy, enclosingFunction, isAwaited, runBy, targetsOf } from "./calls.ts";
import { CLOCK, isBudgetCall } from "./ceilings.ts";
import { ingredientsOf, numberOf, sourcesOf } from "./flow.ts";
import { clientOf } from "./http.ts";
import { explore, memoize } from "./memoize.ts";
import { callsBehind, isModelCall, isRunAgent } from "./models.ts";
import { isOff, optionsOf, optionValues } from "./options.ts";
import { valuesOf, withBases } from "./values.ts";
import { allReadsOf } from "./variables.ts";

export interface Deadline {
  /** Undefined when the source does not say. */
  seconds: number | undefined;
  /** It is the HTTP client's default, and is not set in the source. */
  isDefault?: boolean;
}

const TIMEOUT_KEY =
  /^((default_)?request_?)?timeout(_?(ms|s|seconds))?$|^CURLOPT_TIMEOUT(_MS)?$|^(max_execution_time|max_duration|deadline|(headers|body)Timeout)$/i;
const SIGNAL_KEY = /^(abort_?)?signal$|^(budget|fetch)$/i;
/** Calls that put a deadline on the work which they are given, or which runs in their `with` block. */
const LIMITS_TIME =
  /(^|\.)(wait_for|timeout(_at)?|fail_after|move_on_after|race|\w*with_?(timeout|deadline)|pTimeout|budget\.call)$/i;
/** Calls that put a deadline on everything after them. */
const LIMITS_ALL = /(^|\.)(setdefaulttimeout|alarm|set_time_limit|(req|request|socket)\.setTimeout)$/;
const AGENT_SECONDS = 300;

function secondsIn(value: Node | undefined, isMilliseconds: boolean): number | undefined {
  const [inner] = value ? sourcesOf(value).filter((source) => isCall(source, /Timeout$/)) : [];
  const number = numberOf(inner ? (fieldOf(inner, /^(total|timeout)$/) ?? inner.kids[1]) : value);
  return number !== undefined && isMilliseconds ? number / 1000 : number;
}

/** When the timer behind a signal, a budget or a wrapper fires. */
function timerIn(values: readonly Node[]): Deadline[] {
  const parts = ingredientsOf(values);
  const aborts = parts.flatMap(allReadsOf).filter(({ parent }) => parent?.name === "abort");
  const timers = [...parts, ...aborts.flatMap(ancestors)].flatMap((part) => {
    if (isCall(part, /^AbortSignal\.timeout$/)) return [secondsIn(part.kids[1], true)];
    if (isCall(part, /setTimeout$/)) return [secondsIn(part.kids[2], true)];
    return part.kind === "field" && /^(seconds|deadline)$/.test(part.name) ? [numberOf(part.kids[0])] : [];
  });
  return timers.map((seconds) => ({ seconds }));
}

function statedDeadlines(call: Node): Deadline[] {
  return optionsOf(call).entries.flatMap(({ key, value }) => {
    if (TIMEOUT_KEY.test(key)) {
      const isMilliseconds =
        call.module.family === "js" ||
        /ms$/i.test(key) ||
        ancestors(value).some(({ name }) => /http_?options/i.test(name));
      return isOff(value) && value.kind === "literal" ? [] : [{ seconds: secondsIn(value, isMilliseconds) }];
    }
    if (!SIGNAL_KEY.test(key)) return [];
    const timers = timerIn([value]);
    // The request's own signal fires only when the caller has given up.
    const mayHoldOne = !/fetch|budget/.test(key) && !/(^|\.)(req|request|raw)\.signal$/.test(pathOf(value));
    return timers.length > 0 || !mayHoldOne ? timers : [{ seconds: undefined }];
  });
}

function ownDeadlines(call: Node): Deadline[] {
  // `urlopen(url, data, timeout)` also takes it by position.
  const third = /urlopen$/.test(call.name) ? call.kids[3] : undefined;
  if (third && third.kind !== "field") return [{ seconds: numberOf(third) }];
  // An agent or a chain has the time-out of the model that it is built from.
  const parts = [
    ...optionValues(optionsOf(call), /^(model|llm)$/),
    ...valuesOf(receiverOf(call) ?? call).flatMap(({ kind, kids }) => (kind === "op" ? kids : [])),
  ];
  return [call, ...parts.flatMap(sourcesOf).filter(({ kind }) => kind === "call")].flatMap(statedDeadlines);
}

function limitsTime(wrapper: Node): boolean {
  if (wrapper.kind !== "call") return false;
  if (isBudgetCall(wrapper)) return true;
  if (wrapper.parent?.kind === "decorator" && fieldOf(wrapper, TIMEOUT_KEY)) return true;
  return [wrapper, ...targetsOf(wrapper).flatMap(callsRunBy)].some(({ name }) => LIMITS_TIME.test(name));
}

/** The calls that put a deadline on what is inside the node: itself, its decorators, or the head of its `with`. */
const limitersAt = memoize((node: Node): Node[] => {
  if (node.kind === "function") return decoratorsOf(node).filter(limitsTime);
  return (node.name === "with" ? within(node.kids[0]) : [node]).filter(limitsTime);
}, []);

/** The deadlines of the wrappers and `with` blocks around a call. */
function wrapperDeadlines(call: Node): Deadline[] {
  const held = call.parent?.kind === "assign" ? allReadsOf(call.parent) : [];
  const wrappers: Node[] = [];
  for (const node of [call, ...held]) for (const above of ancestors(node)) wrappers.push(...limitersAt(above));
  return wrappers.map((wrapper) => {
    const amount = fieldOf(wrapper, /^(timeout|delay)$/) ?? argumentsOf(wrapper).at(-1);
    return { seconds: secondsIn(amount, call.module.family === "js") ?? timerIn([wrapper])[0]?.seconds };
  });
}

/** The deadlines of a whole function: a clock that it watches, a budget that it spends from, or a global setting. */
const functionDeadlines = memoize(
  (fn: Node): Deadline[] =>
    runBy(fn)
      .filter(({ kind }) => kind === "call" || kind === "assign")
      .flatMap((node): Deadline[] => {
        if (isCall(node, /budget\.spend\w*$/i)) return timerIn([node]);
        if (isCall(node, /\.result$/) && node.kids[1]) return [{ seconds: numberOf(node.kids[1]) }];
        if (isCall(node, CLOCK) && isTested(node)) return [{ seconds: undefined }];
        const isSetting = node.kind === "assign" && /\.(defaults\.|request_)?timeout$/.test(pathOf(node.kids[0]));
        return isSetting || (isCall(node, LIMITS_ALL) && !isOff(node.kids[1])) ? [{ seconds: undefined }] : [];
      }),
  [],
);

const timesMethods = memoize(
  (base: Node) => within(base).some(({ kind, name }) => kind === "call" && LIMITS_TIME.test(name)),
  false,
);

const TEST_FILE = /(^|\/)(__tests__\/|test_[^/]*$)|(\.test|\.spec|_test|Test)\.\w+$/;

/** Whether every way to a function, other than from a test, has a deadline, as under a dispatcher's watchdog. */
function isTimedByCallers(fn: Node): boolean {
  const isTimed = (call: Node): boolean => wrapperDeadlines(call).length > 0;
  const callsTo = (one: Node): Node[] => callersOf(one).filter(({ module }) => !TEST_FILE.test(module.path));
  const above = explore([fn], (one) =>
    callsTo(one)
      .filter((call) => !isTimed(call))
      .map(enclosingFunction),
  );
  return above.every((one) => callsTo(one).length > 0) && above.flatMap(callsTo).some(isTimed);
}

/** Whether a tool may get a time-out from its base class or its callers. A framework may still call it without one. */
export const mayInheritDeadline = memoize((tool: Node): boolean => {
  const owner = closest(tool, "class");
  return (owner !== undefined && withBases(owner).slice(1).some(timesMethods)) || isTimedByCallers(tool);
}, false);

export function shortestOf(deadlines: readonly Deadline[]): number {
  return Math.min(...deadlines.map(({ seconds }) => seconds ?? 0));
}

/** A call that a handler or a tool waits for. */
interface Wait {
  call: Node;
  /** The handler or tool that gives it the most time, and the deadlines that it then has. */
  root: Node;
  deadlines: Deadline[];
}

/** Goes down from all the roots at once, and takes the deadlines along, to the calls that `isWanted` picks. */
export function waitsBelow(
  roots: readonly Node[],
  next: (call: Node) => Node[],
  isWanted: (call: Node) => boolean,
): Wait[] {
  const loosest = new Map(roots.map((root) => [root, { root, seconds: Number.POSITIVE_INFINITY }]));
  const waits = new Map<Node, Wait>();
  // A function is visited again only when a way to it is found that gives it more time.
  const pending = [...loosest];
  for (const [fn, { root, seconds: given }] of pending) {
    for (const call of callsRunBy(fn)) {
      const callees = isAwaited(call) ? next(call) : [];
      if (callees.length === 0 && !isWanted(call)) continue;
      const around = [...wrapperDeadlines(call), ...[fn, enclosingFunction(call)].flatMap(functionDeadlines)];
      const seconds = Math.min(given, shortestOf(around));
      if (isWanted(call)) {
        const deadlines = deadlinesOf(call, Number.isFinite(seconds) ? [{ seconds }] : []);
        waits.set(call, { call, root, deadlines });
      }
      for (const callee of callees) {
        if ((loosest.get(callee)?.seconds ?? -1) >= seconds) continue;
        loosest.set(callee, { root, seconds });
        pending.push([callee, { root, seconds }]);
      }
    }
  }
  return [...waits.values()];
}

function deadlinesOf(call: Node, outer: readonly Deadline[]): Deadline[] {
  const found = [
    ...outer,
    ...ownDeadlines(call),
    // The user's own function may set one on the request that it makes.
    ...callsBehind(call)
      .filter((inner) => clientOf(inner) || isModelCall(inner))
      .flatMap((inner) => ownDeadlines(inner)),
    ...functionDeadlines(call.module.root),
  ];

  if (found.length > 0) return found;
  const isSwitchedOff = optionsOf(call).entries.some(({ key }) => TIMEOUT_KEY.test(key));
  const seconds = isRunAgent(call) ? AGENT_SECONDS : clientOf(call)?.timeout;
  return seconds === undefined || isSwitchedOff ? [] : [{ seconds, isDefault: true }];
}
