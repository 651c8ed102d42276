import { Tokenizer, type TokenizerCallbacks } from "htmlparser2";
import { setOf } from "../../judge/index.ts";
import { type Atom, character, type Format, literals, type Mark, numericReference, type Span } from "./atom.ts";

const INLINE = setOf("a abbr b bdi cite dfn em font i mark small span strong time u");
const SHUT = setOf(`script style template noscript iframe noembed noframes xmp plaintext listing object svg math
  pre code kbd samp var tt textarea select datalist option`);
const VOID = setOf(
  "area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr",
);
const END_TAG_OPTIONAL = setOf("p li dd dt rt rp option optgroup td th tr thead tbody tfoot colgroup caption");
const BLOCK = setOf("div section article aside header footer main nav blockquote ul ol dl li dd table tr td th select");
const HEADING = /^h[1-6]$/;
// A brace could begin or end a template's tag.
const ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "{": "&#123;", "}": "&#125;" };

export const html: Format = {
  read(source) {
    const reader = new HtmlReader(source);
    const tokenizer = new Tokenizer({}, reader);
    reader.stop = () => tokenizer.pause();
    tokenizer.write(source);
    tokenizer.end();
    return reader.atoms;
  },
  escape: (character) => ESCAPES[character] ?? character,
  reference: numericReference,
};

/** Works on tokens, not on a tree: only a browser knows how it mends broken markup, so a doubt leaves text alone. */
class HtmlReader implements TokenizerCallbacks {
  readonly atoms: Atom[] = [];
  stop = (): void => {};
  readonly #source: string;
  /** The element whose text is out of bounds, and those open inside it. */
  readonly #shut: string[] = [];
  /** Where the open inline elements begin, by name. */
  readonly #inline = new Map<string, number[]>();
  #tag = { name: "", start: 0, isProtected: false };
  #lastClosed?: Mark;
  #inHeading = false;

  constructor(source: string) {
    this.#source = source;
  }

  ontext(start: number, end: number): void {
    if (this.#shut.length === 0 && start >= 0) {
      for (const atom of literals(this.#source, { start, end }, this.#inHeading)) this.atoms.push(atom);
    } else if (this.#shut.at(-1) === "script") {
      // After `<!--` and `<script`, a browser reads on past the next end tag, and the tokenizer does not.
      const tail = this.#source.slice(start, end).split("-->").at(-1) ?? "";
      if (tail.includes("<!--") && /<script/i.test(tail)) this.stop();
    }
  }

  ontextentity(codePoint: number, end: number): void {
    if (this.#shut.length > 0) return;
    // A few entities stand for two characters, which could not be changed apart.
    if (this.atoms.at(-1)?.end === end) this.atoms.pop();
    else {
      const start = this.#source.lastIndexOf("&", end - 1);
      this.atoms.push(character(start, end, String.fromCodePoint(codePoint), this.#inHeading));
    }
  }

  onopentagname(start: number, end: number): void {
    this.#tag = { name: this.#source.slice(start, end).toLowerCase(), start: start - 1, isProtected: false };
  }

  onattribname(start: number, end: number): void {
    if (this.#source.slice(start, end).toLowerCase() === "data-protected") this.#tag.isProtected = true;
  }

  onopentagend(last: number): void {
    const { name, start, isProtected } = this.#tag;
    if (VOID.has(name)) return;
    if (this.#shut.length > 0 || isProtected || SHUT.has(name)) this.#shut.push(name);
    else if (INLINE.has(name)) this.#open(name, { start, end: last + 1 });
    else if (HEADING.test(name) || name === "p") this.#inHeading = name !== "p";
  }

  /** The slash means nothing, except in SVG and MathML. */
  onselfclosingtag(last: number): void {
    const isForeign = (name: string): boolean => name === "svg" || name === "math";
    if (!isForeign(this.#tag.name) && !this.#shut.some(isForeign)) this.onopentagend(last);
  }

  onclosetag(start: number, nameEnd: number): void {
    const name = this.#source.slice(start, nameEnd).toLowerCase();
    const end = this.#source.indexOf(">", nameEnd) + 1;
    // To a browser, the `>` at which the tokenizer ends this tag may lie inside quotes.
    if (end === 0 || /["']/.test(this.#source.slice(nameEnd, end))) this.stop();
    else if (this.#shut.length > 0) this.#closeShut(name);
    else if (INLINE.has(name)) this.#close(name, { start: start - 2, end });
    else if (HEADING.test(name)) this.#inHeading = false;
  }

  #open(name: string, span: Span): void {
    const starts = this.#inline.get(name) ?? [];
    starts.push(span.start);
    this.#inline.set(name, starts);
    // Links or spans in a row are the items of a menu, not the words of a sentence.
    const last = this.#lastClosed;
    this.#lastClosed = undefined;
    if (last && isItem(name) && this.#source.slice(last.end, span.start).trim() === "") return;
    this.atoms.push({ kind: "open", ...span, pair: span.start, role: roleOf(name) });
  }

  #close(name: string, span: Span): void {
    const pair = this.#inline.get(name)?.pop();
    if (pair === undefined) return;
    const mark: Mark = { kind: "close", ...span, pair, role: roleOf(name) };
    this.atoms.push(mark);
    this.#lastClosed = isItem(name) ? mark : undefined;
  }

  /** A browser may ignore an end tag that comes out of turn, so it opens nothing up here. */
  #closeShut(name: string): void {
    const at = this.#shut.findLastIndex((open) => open === name || !BLOCK.has(name) || !END_TAG_OPTIONAL.has(open));
    if (this.#shut[at] === name) this.#shut.length = at;
  }

  onattribdata(): void {}
  onattribentity(): void {}
  onattribend(): void {}
  oncdata(): void {}
  oncomment(): void {}
  ondeclaration(): void {}
  onprocessinginstruction(): void {}
  onend(): void {}
}

function isItem(name: string): boolean {
  return name === "a" || name === "span";
}

function roleOf(name: string): Mark["role"] {
  return name === "a" ? "link" : "tag";
}
