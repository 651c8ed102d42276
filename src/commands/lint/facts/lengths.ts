import { argumentsOf, closest, contains, isCall, type Node, pathOf, receiverOf, within } from "../syntax/tree.ts";
import { argumentsFor, enclosingFunction, paramFor, runBy, targetsOf } from "./calls.ts";
import { ingredientsOf, staticTextOf } from "./flow.ts";
import { listMeasuredBy } from "./loops.ts";
import { memoize } from "./memoize.ts";
import { leadsToModel } from "./models.ts";
import { option } from "./options.ts";
import { isLimitedBySchema } from "./schema-limits.ts";
import { isConstant, resultsOf, valuesOf } from "./values.ts";
import { addedTo, allReadsOf, readsOf, variableOf } from "./variables.ts";

const CAPS = /(^|\.)(take|limit|head|islice|sample|nlargest|nsmallest|most_common|paginate|fetchmany)$/;
/** Calls whose result is no longer than the list that they are given. */
const KEEPS_LENGTH =
  /(^|\.)(enumerate|zip|sorted|reversed|list|tuple|set|tqdm|entries|keys|values|items|filter|map|sort|toSorted|reverse|from|collect|all|get|array_(values|keys|filter|map|chunk|unique)|as_completed|gather|allSettled)$/;

export const LIMIT_NAME = /(^|_)(max|limit)(_|$)/;

export function isOrdering({ kind, name }: Node): boolean {
  return kind === "op" && /^[<>]=?$/.test(name);
}

/** Whether a list has a length that the source limits. */
export const isCapped = memoize((list: Node): boolean => {
  const [first, second] = list.kids;
  if (isGuarded(list) || isLimitedBySchema(list)) return true;
  if (addedTo(list).some(isAddedWithoutLimit)) return false;
  switch (list.kind) {
    case "list":
    case "object":
      return list.kids.every(({ kind, kids }) => kind !== "spread" || kids.every(isCapped));
    case "class":
      return true;
    case "spread":
      return list.kids.every(isCapped);
    case "slice":
      return second !== undefined || (first !== undefined && isCapped(first));
    case "loop":
      return within(first).some(({ kind, kids }) => kind === "element" && kids.every(isCapped));
    case "param":
      return argumentsFor(list).length > 0 && argumentsFor(list).every(isCapped);
    case "call":
      return givesCapped(list);
    default: {
      const values = valuesOf(list).filter((value) => value !== list);
      const isUnknown = values.every(({ kind }) => kind === "import");
      // The tool calls of one reply are limited by the reply's length.
      return isUnknown
        ? isConstant(list) || /^[A-Z][a-z]/.test(list.name) || /^(tool|function)_?calls$/i.test(list.name)
        : values.every(isCapped);
    }
  }
}, true);

/** Whether a list comes from one that is made with a limit, or filled under `if (len(list) < limit)`. */
export function isMadeFromCapped(list: Node): boolean {
  return ingredientsOf([list]).some(({ kind, name, parent }) => {
    if (kind === "field" && parent?.kind === "call" && LIMIT_NAME.test(name) && !/token|char|len|size|width/.test(name))
      return true;
    const filled = parent && isCall(parent, /\.(append|push)$/) ? pathOf(receiverOf(parent)) : "";
    const condition = parent && filled ? closest(parent, "if")?.kids[0] : undefined;
    return within(condition).some((test) => test.name === "<" && pathOf(listMeasuredBy(test.kids[0])) === filled);
  });
}

function isAddedWithoutLimit(value: Node): boolean {
  let loop = value.parent;
  while (loop && loop.kind !== "loop" && loop.kind !== "function") loop = loop.parent;
  return loop?.kind === "loop"
    ? !isCapped(loop) || contains(loop.kids[0], value)
    : isCall(value.parent, /extend$/) || value.kind === "spread";
}

function givesCapped(call: Node): boolean {
  const values = argumentsOf(call);
  if (isCall(call, /^(range|Array)$/)) {
    const lists = values
      .flatMap(valuesOf)
      .flatMap((value) => (isCall(value, /min$/) ? [] : within(value).flatMap((part) => listMeasuredBy(part) ?? [])));
    return lists.every(isCapped);
  }
  if (isCall(call, /\.(slice|splice)$/)) return values.length > 1 || values[0]?.name === "-";
  if (call.name === "array_slice") return values.length > 2;
  const isLimitedQuery = values.some((value) => /\blimit\s+\S/i.test(staticTextOf(value)));
  if (CAPS.test(call.name) || isLimitedQuery || option(call, /^(limit|take|k|top_?k|max_?results|length)$/i))
    return true;
  const results = targetsOf(call).flatMap(resultsOf);
  if (results.length > 0) return results.every(isCapped);
  const keeps = KEEPS_LENGTH.test(call.name) || /fetch_?all$/i.test(call.name);
  return (
    keeps &&
    [receiverOf(call), ...values].some(
      (list) => list && !/^(text|function|field|literal)$/.test(list.kind) && isCapped(list),
    )
  );
}

/** Whether the list's length is compared with a limit, as in `if (blocks.length > 40) throw …`. */
function isGuarded(list: Node): boolean {
  const variable = variableOf(list);
  const path = pathOf(list);
  const twins =
    variable?.reads ??
    (list.kind === "member"
      ? runBy(enclosingFunction(list)).filter((node) => node.name === list.name && pathOf(node) === path)
      : []);
  const checkers = twins.flatMap((twin) => {
    const call = twin.parent;
    return call?.kind === "call" && call.parent?.kind === "block" && !leadsToModel(call)
      ? targetsOf(call).flatMap((target) => paramFor(call, twin, target) ?? [])
      : [];
  });
  return [...twins, ...checkers.flatMap(readsOf)].some(({ parent }) => {
    const length = [parent, parent?.parent].find((node) => listMeasuredBy(node));
    const uses = length?.parent?.kind === "assign" ? allReadsOf(length.parent) : [length];
    return uses.some((use) => {
      const comparison = use?.parent;
      const limit = comparison?.kids.find((kid) => kid !== use);
      const demandsExactly = /^!==?$/.test(comparison?.name ?? "") && limit?.kind === "literal";
      return (
        comparison &&
        (isOrdering(comparison) || demandsExactly) &&
        limit &&
        !/^[012]$/.test(limit.name) &&
        !isCounter(limit)
      );
    });
  });
}

export function isCounter(node: Node): boolean {
  const counts = (write: Node): boolean =>
    write.name === "+=" || (/^[+-]$/.test(write.kids[1]?.name ?? "") && write.kids[1]?.kind === "op");
  return node.name === "+=" || (variableOf(node)?.writes.some(counts) ?? false) || isIndex(node);
}

/** The position in `enumerate`, `entries` or a `foreach` with keys, or a callback's second param. */
function isIndex(node: Node): boolean {
  return valuesOf(node).some(
    (value) =>
      (value.kind === "member" &&
        value.name === "0" &&
        valuesOf(value.kids[0] ?? value).some(({ kind }) => kind === "element")) ||
      (value.kind === "element" && isCall(value.kids[0], /^(itertools\.)?count$|^range$/)) ||
      (value.kind === "param" && value.scope.kids[1] === value && value.scope.parent?.kind === "call"),
  );
}
