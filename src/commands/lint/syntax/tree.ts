import { addTo } from "../../../core/index.ts";
import type { LintSettings, Span } from "../rule.ts";

/**
 * The one tree that every language is translated to. What `name` and `kids` hold:
 *
 * | kind     | name                            | kids                                        |
 * |----------|---------------------------------|---------------------------------------------|
 * | name     | the identifier, or `this`       |                                             |
 * | literal  | a number, true, false or null   |                                             |
 * | text     | the string, with `{}` for holes | what fills the holes                        |
 * | member   | the property or literal key     | the object                                  |
 * | index    |                                 | the object, the computed key if any         |
 * | slice    |                                 | the object, the bound on its length if any  |
 * | element  |                                 | the collection that a loop takes it from    |
 * | call     | the callee as a dotted path     | the callee, the arguments (named: `field`)  |
 * | object   |                                 | fields and spreads                          |
 * | list     |                                 | the items                                   |
 * | field    | the key                         | the value                                   |
 * | spread   |                                 | what is spread                              |
 * | op       | the operator, if it has one     | the operands                                |
 * | assign   | `let`, `=`, or such as `+=`     | the target, the value                       |
 * | import   | the local name                  | a text for the module, a name for the export|
 * | function | its name, if it has one         | params, decorators, and last the body       |
 * | param    | its name                        | the default if any                          |
 * | class    | its name                        | fields and functions                        |
 * | if       | `switch`, for one and its cases | the condition, then, else                   |
 * | loop     | `while` or `each`               | the condition or the element's assign, body |
 * | return   | `yield`, if it is one           | the value                                   |
 * | try      |                                 | the body, catches, the rest                 |
 * | catch    | the error's variable            | the body                                    |
 */
export type Kind =
  | ("name" | "literal" | "text" | "member" | "index" | "slice" | "element" | "call" | "object" | "list" | "field")
  | ("spread" | "op" | "assign" | "import" | "function" | "param" | "decorator" | "class" | "block" | "if" | "loop")
  | ("try" | "catch" | "return" | "throw" | "break");

export interface Program {
  modules: Module[];
  settings: LintSettings;
}

export interface Module {
  program: Program;
  /** With forward slashes. */
  path: string;
  family: "js" | "python" | "php";
  /** A function that stands for the file's top level. */
  root: Node;
  /** Every node, parents first. */
  nodes: Node[];
  byKind: Map<Kind, Node[]>;
}

export class Node {
  readonly kind: Kind;
  name: string;
  readonly kids: Node[];
  /** As written: the type of a param or field, the bases of a class, or what a catch catches. `a?.b` is `optional`. */
  type = "";
  /** Only the kinds of node that a problem may point at have one. For the others, it points at a node around them. */
  span: Span | undefined;
  parent: Node | undefined;
  /** The function around it. The root is its own. */
  scope: Node = this;
  module!: Module;
  /** Its place in `module.nodes`, and that of its last descendant. */
  order = 0;
  last = 0;

  constructor(kind: Kind, name = "", kids: readonly (Node | undefined)[] = []) {
    this.kind = kind;
    this.name = name;
    this.kids = kids.filter((kid) => kid !== undefined);
  }
}

export function moduleOf(program: Program, path: string, family: Module["family"], body: Node): Module {
  const root = new Node("function", "", [body]);
  const module: Module = { program, path, family, root, nodes: [], byKind: new Map() };
  const link = (node: Node, scope: Node): void => {
    node.module = module;
    node.scope = scope;
    node.order = module.nodes.push(node) - 1;
    addTo(module.byKind, node.kind, node);
    for (const kid of node.kids) {
      kid.parent = node;
      link(kid, node.kind === "function" ? node : scope);
    }
    node.last = module.nodes.length - 1;
  };
  link(root, root);
  return module;
}

/** The nodes of these kinds in a module, or in all of them. */
export function every(where: Module | Program, ...kinds: Kind[]): Node[] {
  const modules = "modules" in where ? where.modules : [where];
  return modules.flatMap(({ byKind }) => kinds.flatMap((kind) => byKind.get(kind) ?? []));
}

