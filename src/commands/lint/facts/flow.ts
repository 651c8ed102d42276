import { addTo } from "../../../core/index.ts";
import { argumentsOf, isCall, kidsOf, type Node, receiverOf } from "../syntax/tree.ts";
import { argumentsFor, CONSTRUCTORS, callbacksOf, callersOf, isInline, paramFor, targetsOf } from "./calls.ts";
import { explore, memoize } from "./memoize.ts";
import { resultsOf, valuesOf } from "./values.ts";
import { addedTo, holderOf, readsOf, variableOf, writesSeenBy } from "./variables.ts";

const COMPARES = /^([<>]=?|[!=]==?|!|not|(not )?in|is( not)?|instanceof|typeof|void)$/;
const MEASURES = /(^|\.)(len|count|strlen|isinstance|isset|empty|bool|print|log|echo)$/;
const HANDS_ON = /\.(then|map|flatMap|forEach|each|on)$/;

interface FlowOptions {
  /** Follow only the value itself, and not what is made from it. */
  exact?: boolean;
  /** The flow reaches such a node, and goes no further. */
  endsAt?(node: Node): boolean;
}

/** Forwards: the nodes that the values, or something made from them, get to. */
export function flowOf(sources: readonly Node[], { exact = false, endsAt }: FlowOptions = {}): Node[] {
  // A value that entered a function by one call leaves it by that call, and not by all the others.
  const entries = new Map<Node, Node[]>();
  const returned = new Set<Node>();
  const starts = new Set(sources);

  const intoCall = (call: Node, value: Node): (Node | undefined)[] => {
    if (value === call.kids[0]) return exact ? [] : [call];
    if (endsAt?.(call)) return [call];
    if (call.name === "resolve") return [variableOf(call.kids[0])?.owner.parent];
    const targets = targetsOf(call).filter(({ name }) => !CONSTRUCTORS.includes(name));
    const params = targets.flatMap((target) => paramFor(call, value, target) ?? []);
    for (const { scope } of params) addTo(entries, scope, call);
    if (params.length > 0) return params.some(({ scope }) => returned.has(scope)) ? [...params, call] : params;
    if (exact || MEASURES.test(call.name)) return [];
    const callbackParams = /^(array_map|map)$/.test(call.name) ? firstParams(call) : [];
    return [call, ...callbackParams, ...(holderOf(value)?.reads ?? [])];
  };

  const outOf = (fn: Node): Node[] => {
    returned.add(fn);
    return isInline(fn) && fn.parent ? [fn.parent] : (entries.get(fn) ?? callersOf(fn));
  };

  return explore(starts, (node) => {
    const { parent } = node;
    if (!parent || (!starts.has(node) && endsAt?.(node))) return [];
    if (node.kind === "param" || node.kind === "catch") return readsOf(node);
    switch (parent.kind) {
      case "assign":
        if (node !== parent.kids[1]) return [];
        return [parent, ...(variableOf(parent) ? readsOf(parent) : exact ? [] : (holderOf(node)?.reads ?? []))];
      case "return":
        return endsAt?.(parent) ? [parent] : [parent, ...outOf(parent.scope)];
      case "call":
        return intoCall(parent, node);
      case "member":
        if (isCall(parent.parent, HANDS_ON) && parent.parent?.kids[0] === parent)
          return throughCallback(parent.parent, exact);
        return exact ? [] : [parent];
      case "if":
      case "loop":
        return node === parent.kids[0] || node.kind === "return" ? [] : [parent];
      case "op":
        return COMPARES.test(parent.name) || (exact && !/^(\|\||\?\?|or)$/.test(parent.name)) ? [] : [parent];
      case "field":
        return exact && parent.parent?.kind !== "call" ? [] : [parent];
      case "index":
      case "slice":
        return !exact && node === parent.kids[0] ? [parent] : [];
      default:
        return !exact && /^(text|object|list|spread|element)$/.test(parent.kind) ? [parent] : [];
    }
  });
}

