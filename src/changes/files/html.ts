import { Tokenizer, type TokenizerCallbacks } from "htmlparser2";
import { setOf } from "../../judge/index.ts";
import { character, type Format, type InlineMark, literals, numericReference, type Span, type Token } from "./token.ts";

export const INLINE = setOf("a abbr b bdi cite dfn em font i mark small span strong time u");
const PROTECTED = setOf(`script style template noscript iframe noembed noframes xmp plaintext listing object svg math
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
    return reader.tokens;
  },
  escape: (character) => ESCAPES[character] ?? character,
  reference: numericReference,
};

/** Builds no tree: only a browser knows how it mends broken markup, so text is left alone where that is in doubt. */
class HtmlReader implements TokenizerCallbacks {
  readonly tokens: Token[] = [];
  stop = (): void => {};
  readonly #source: string;
  /** The element whose text may not be edited, and those open inside it. */
  readonly #protected: string[] = [];
  /** Where the open inline elements begin, by name. */
  readonly #inline = new Map<string, number[]>();
  #tag = { name: "", start: 0, isProtected: false };
  #lastClosed?: InlineMark;
  #inHeading = false;

  constructor(source: string) {
    this.#source = source;
  }

  ontext(start: number, end: number): void {
    if (this.#protected.length === 0 && start >= 0) {
      for (const token of literals(this.#source, { start, end }, this.#inHeading)) this.tokens.push(token);
    } else if (this.#protected.at(-1) === "script") {
      // After `<!--` and `<script`, a browser reads on past the next end tag, and the tokenizer does not.
      const tail = this.#source.slice(start, end).split("-->").at(-1) ?? "";
      if (tail.includes("<!--") && /<script/i.test(tail)) this.stop();
    }
  }

  ontextentity(codePoint: number, end: number): void {
    if (this.#protected.length > 0) return;
    // A few entities stand for two characters, which could not be changed apart.
    if (this.tokens.at(-1)?.end === end) this.tokens.pop();
    else {
      const start = this.#source.lastIndexOf("&", end - 1);
      this.tokens.push(character(start, end, String.fromCodePoint(codePoint), this.#inHeading));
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
    if (this.#protected.length > 0 || isProtected || PROTECTED.has(name)) this.#protected.push(name);
    else if (INLINE.has(name)) this.#open(name, { start, end: last + 1 });
    else if (HEADING.test(name) || name === "p") this.#inHeading = name !== "p";
  }

  /** The slash means nothing, except in SVG and MathML. */
  onselfclosingtag(last: number): void {
    const isForeign = (name: string): boolean => name === "svg" || name === "math";
    if (!isForeign(this.#tag.name) && !this.#protected.some(isForeign)) this.onopentagend(last);
  }

  onclosetag(start: number, nameEnd: number): void {
    const name = this.#source.slice(start, nameEnd).toLowerCase();
    const end = this.#source.indexOf(">", nameEnd) + 1;
    // To a browser, the `>` at which the tokenizer ends this tag may lie inside quotes.
    if (end === 0 || /["']/.test(this.#source.slice(nameEnd, end))) this.stop();
    else if (this.#protected.length > 0) this.#closeProtected(name);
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
    this.tokens.push({ kind: "open", ...span, pair: span.start, role: roleOf(name) });
  }

  #close(name: string, span: Span): void {
    const pair = this.#inline.get(name)?.pop();
    if (pair === undefined) return;
    const mark: InlineMark = { kind: "close", ...span, pair, role: roleOf(name) };
    this.tokens.push(mark);
    this.#lastClosed = isItem(name) ? mark : undefined;
  }

  /** A browser may ignore an end tag that comes out of turn, so it does not end the protection. */
  #closeProtected(name: string): void {
    const at = this.#protected.findLastIndex(
      (open) => open === name || !BLOCK.has(name) || !END_TAG_OPTIONAL.has(open),
    );
    if (this.#protected[at] === name) this.#protected.length = at;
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

function roleOf(name: string): InlineMark["role"] {
  return name === "a" ? "link" : "tag";
}
