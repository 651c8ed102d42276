import {
  ancestors,
  argumentsOf,
  closest,
  contains,
  every,
  isCall,
  type Module,
  type Node,
  receiverOf,
} from "../syntax/tree.ts";
import { memoize } from "./memoize.ts";

/** A local or global name, or a property of `this`. */
interface Variable {
  /** The function or class that it belongs to. */
  owner: Node;
  /** Assignments, and the param, function, class, field, import or catch that declares it. */
  writes: Node[];
  reads: Node[];
  /** What is put into it, as by `list.push(value)` or `object.key = value`. */
  additions: { value: Node; key?: string }[];
}

/** With more writes than this, which only generated code has, the first ones stand for all. */
const MOST_WRITES = 40;
const DECLARES = new Set(["param", "function", "class", "import", "catch"]);
const ADDS = /\.(push|unshift|append|appendleft|extend|insert|add|set|update|setdefault)$/;

function isProperty(node: Node): boolean {
  return node.kind === "member" && node.kids[0]?.kind === "name" && node.kids[0].name === "this";
}

/** The name that the node declares, and where. */
function declarationOf(node: Node): [owner: Node, name: string] | undefined {
  const { kind, parent, scope, name } = node;
  if (parent?.kind === "class") return kind === "field" || kind === "function" ? [parent, name] : undefined;
  if (kind === "function" && parent?.kind === "field") return undefined;
  if (DECLARES.has(kind)) return name ? [scope, name] : undefined;
  const target = node.kids[0];
  return kind === "assign" && name === "let" && target?.kind === "name" ? [scope, target.name] : undefined;
}

class Variables {
  /** By the order of the node. */
  readonly byNode: (Variable | undefined)[];
  readonly #byOwner = new Map<Node, Map<string, Variable>>();

  constructor(module: Module) {
    const { nodes } = module;
    this.byNode = new Array(nodes.length);
    for (const node of nodes) {
      const declared = declarationOf(node);
      if (declared && node.kind === "assign") this.#declare(...declared);
      else if (declared) this.#write(this.#declare(...declared), node);
      // A constructor's typed param also stands for the property that PHP and TypeScript make from it.
      const owner = node.kind === "param" && /^(__construct|constructor)$/.test(node.scope.name) && node.scope.parent;
      if (owner && node.type) this.#declare(owner, node.name.replace("$", "")).writes.push(node);
    }
    for (const node of nodes) if (node.kind === "name" || isProperty(node)) this.#use(node);
    for (const node of every(module, "assign", "call")) this.#addition(node);
  }

  find(owner: Node, name: string): Variable | undefined {
    return this.#byOwner.get(owner)?.get(name);
  }

  #declare(owner: Node, name: string): Variable {
    const names = this.#byOwner.get(owner) ?? new Map<string, Variable>();
    const variable = names.get(name) ?? { owner, writes: [], reads: [], additions: [] };
    this.#byOwner.set(owner, names.set(name, variable));
    return variable;
  }

  #write(variable: Variable, write: Node): void {
    if (variable.writes.length < MOST_WRITES) variable.writes.push(write);
    this.byNode[write.order] = variable;
  }

  #use(node: Node): void {
    const { name, parent, module } = node;
    if (name === "this" || parent?.kind === "import") return;
    let owner = node.scope;
    if (node.kind === "member") owner = closest(node, "class") ?? closest(node, "object") ?? module.root;
    else while (owner !== module.root && !this.find(owner, name)) owner = owner.scope;
    const variable = this.#declare(owner, name);
    this.byNode[node.order] = variable;
    if (parent?.kind === "assign" && parent.kids[0] === node) this.#write(variable, parent);
    else variable.reads.push(node);
  }

  #addition(node: Node): void {
    const [first, second] = node.kids;
    if (node.kind === "assign" && first && second && !this.byNode[first.order]) {
      this.#holder(first)?.additions.push({ value: second, ...(first.kind === "member" && { key: first.name }) });
    } else if (isCall(node, ADDS) || isCall(node, /^(array_push|Object\.assign)$/)) {
      const values = argumentsOf(node);
      const holder = this.#holder(ADDS.test(node.name) ? receiverOf(node) : values.shift());
      for (const value of values) holder?.additions.push({ value });
    }
  }

  #holder(node: Node | undefined): Variable | undefined {
    if (!node) return undefined;
    return this.byNode[node.order] ?? (/^(member|index)$/.test(node.kind) ? this.#holder(node.kids[0]) : undefined);
  }
}

const variablesOf = memoize<Module, Variables | undefined>((module) => new Variables(module), undefined);

/** The variable that the node reads, writes or declares. */
export function variableOf(node: Node | undefined): Variable | undefined {
  return node && variablesOf(node.module)?.byNode[node.order];
}

/** Every read of the node's variable, whichever write it sees. */
export function allReadsOf(node: Node | undefined): Node[] {
  return variableOf(node)?.reads ?? [];
}

/** The values that are put into the node's variable. */
export function addedTo(node: Node): Node[] {
  return variableOf(node)?.additions.map(({ value }) => value) ?? [];
}

/** A name of a module's top level, or a member of a class. */
export function variableIn(owner: Node, name: string): Variable | undefined {
  return variablesOf(owner.module)?.find(owner, name);
}

/** The variable that this value is put into, if it is an addition to one. */
export const holderOf = memoize((value: Node): Variable | undefined => {
  const siblings = value.parent?.kids.slice(0, 2) ?? [];
  const names = siblings.flatMap((sibling) => sibling.module.nodes.slice(sibling.order, sibling.order + 6));
  return names.map(variableOf).find((variable) => variable?.additions.some((added) => added.value === value));
}, undefined);

/** The writes whose value a read may see. */
export const writesSeenBy = memoize((read: Node): Node[] => {
  const writes = variableOf(read)?.writes ?? [];
  if (writes.length < 2) return writes;
  const isEarlier = (write: Node): boolean => write.scope === read.scope && write.last < read.order;
  const certain = writes.findLast((write) => isEarlier(write) && write.name !== "+=" && contains(blockOf(write), read));
  const loops = ancestors(read).filter(({ kind }) => kind === "loop");
  return writes.filter((write) => {
    if (write.scope !== read.scope) return !certain || write.order > read.scope.order;
    if (isEarlier(write)) return write.order >= (certain?.order ?? 0);
    return loops.some((loop) => contains(loop, write) && !(certain && contains(loop, certain)));
  });
}, []);

/** The block whose later statements are sure to run once the write has. A write in a bare branch has none. */
function blockOf(write: Node): Node | undefined {
  let block = write.parent;
  while (block?.kind === "op") block = block.parent;
  return block?.kind === "if" && !contains(block.kids[0], write) ? undefined : block;
}

/** The reads that may see a write's value. */
export function readsOf(write: Node): Node[] {
  return variableOf(write)?.reads.filter((read) => writesSeenBy(read).includes(write)) ?? [];
}
