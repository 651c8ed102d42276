const ITEM = /^(\s*)(\d{1,3})?((?<=\d)[.)]|(?<!\d)[-*+•])\s+/;
const PUNCTUATED = /[.!?…:;,。！？]["'”’)]?$/;

interface Item {
  indent: number;
  number: string | undefined;
  /** The bullet, or what follows the number. */
  mark: string;
  followsBlank: boolean;
  text: string;
}

export function itemIn(line: string, followsBlank: boolean): Item | undefined {
  const [start, indent = "", number, mark = ""] = ITEM.exec(line) ?? [];
  if (start === undefined) return undefined;
  return { indent: indent.replaceAll("\t", "    ").length, number, mark, followsBlank, text: line.slice(start.length) };
}

/** A Markdown list written as one line, with each inner list in parentheses. */
export class InlineList {
  readonly #first: Item;
  /** Those of the inner lists that are open. */
  readonly #indents: number[] = [];
  #line: string;
  #last: string | undefined;
  #isTight = false;

  constructor(first: Item, leadIn: string) {
    this.#first = first;
    this.#line = leadIn;
  }

  /** Another mark starts another list. So does a blank line, unless the items so far had one between them too. */
  takes({ indent, mark, followsBlank }: Item): boolean {
    return indent > this.#first.indent + 1 || (mark === this.#first.mark && !(followsBlank && this.#isTight));
  }

  /** Returns the line so far. */
  add({ indent, number, followsBlank, text }: Item): string {
    while (indent < (this.#indents.at(-1) ?? 0)) {
      this.#indents.pop();
      this.#line += ")";
    }
    if (indent > (this.#indents.at(-1) ?? this.#first.indent) + 1) {
      this.#indents.push(indent);
      this.#line += " (";
    } else if (this.#last !== undefined) {
      this.#line += PUNCTUATED.test(this.#last.slice(-2)) ? " " : "; ";
      if (this.#indents.length === 0) this.#isTight = !followsBlank;
    }
    // Within a line, "2." would read as the end of a sentence.
    this.#line += number ? `(${number}) ${text}` : text;
    this.#last = text;
    return this.#line + ")".repeat(this.#indents.length);
  }
}
