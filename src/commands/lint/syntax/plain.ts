import { call, field, indexed, isPointedAt, text } from "./build.ts";
import type { Dialect } from "./dialects.ts";
import { Node } from "./tree.ts";

const WORD = /([A-Za-z_$][\w$]*)(?![\w$"])/y;
const NUMBER = /(\d+(?:\.\d+)?)/y;
/** Bounds the depth of what is read, and the work that is lost when the end of it is not plain. */
const MOST_STEPS = 200;

/**
 * Reads plain code from its text: names, literals, members, calls, lists, objects, simple operations, and a statement
 * that assigns or returns one. That is much of any program, and is far cheaper than asking the parser about each node.
 * The parser has accepted the code already. The result is just what the grammar would give, which gets everything else.
 */
export class PlainReader {
  readonly #source: string;
  readonly #dialect: Dialect;
  #at = 0;
  /** Where the last token ended, before the space that follows it. */
  #tokenEnd = 0;
  #end = 0;
  #steps = 0;

  constructor(source: string, dialect: Dialect) {
    this.#source = source;
    this.#dialect = dialect;
  }

  read(start: number, end: number): Node | undefined {
    this.#at = start;
    this.#end = end;
    this.#steps = 0;
    const node = this.#statement();
    this.#take(";");
    return this.#tokenEnd === end ? node : undefined;
  }

  #statement(): Node | undefined {
    if (this.#take("return ")) {
      const value = this.#expression();
      return value && new Node("return", "", [value]);
    }
    const operator = this.#take("const ") ? "let" : this.#dialect.assignment;
    const target = this.#expression();
    if (!target || !this.#take("=")) return target;
    const value = target.kind === "list" || target.kind === "object" ? undefined : this.#expression();
    return value && new Node("assign", operator, [target, value]);
  }

  /** With one operator at most, so that precedence plays no part. */
  #expression(): Node | undefined {
    const left = this.#operand();
    const operator = left && this.#match(this.#dialect.operator);
    if (!operator) return left;
    const right = this.#operand();
    return right && new Node("op", operator, [left, right]);
  }

  #operand(): Node | undefined {
    if (!this.#take("!")) return this.#chain();
    const negated = this.#chain();
    return negated && new Node("op", "!", [negated]);
  }

  #chain(): Node | undefined {
    this.#take("await ");
    const start = this.#at;
    let awaitsArguments = this.#take("new ");
    let node = this.#atom();
    while (node && ++this.#steps < MOST_STEPS) {
      if (node.end === 0 && isPointedAt(node)) node.locate(start, this.#tokenEnd);
      if (this.#take("(")) {
        const values = this.#items(")");
        node = values && call(node, values);
        awaitsArguments = false;
      } else if (this.#take("[")) {
        const key = this.#expression();
        node = key && this.#take("]") ? indexed(node, key) : undefined;
      } else {
        const key = this.#match(this.#dialect.member);
        if (key === undefined) return awaitsArguments ? undefined : node;
        node = new Node("member", key, [node]);
      }
    }
    return undefined;
  }

  #atom(): Node | undefined {
    if (++this.#steps >= MOST_STEPS) return undefined;
    const word = this.#match(WORD);
    if (word) return this.#dialect.word(word);
    const words = this.#match(this.#dialect.string);
    if (words !== undefined) return text([words]);
    if (this.#take(this.#dialect.template)) return this.#template();
    if (this.#take("(")) {
      const inner = this.#expression();
      // In PHP, `(name)` may be a cast.
      return inner?.kind !== "name" && this.#take(")") ? inner : undefined;
    }
    if (this.#take("[")) {
      const items = this.#items("]");
      return items && new Node(items.some(isField) ? "object" : "list", "", items);
    }
    if (this.#take("{")) {
      const items = this.#items("}")?.map((item) =>
        item.kind === "name" && this.#dialect.hasShorthand ? field(item, item) : item,
      );
      return items?.every(isField) ? new Node("object", "", items) : undefined;
    }
    const number = this.#match(NUMBER);
    return number ? new Node("literal", number) : undefined;
  }

  #template(): Node | undefined {
    const pieces: (string | Node)[] = [];
    for (;;) {
      this.#at = this.#tokenEnd;
      const words = this.#match(this.#dialect.piece);
      if (words === undefined) return undefined;
      pieces.push(words);
      if (this.#source[this.#tokenEnd - 1] !== "{") return text(pieces);
      const hole = this.#expression();
      if (!hole || !this.#take("}")) return undefined;
      pieces.push(hole);
    }
  }

  #items(closer: string): Node[] | undefined {
    const items: Node[] = [];
    while (!this.#take(closer)) {
      const item = this.#item();
      if (!item || !(this.#take(",") || this.#source[this.#at] === closer)) return undefined;
      items.push(item);
    }
    return items;
  }

  #item(): Node | undefined {
    const start = this.#at;
    const params = this.#dialect.callback && this.#match(this.#dialect.callback);
    if (params) return this.#callback(params.split(", "))?.locate(start, this.#tokenEnd);
    const label = this.#match(this.#dialect.label);
    const key = label ? new Node("name", label) : this.#expression();
    if (!key || !(label || this.#take(this.#dialect.arrow))) return key;
    // In JavaScript, brackets around a key are not a list.
    const value = key.kind === "list" ? undefined : this.#expression();
    return value && field(key, value);
  }

  #callback(names: string[]): Node | undefined {
    const result = this.#expression();
    const body = result && new Node("block", "", [new Node("return", "", [result])]);
    return body && new Node("function", "", [...names.map((name) => new Node("param", name)), body]);
  }

  #take(token: string): boolean {
    const isNext = this.#at < this.#end && this.#source.startsWith(token, this.#at);
    if (isNext) this.#passTo(this.#at + token.length);
    return isNext;
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const found = this.#at < this.#end && pattern.exec(this.#source);
    if (!found) return undefined;
    this.#passTo(pattern.lastIndex);
    return found[1] ?? found[2] ?? found[3];
  }

  #passTo(tokenEnd: number): void {
    this.#tokenEnd = tokenEnd;
    this.#at = tokenEnd;
    while (this.#source.charCodeAt(this.#at) <= 32) this.#at++;
  }
}

function isField({ kind }: Node): boolean {
  return kind === "field";
}