function firstParams(call: Node): Node[] {
  return callbacksOf(call).flatMap((callback) => kidsOf(callback, "param").slice(0, 1));
}

function throughCallback(call: Node, exact: boolean): Node[] {
  const params = exact && !call.name.endsWith("then") ? [] : firstParams(call);
  return params.length > 0 || exact ? params : [call];
}

/** Backwards: like `valuesOf`, but also from a param to its arguments and from a call to what it returns. */
export const sourcesOf = memoize((node: Node): Node[] => {
  const sources = valuesOf(node).flatMap((value) => {
    const passed = value.kind === "param" ? [...argumentsFor(value), ...value.kids] : [];
    const further = value.kind === "call" ? targetsOf(value).flatMap(resultsOf) : passed;
    const isKnown = further.length > 0 && (value.kind !== "param" || callersOf(value.scope).length > 0);
    return [...(isKnown ? [] : [value]), ...further.flatMap((source) => sourcesOf(source))];
  });
  return [...new Set(sources)].slice(0, 60);
}, []);

/** Backwards: every node that has a part in a value. */
export function ingredientsOf(start: readonly Node[], endsAt?: (node: Node) => boolean): Node[] {
  return explore(start, (node) => {
    if (endsAt?.(node) || node.kind === "class" || node.kind === "function") return [];
    if (node.kind === "param") return [...node.kids, ...argumentsFor(node), ...receivedBy(node)];
    if (node.kind === "assign") return node.kids.slice(1);
    if (node.kind === "catch") return [];
    if (node.kind === "call")
      return [...node.kids, ...[...targetsOf(node), ...kidsOf(node, "function")].flatMap(resultsOf)];
    const variable = variableOf(node);
    const added = addedTo(node);
    if (variable?.writes.length && node.kind !== "import") return [...writesSeenBy(node), ...added];
    const known = /^(name|member|import)$/.test(node.kind) ? valuesOf(node).filter((value) => value !== node) : [];
    const isOfParam = node.kids.some((object) => variableOf(object)?.writes[0]?.kind === "param");
    return known.length > 0 && !isOfParam ? known : [...known, ...node.kids, ...added];
  });
}

/** What a callback's param is taken from, as in `items.map((item) => …)`. */
function receivedBy({ scope }: Node): (Node | undefined)[] {
  const call = scope.parent;
  if (call?.kind !== "call") return [];
  return HANDS_ON.test(call.name) ? [receiverOf(call)] : call.name === "array_map" ? argumentsOf(call).slice(1) : [];
}

/** The static text of a string, with that of the strings that it is joined from. */
export function staticTextOf(node: Node | undefined): string {
  const parts = explore(node ? [node] : [], (part) => {
    if (/^(text|op|list)$/.test(part.kind)) return part.kids;
    const isTidied = isCall(
      part,
      /(^|\.)(join|implode|dedent|cleandoc|[lr]?trim|[lr]?strip|format|sprintf|urljoin|URL|Request|replace)$/,
    );
    return isTidied ? [receiverOf(part), ...argumentsOf(part)] : valuesOf(part);
  });
  return parts
    .filter(({ kind }) => kind === "text")
    .map(({ name }) => name)
    .join(" ");
}

/** The number that an expression comes to, when the source says. */
export function numberOf(node: Node | undefined, depth = 0): number | undefined {
  const numbers = (node && depth < 6 ? valuesOf(node) : []).map((value) => {
    if (value.kind === "literal") return Number(value.name);
    if (isCall(value, /^(int|float|Number|parseInt)$/) || value.kind === "param")
      return numberOf(value.kids.at(-1), depth + 1);
    if (value.kind !== "op" || value.name !== "*") return undefined;
    return value.kids.reduce((product, factor) => product * (numberOf(factor, depth + 1) ?? Number.NaN), 1);
  });
  return numbers.find((number) => Number.isFinite(number));
}
