import { argumentsOf, every, isCall, lastName, type Node, pathOf, receiverOf } from "../syntax/tree.ts";
import { argumentsFor, targetsOf } from "./calls.ts";
import { sourcesOf } from "./flow.ts";
import { explore, memoize } from "./memoize.ts";
import { resultsOf, valuesOf } from "./values.ts";
import { addedTo, allReadsOf, variableOf, writesSeenBy } from "./variables.ts";

/** The named settings of a call, however they are passed. */
export interface Options {
  entries: { key: string; value: Node }[];
  /** Spreads and bodies whose keys the source does not show. */
  unknown: Node[];
}

const NONE: Options = { entries: [], unknown: [] };
/** Keys that hold more of the call's settings. */
const NESTS =
  /^(body|json|data|content|CURLOPT_POSTFIELDS|config|options|http|http_?client|http_?options|request_?options|model_?settings|transport)$/i;
/** Calls that give the keys of their arguments. */
const REPACKS =
  /(^|\.)(stringify|dumps|json_encode|dict|array_merge|array_replace|array_filter|assign|structuredClone|deepcopy|Request|stream_context_create|\w*(Config|Options|Settings|Client))$/;
const HOLDS_OPTIONS = /opt|init|config|params|args|request|payload|body/i;

/** Where an object comes from, step by step: `client.get`, `client`, `httpx.Client()`, `httpx.Client`, `httpx`. */
const originOf = memoize((node: Node): Node[] => {
  const next = previousOrigin(node);
  return [node, ...(next ? originOf(next).slice(0, 30) : [])];
}, []);

function previousOrigin(node: Node): Node | undefined {
  const isSet = (value: Node | undefined): boolean => value !== undefined && !/^(null|unset)$/.test(value.name);
  if (node.kind === "call") return targetsOf(node).flatMap(resultsOf).find(isSet) ?? node.kids[0];
  if (node.kind === "assign") return node.kids[1];
  if (node.kind === "param") return argumentsFor(node)[0] ?? node.kids.find(isSet);
  if (node.kind === "op" || node.kind === "if") return node.kids.findLast(({ kind }) => kind === "call");
  if (node.kind === "import") return valuesOf(node).find((value) => value !== node && value.parent);
  const writes = writesSeenBy(node);
  const write = writes.find(({ kind, kids }) => kind !== "param" && isSet(kids.at(-1))) ?? writes[0];
  const declared =
    write ?? (/^(name|member)$/.test(node.kind) ? valuesOf(node).find((value) => value !== node) : undefined);
  return declared ?? (/^(member|index|field)$/.test(node.kind) ? node.kids[0] : undefined);
}

/** A call's name with its library and class, such as `httpx.Client.get` for `client.get(url)`. */
export const qualifiedName = memoize((call: Node): string => {
  const origins = call.kids[0] ? originOf(call.kids[0]) : [];
  const parts = origins.map((origin, at) => {
    const [first, exported] = origin.kids;
    const isLast = at === origins.length - 1;
    if (origin.kind === "member") return origins[at + 1] === first || isLast ? origin.name : "";
    if (!isLast) return "";
    if (origin.kind === "import")
      return exported && exported.name !== "default" ? `${first?.name}.${exported.name}` : first?.name;
    if (origin.name === "require" && origin.parent?.kind === "call") return origin.parent.kids[1]?.name;
    return typeName(origin) || origin.name.replace("$", "");
  });
  return parts.filter(Boolean).reverse().join(".");
}, "");

/** The declared type of a param or field, with the library that it is imported from. */
function typeName({ kind, type, module }: Node): string {
  const [written = ""] =
    (kind === "param" || kind === "field" ? /(?!Optional|Annotated)\b[A-Za-z][\w.]*/.exec(type) : null) ?? [];
  const from = written && every(module, "import").find(({ name }) => name === written);
  return from ? from.kids.map(({ name }) => name).join(".") : written;
}

