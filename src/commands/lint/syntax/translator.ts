import type { SgNode } from "@ast-grep/napi";
import { call, field, indexed } from "./build.ts";
import { spanOf } from "./parse.ts";
import { type Kind, Node } from "./tree.ts";

export type Translation = (source: SgNode, translator: Translator) => Node | undefined;
/** By the parser's kind of node. A kind that is not listed stands for its children. */
export type Grammar = Record<string, Translation>;

const DEEPEST = 600;
const POINTED_AT = new Set<Kind>(["call", "object", "function", "class", "loop", "catch"]);

export class TooDeep extends Error {}

/** Turns the parser's tree into the one that all languages share. */
export class Translator {
  readonly #grammar: Map<string, Translation>;
  #depth = 0;
  #temporaries = 0;

  constructor(grammar: Grammar) {
    this.#grammar = new Map(Object.entries(grammar));
  }

  one(source: SgNode | null | undefined): Node | undefined {
    if (!source) return undefined;
    if (++this.#depth > DEEPEST) throw new TooDeep();
    const node = (this.#grammar.get(source.kind() as string) ?? children)(source, this);
    this.#depth--;
    return node && !node.span && isPointedAt(node) ? located(node, source) : node;
  }

  /** The translations of its children. */
  all(source: SgNode | null | undefined): Node[] {
    return (source?.namedChildren() ?? []).map((child) => this.one(child)).filter((node) => node !== undefined);
  }

  field(source: SgNode, name: string): Node | undefined {
    return this.one(source.field(name));
  }

  temporary(): string {
    return `%${this.#temporaries++}`;
  }

  /** Destructuring becomes one plain assignment for each name, so that nothing later has to know of it. */
  assign(operator: string, target: Node | undefined, value: Node | undefined): Node | undefined {
    if (!target || !value) return undefined;
    if (target.kind === "assign") {
      return this.assign(operator, target.kids[0], new Node("op", "??", [value, target.kids[1]]));
    }
    if (target.kind !== "object" && target.kind !== "list") return new Node("assign", operator, [target, value]);
    const whole = this.temporary();
    const parts = target.kids.map((part, position) => {
      if (part.kind === "spread") return this.assign(operator, part.kids[0], new Node("name", whole));
      const [key, into] = part.kind === "field" ? [part.name, part.kids[0]] : [String(position), part];
      return this.assign(operator, into, new Node("member", key, [new Node("name", whole)]));
    });
    return new Node("op", "unpack", [new Node("assign", "let", [new Node("name", whole), value]), ...parts]);
  }

  /** A loop that gives `target` each item of `collection`. */
  each(target: Node | undefined, collection: Node | undefined, body: Node | undefined): Node {
    const item = target ?? new Node("name", this.temporary());
    const head = this.assign("let", item, new Node("element", "", [collection]));
    return new Node("loop", "each", [head, body ?? new Node("block")]);
  }
}

/** Whether a problem may point at the node. Of strings, only those that could be a model's name. */
function isPointedAt({ kind, name }: Node): boolean {
  return kind === "text" ? /^[\w.:/@-]+$/.test(name) : POINTED_AT.has(kind);
}

export function located(node: Node, source: SgNode): Node {
  node.span = spanOf(source);
  return node;
}

const children: Translation = (source, translator) => {
  const kids = translator.all(source);
  return kids.length > 1 ? new Node("op", "", kids) : kids[0];
};

export function as(kind: Kind, name = ""): Translation {
  return (source, translator) => new Node(kind, name, translator.all(source));
}

/** One translation for several kinds, given with spaces between them. */
export function forKinds(kinds: string, translation: Translation): Grammar {
  return Object.fromEntries(kinds.split(" ").map((kind) => [kind, translation]));
}

export function textOf(source: SgNode, field: string): string {
  return source.field(field)?.text() ?? "";
}

export function typed(node: Node, type: string): Node {
  node.type = type;
  return node;
}

export const nothing: Translation = () => undefined;

export const literal: Translation = (source) => new Node("literal", source.text().toLowerCase().replaceAll("_", ""));

export const operation: Translation = (source, translator) =>
  new Node("op", textOf(source, "operator"), translator.all(source));

/** `object.key`, where the grammar has the key in the field `keyField`. */
export function memberAccess(keyField: string): Translation {
  return (source, translator) => new Node("member", textOf(source, keyField), [translator.field(source, "object")]);
}

/** A callee and its list of arguments, or the one argument that stands in place of a list. */
export function invocation(source: SgNode, translator: Translator): Node {
  const [callee, values] = translator.all(source);
  return call(callee, values?.kind === "list" ? values.kids : [values]);
}

export const pair: Translation = (source, translator) => {
  const [key, value] = translator.all(source);
  return field(key, value);
};

export const declaration: Translation = (source, translator) => {
  const [target, value] = translator.all(source);
  return translator.assign("let", target, value ?? new Node("op", "unset"));
};

/** The field that a declaration in a class makes. */
export function declaredField(name: string, { kids: [, value], type }: Node): Node {
  return typed(new Node("field", name, [value?.name === "unset" ? undefined : value]), type);
}

export const subscript: Translation = (source, translator) => {
  const [object, key] = translator.all(source);
  return indexed(object, key);
};

export const increment: Translation = (source, translator) =>
  translator.assign("+=", translator.all(source)[0], new Node("literal", "1"));

export const whileLoop: Translation = (source, translator) =>
  new Node("loop", "while", [
    translator.field(source, "condition") ?? new Node("literal", "true"),
    translator.field(source, "body") ?? new Node("block"),
  ]);

/** `for (start; condition; step)`, whose fields each grammar names in its own way. */
export function forLoop(start: string, step: string): Translation {
  return (source, translator) => {
    const parts = [...source.fieldChildren("body"), source.field(step)].map((part) => translator.one(part));
    const condition = translator.field(source, "condition") ?? new Node("literal", "true");
    const loop = located(new Node("loop", "while", [condition, new Node("block", "", parts)]), source);
    return new Node("block", "", [translator.field(source, start), loop]);
  };
}

/** A `switch` or `match` tests its subject, and each of its cases is an `if` of its own. */
export const branch: Translation = (source, translator) => {
  const [test, ...body] = translator.all(source);
  return new Node("if", "switch", [test ?? new Node("literal", "true"), new Node("block", "", body)]);
};
