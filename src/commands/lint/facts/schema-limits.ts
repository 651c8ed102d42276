import { addTo } from "../../../core/index.ts";
import { isCall, keyOf, kidsOf, type Node, type Program, within } from "../syntax/tree.ts";
import { enclosingFunction } from "./calls.ts";
import { staticTextOf } from "./flow.ts";
import { explore, memoize } from "./memoize.ts";
import { toolsOf } from "./tools.ts";
import { classesOf, valuesOf } from "./values.ts";

const LIMIT_KEY = /^max_?(items|length)$/i;
const LIMIT_IN_TYPE = /^(?![Ll]ist\[).*\b(max_(items|length)\s*=|MaxLen\()/s;
/** As in Laravel's `array|max:5`. */
const LIMIT_RULE = /(^|[| ])(max|size|between):/;

/** Whether a declaration limits the length of the list itself, and not that of its items. */
function statesLimit(declaration: Node): boolean {
  if (LIMIT_IN_TYPE.test(declaration.type)) return true;
  if (declaration.module.family === "php" && LIMIT_RULE.test(staticTextOf(declaration.kids[0]))) return true;
  const links = explore(declaration.kids, (node) => {
    if (node.kind === "name") return valuesOf(node);
    if (isCall(node, /(^|\.)(pipe|optional)$/)) return node.kids;
    if (node.kind === "object") return kidsOf(node, "field").filter(({ name }) => LIMIT_KEY.test(name));
    return /^(call|member)$/.test(node.kind) ? [node.kids[0], ...kidsOf(node, "field")] : [];
  });
  return links.some((link) =>
    link.kind === "field"
      ? LIMIT_KEY.test(link.name)
      : isCall(link, /(^|\.)(max|length|maxLength)$/) && !/^(Math\.)?max$/.test(link.name),
  );
}

const schemasByFunction = memoize((program: Program) => {
  const schemas = new Map<Node, Node[]>();
  for (const { functions, schema } of toolsOf(program))
    for (const fn of functions) for (const part of schema) addTo(schemas, fn, part);
  return schemas;
}, new Map<Node, Node[]>());

/** The keys with a limit in the schemas of a function: its tool's, its params' types, and those that it or its route uses. */
const limitedKeys = memoize((fn: Node): Set<string> => {
  const registration = fn.parent?.kind === "field" ? fn.parent.parent : fn.parent;
  const beside = registration && /^(call|object)$/.test(registration.kind) ? registration.kids : [];
  const start = [...(schemasByFunction(fn.module.program).get(fn) ?? []), ...beside, ...fn.kids];
  const parts = explore(start, (node) => {
    if (node.kind === "function") return node.name === "rules" ? within(node) : [];
    return [...node.kids, ...(node.kind === "name" ? valuesOf(node) : node.kind === "param" ? classesOf(node) : [])];
  });
  const declarations = parts.filter(({ kind }) => kind === "field" || kind === "param");
  return new Set(declarations.filter(statesLimit).map(({ name }) => name.replace("$", "")));
}, new Set<string>());

/** Whether the list is an input whose schema limits its length, as `z.array(…).max(5)` and `maxItems` do. */
export function isLimitedBySchema(list: Node): boolean {
  const key = list.kind === "param" ? list.name.replace("$", "") : keyOf(list);
  return key !== undefined && [list.scope, enclosingFunction(list)].some((fn) => limitedKeys(fn).has(key));
}