/** The calls that made and set up the client which a call is made on. */
export const setupOf = memoize((call: Node): Node[] => {
  const handle = /^curl_/.test(call.name) ? call.kids[1] : call.kids[0];
  const origins = handle ? originOf(handle) : [];
  const uses = /^curl_/.test(call.name) ? origins.flatMap(allReadsOf) : [];
  const setters = uses.flatMap(({ parent }) => (parent && isCall(parent, /^curl_setopt/) ? [parent] : []));
  return [...new Set([...origins.filter(({ kind }) => kind === "call"), ...setters])];
}, []);

/** The keys of objects, through spreads, encoders, variables and what is added to them later. */
export function keysOf(start: readonly Node[]): Options {
  const options: Options = { entries: [], unknown: [] };
  explore(start, (node) => {
    const [first] = node.kids;
    if (node.kind === "field" && first) {
      options.entries.push({ key: node.name, value: first });
      return NESTS.test(node.name) ? [first] : [];
    }
    if (node.kind === "object" || node.kind === "spread" || (node.kind === "op" && /^([+|]|&&)$/.test(node.name)))
      return node.kids;
    if (node.kind === "loop") options.unknown.push(node);
    if (isCall(node, REPACKS)) return argumentsOf(node).filter((value) => !/url|JSON_/i.test(pathOf(value)));
    if (isCall(node, /\.(encode|copy)$/)) return [receiverOf(node)];
    if (!/^(name|member|index|call|param|if|op)$/.test(node.kind)) return [];
    const added = variableOf(node)?.additions ?? [];
    for (const { key, value } of added) if (key) options.entries.push({ key, value });
    const values = valuesOf(node);
    const next = values.includes(node) ? sourcesOf(node) : values;
    if (next.includes(node) && node.kind !== "op") options.unknown.push(node);
    const returned = node.kind === "call" ? targetsOf(node).flatMap(resultsOf) : [];
    return [...next, ...returned, ...added.flatMap(({ key, value }) => (key ? [] : [value]))];
  });
  return options;
}

/** What the call itself is given. */
export const ownOptions = memoize((call: Node): Options => {
  const values = argumentsOf(call);
  const [first, key, value] = values;
  if (call.name === "curl_setopt" && key && value) {
    const nested = NESTS.test(key.name) ? keysOf([value]) : NONE;
    return { entries: [{ key: key.name, value }, ...nested.entries], unknown: nested.unknown };
  }
  // `Http::timeout(5)` and the like name the setting in the method.
  const method = lastName(call.name).replace(/^with/, "");
  if (method === "using" && key?.kind !== "field" && key)
    return { entries: [{ key: "model", value: key }], unknown: [] };
  if (/^(timeout|tools|systemPrompt|prompt|messages)$/i.test(method) && first && first.kind !== "field") {
    return { entries: [{ key: method, value: first }], unknown: [] };
  }
  const holdsOptions = (given: Node): boolean =>
    /^(field|spread|object)$/.test(given.kind) ||
    (HOLDS_OPTIONS.test(pathOf(given)) && !/ur[li]$/i.test(pathOf(given))) ||
    isCall(given, REPACKS) ||
    sourcesOf(given).some((source) => source.kind === "object" || isCall(source, REPACKS));
  return keysOf(values.filter(holdsOptions));
}, NONE);

/** What the call is given, and then what its client was. */
export const optionsOf = memoize((call: Node): Options => {
  const all = [call, ...setupOf(call)].map((one) => ownOptions(one));
  return { entries: all.flatMap(({ entries }) => entries), unknown: all.flatMap(({ unknown }) => unknown) };
}, NONE);

/** The values of the keys that match. */
export function optionValues({ entries }: Options, key: RegExp): Node[] {
  return entries.filter((entry) => key.test(entry.key)).map(({ value }) => value);
}

export function option(call: Node, key: RegExp): Node | undefined {
  return optionValues(optionsOf(call), key)[0];
}

/** Whether a value is surely false, null, zero or empty. */
export function isOff(value: Node | undefined): boolean {
  const isEmpty = ({ kind, name, kids }: Node): boolean =>
    kind === "literal" ? /^(false|null|0)$/.test(name) : /^(list|object)$/.test(kind) && kids.length === 0;
  return value !== undefined && addedTo(value).length === 0 && valuesOf(value).every(isEmpty);
}
