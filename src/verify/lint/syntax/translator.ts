import type { SgNode } from "@ast-grep/napi";
import { type Kind, Node, pathOf } from "./tree.ts";

export type Translation = (source: SgNode, translator: Translator) => Node | undefined;
/** By the parser's kind of node. A kind that is not listed stands for its children. */
export type Grammar = Record<string, Translation>;

const DEEPEST = 600;
const LOCATED = new Set<Kind>(["call", "object", "function", "class", "loop", "catch"]);

export class TooDeep extends Error {}

/** Builds the neutral tree. Each question to the parser costs a microsecond or more, so it asks few. */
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
    return node && !node.span && needsSpan(node) ? located(node, source) : node;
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

/** Of strings, only those that could be a model's name are ever pointed at. */
function needsSpan({ kind, name }: Node): boolean {
  return kind === "text" ? /^[\w.:/@-]+$/.test(name) : LOCATED.has(kind);
}

export function located(node: Node, source: SgNode): Node {
  const { start, end } = source.range();
  node.span = {
    start: { line: start.line + 1, column: start.column + 1 },
    end: { line: end.line + 1, column: end.column + 1 },
  };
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

export function call(callee: Node | undefined, values: readonly (Node | undefined)[]): Node {
  return new Node("call", pathOf(callee), [callee ?? new Node("name"), ...values]);
}

export function field(key: Node | undefined, value: Node | undefined): Node {
  const name = key?.kind === "text" || key?.kind === "literal" ? key.name : pathOf(key);
  return new Node("field", name, [value ?? new Node("literal", "null")]);
}

/** A string from its pieces: the plain ones as they are, and nodes for the holes. */
export function text(pieces: readonly (string | Node | undefined)[]): Node {
  const words = pieces.map((piece) => (typeof piece === "string" ? piece : "{}")).join("");
  return new Node(
    "text",
    words,
    pieces.filter((piece) => typeof piece !== "string"),
  );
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
  if (key?.kind === "slice") return new Node("slice", "", [object, key.kids[0]]);
  const isFixed = key?.kind === "literal" || (key?.kind === "text" && key.kids.length === 0);
  return isFixed ? new Node("member", key.name, [object]) : new Node("index", "", [object, key]);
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