/** The node and everything below it. */
export function within(node: Node | undefined): Node[] {
  return node ? node.module.nodes.slice(node.order, node.last + 1) : [];
}

export function contains(outer: Node | undefined, inner: Node): boolean {
  return outer?.module === inner.module && outer.order <= inner.order && inner.order <= outer.last;
}

/** Nearest first. */
export function ancestors(node: Node): Node[] {
  const found: Node[] = [];
  for (let above = node.parent; above; above = above.parent) found.push(above);
  return found;
}

export function closest(node: Node, kind: Kind): Node | undefined {
  let above = node.parent;
  while (above && above.kind !== kind) above = above.parent;
  return above;
}

export function kidsOf(node: Node, kind: Kind): Node[] {
  return node.kids.filter((kid) => kid.kind === kind);
}

/** The expressions that a function is decorated with. */
export function decoratorsOf(fn: Node): Node[] {
  return kidsOf(fn, "decorator").flatMap(({ kids }) => kids);
}

export function argumentsOf(call: Node): Node[] {
  return call.kids.slice(1);
}

/** The object that a method is called on. */
export function receiverOf(call: Node): Node | undefined {
  return call.kids[0]?.kind === "member" ? call.kids[0].kids[0] : undefined;
}

export function fieldOf(node: Node, key: RegExp): Node | undefined {
  return node.kids.find((kid) => kid.kind === "field" && key.test(kid.name))?.kids[0];
}

/** `$client->chat()->create` is `client.chat.create`. */
export function pathOf(node: Node | undefined): string {
  if (node?.kind === "name") return node.name.replace("$", "");
  if (node?.kind === "member") return `${pathOf(node.kids[0])}.${node.name}`;
  if (node?.kind === "index") return pathOf(node.kids[0]);
  return node?.kind === "call" ? node.name : "";
}

/** `$reviewAgents` is `review_agents`. */
export function snakeCase(name: string): string {
  return name
    .replace("$", "")
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .toLowerCase();
}

export function lastName(path: string): string {
  return path.slice(path.lastIndexOf(".") + 1);
}

/** The key that a node reads, as `a.key`, `a["key"]` or `a.get("key")`. */
export function keyOf(node: Node): string | undefined {
  if (node.kind === "member") return node.name;
  const key = node.kids[1];
  return node.kind === "call" && key?.kind === "text" && /\.(get|pop|input|json)$/.test(node.name)
    ? key.name
    : undefined;
}

export function isCall(node: Node | undefined, name: RegExp): boolean {
  return node?.kind === "call" && name.test(node.name);
}

export function isLiteral(node: Node | undefined, value: RegExp): boolean {
  return node?.kind === "literal" && value.test(node.name);
}

/** Whether the node is part of a condition. */
export function isTested(node: Node): boolean {
  return ancestors(node).some(
    (above) =>
      above.scope === node.scope &&
      (above.kind === "if" || (above.kind === "loop" && above.name === "while")) &&
      contains(above.kids[0], node),
  );
}

/** Whether a `return`, `break` or `throw` comes straight after the node, so that the loop around it is left. */
export function isLeftAfter(node: Node): boolean {
  const isExit = ({ kind, name }: Node): boolean => /^(return|break|throw)$/.test(kind) && name !== "yield";
  for (const above of ancestors(node)) {
    if (above.kind === "function" || above.kind === "loop") return false;
    if (isExit(above)) return true;
    const rest = above.kind === "block" ? above.kids.filter(({ last }) => last >= node.order) : [];
    // A `continue` is not in the tree, so a branch on the way may lead anywhere.
    const next = rest.find((one) => isExit(one) || (/^(if|try)$/.test(one.kind) && !contains(one.kids[1], node)));
    if (!next) continue;
    const endsCase =
      next.kind === "break" && node.module.family !== "python" && ancestors(next).some(({ name }) => name === "switch");
    return isExit(next) && !endsCase;
  }
  return false;
}
