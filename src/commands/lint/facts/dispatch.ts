import { lastName, type Node, pathOf, receiverOf, snakeCase } from "../syntax/tree.ts";
import { runBy, targetsOf } from "./calls.ts";
import { sourcesOf } from "./flow.ts";
import { memoize } from "./memoize.ts";
import { classesOf, valuesOf, withBases } from "./values.ts";
import { variableOf } from "./variables.ts";

const PROVIDER = /(provider|llm|driver|adapter|backend|client|model|engine|gateway|service)$/;
const ASKS = /(^|_)a?(chat|complet(e|ion)|generate|ask|prompt|send_messages?)(_|$)/;

/** The names of a method's class, and of all that it extends or implements. */
const lineageOf = memoize(
  ({ parent }: Node): string[] =>
    (parent ? withBases(parent) : []).flatMap(({ name, type }) => [name, ...(type.match(/[A-Z]\w*/g) ?? [])]),
  [],
);

/** `provider` for `resolveProvider`, `providers` and `ProviderInterface`. */
function nounOf(name: string): string {
  return lastName(
    snakeCase(name)
      .replace(/_(interface|contract|base|instance|impl)$/, "")
      .replaceAll("_", "."),
  ).replace(/s$/, "");
}

function isAbstract(method: Node): boolean {
  return !runBy(method.kids.at(-1) ?? method).some(({ kind }) => kind === "call" || kind === "return");
}

function isFromLibrary(object: Node): boolean {
  return sourcesOf(object)
    .flatMap((source) => (source.kind === "call" && source.kids[0] ? valuesOf(source.kids[0]) : [source]))
    .some(({ kind }) => /^(import|text|list)$/.test(kind));
}

/** The types that the object is declared with. They may be interfaces, which the tree does not hold. */
function declaredTypes(object: Node): string[] {
  const declarations = [...(variableOf(object)?.writes ?? []), ...valuesOf(object)];
  return declarations
    .flatMap(({ kind, type }) => (kind === "class" ? [] : (type.match(/\b[A-Z]\w*/g) ?? [])))
    .filter((name) => !/^(Any|Optional|Union|None)$/.test(name));
}

/** Of the methods with the call's name, those that it may run when its object is chosen at run time. */
export function implementationsOf(call: Node, namesakes: readonly Node[]): Node[] {
  const object = receiverOf(call);
  if (!object || call.kids.length < 2 || !targetsOf(call).every(isAbstract)) return [];
  const methods = namesakes.filter((method) => method !== call.scope && method.module.family === call.module.family);
  const classes = valuesOf(object).flatMap(classesOf);
  const types = [...classes.map(({ name }) => name), ...declaredTypes(object)];
  if (types.length > 0) return methods.filter((method) => lineageOf(method).some((name) => types.includes(name)));
  if (isFromLibrary(object)) return [];
  // With no type to go by, only a model's provider is guessed at: by what the object is called, or by what it is asked.
  const noun = nounOf(pathOf(object));
  return methods.filter((method) => {
    const nouns = lineageOf(method)
      .map(nounOf)
      .filter((one) => PROVIDER.test(one));
    return ASKS.test(snakeCase(method.name)) ? nouns.length > 0 : /^(provider|llm)$/.test(noun) && nouns.includes(noun);
  });
}
