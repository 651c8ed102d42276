import type { SgNode } from "@ast-grep/napi";
import { indexed, isPointedAt } from "./build.ts";
import type { Dialect } from "./dialects.ts";
import { PlainReader } from "./plain.ts";
import { type Kind, Node } from "./tree.ts";

export type Translation = (source: SgNode, translator: Translator) => Node | undefined;
/** By the parser's kind of node. A kind that is not listed stands for its children. */
export type Grammar = Record<string, Translation>;

const DEEPEST = 600;

export class TooDeep extends Error {}

/** Builds the neutral tree. Each question to the parser costs a microsecond or more, so it asks few. */
export class Translator {
  readonly #grammar: Map<string, Translation>;
  readonly #plainKinds: Dialect["kinds"];
  readonly #plain: PlainReader;
  #depth = 0;
  #temporaries = 0;

  constructor(grammar: Grammar, dialect: Dialect, text: string) {
    this.#plainKinds = dialect.kinds;
    this.#plain = new PlainReader(text, dialect);
    this.#grammar = new Map(Object.entries(grammar));
  }

  one(source: SgNode | null | undefined): Node | undefined {
    if (!source) return undefined;
    if (++this.#depth > DEEPEST) throw new TooDeep();
    const kind = source.kind() as string;
    const range = this.#plainKinds.has(kind) ? source.range() : undefined;
    const plain = range && this.#plain.read(range.start.index, range.end.index);
    const node = plain ?? (this.#grammar.get(kind) ?? children)(source, this);
    this.#depth--;
    if (!node || node.end > 0 || !isPointedAt(node)) return node;
    const { start, end } = range ?? source.range();
    return node.locate(start.index, end.index);
  }

  all(source: SgNode | null | undefined): Node[] {
    const nodes: Node[] = [];
    for (const child of source?.namedChildren() ?? []) {
      const node = this.one(child);
      if (node) nodes.push(node);
    }
    return nodes;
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

  each(target: Node | undefined, collection: Node | undefined, body: Node | undefined): Node {
    const head = this.assign(
      "let",
      target ?? new Node("name", this.temporary()),
      new Node("element", "", [collection]),
    );
    return new Node("loop", "each", [head, body ?? new Node("block")]);
  }
}

export function located(node: Node, source: SgNode): Node {
  const { start, end } = source.range();
  return node.locate(start.index, end.index);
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

export function memberAccess(name: (identifier: string) => Node): Translation {
  return (source, translator) => {
    const written = source.text();
    // Most are plain dotted names, which need no more questions to the parser.
    if (/^[\w$]+(\??\.[\w$#]+){1,20}$/.test(written)) {
      const [first = "", ...rest] = written.split(/\??\./);
      return rest.reduce((object, key) => new Node("member", key, [object]), name(first));
    }
    return new Node("member", /[\w$#]*$/.exec(written.slice(-100))?.[0], [translator.field(source, "object")]);
  };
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
    const body = new Node(
      "block",
      "",
      [...source.fieldChildren("body"), source.field(step)].map((part) => translator.one(part)),
    );
    const condition = translator.field(source, "condition") ?? new Node("literal", "true");
    const loop = located(new Node("loop", "while", [condition, body]), source);
    return new Node("block", "", [translator.field(source, start), loop]);
  };
}

/** A `switch` or `match` tests its subject, and each of its cases is an `if` of its own. */
export const branch: Translation = (source, translator) => {
  const [test, ...body] = translator.all(source);
  return new Node("if", "", [test ?? new Node("literal", "true"), new Node("block", "", body)]);
};
