import { type Handler, Parser } from "htmlparser2";
import { setOf } from "../../../judge/index.ts";

type Attributes = Record<string, string | undefined>;

export interface PageText {
  title: string;
  body: string;
}

const SKIPPED = setOf("script style svg template select textarea iframe noembed noframes canvas button");
const BOILERPLATE = setOf("nav footer noscript");
const STRUCK = setOf("del s strike");
const BLOCK = setOf(`address article aside blockquote body br caption center dd details dialog div dl dt fieldset
  figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav noscript ol p pre section summary table tr ul`);
/** The parser's work on each tag grows with the number of open elements. */
const MAX_DEPTH = 2000;
/** A short relative link becomes a long absolute one, so a small page could make a huge text. */
const MAX_LINKS = 5000;
const LONGEST_LINK = 2000;
const LONGEST_ROW = 500;
const DEEPEST_INDENT = 40;
/** Stands around each piece of struck-out text until its line is whole. */
const STRIKE = "\0";

/**
 * The text that a visitor reads, with Markdown's headings, lists and links. The rule's own reader stops as soon as it
 * has seen enough to judge, so it cannot serve here. `undefined` when the page nests too deeply.
 */
export function htmlText(html: string, url: URL): PageText | undefined {
  const writer = new TextWriter(url);
  const parser = new Parser(writer);
  for (let at = 0; at < html.length; at += MAX_DEPTH) {
    parser.write(html.slice(at, at + MAX_DEPTH));
    if (writer.depth > MAX_DEPTH) return undefined;
  }
  parser.end();
  return writer.finish();
}

interface Count {
  next: number;
  step: number;
}

/** What holds for everything inside an open element. */
interface Scope {
  isSkipped?: boolean;
  /** A menu or a footer, which is read only when the page has nothing else. */
  isBoilerplate?: boolean;
  isPre?: boolean;
  isTitle?: boolean;
  isCell?: boolean;
  isStruck?: boolean;
  /** Shared by its items. An item that is left open does not nest the next. */
  list?: { indent: string; count?: Count };
  indent?: string;
}

class TextWriter implements Partial<Handler> {
  readonly #scopes: Scope[] = [];
  readonly #content: string[] = [];
  readonly #boilerplate: string[] = [];
  #base: URL;
  #title = "";
  #marker = "";
  #heading = "";
  #line = "";
  #isInRow = false;
  #links = 0;
  /** The open link. It is written once, around the first line of its text. */
  #link: { target: string; isBegun: boolean } | undefined;

  constructor(url: URL) {
    this.#base = url;
  }

  get depth(): number {
    return this.#scopes.length;
  }

  get #scope(): Scope {
    return this.#scopes.at(-1) ?? {};
  }

  onopentag(tag: string, attributes: Attributes): void {
    const { href, hidden, style = "", role, class: classes = "" } = attributes;
    this.#separate(tag);
    const scope = { ...this.#scope };
    this.#scopes.push(scope);
    // Pages hide their whole body until a script has run.
    const isHidden = (hidden !== undefined || /display:\s*none/i.test(style)) && tag !== "html" && tag !== "body";
    if (SKIPPED.has(tag) || isHidden) scope.isSkipped = true;
    if (scope.isSkipped) return;
    if (BOILERPLATE.has(tag) || role === "navigation" || role === "contentinfo") scope.isBoilerplate = true;
    if (tag === "main") scope.isBoilerplate = false;
    if (tag === "tr") this.#isInRow = false;
    if (tag === "pre") scope.isPre = true;
    if (tag === "title") scope.isTitle = true;
    if (tag === "td" || tag === "th") {
      if (this.#isInRow) this.#line += " | ";
      this.#isInRow = true;
      scope.isCell = true;
    }
    if (STRUCK.has(tag) || /(?:^|\s)line-through\b/.test(`${style.replaceAll(":", " ")} ${classes}`))
      scope.isStruck = true;
    if (tag === "ul") scope.list = { indent: scope.indent ?? "" };
    if (tag === "ol") scope.list = { indent: scope.indent ?? "", count: countOf(attributes) };
    if (tag === "li") this.#beginItem(scope, attributes);
    if (/^h[1-6]$/.test(tag)) this.#heading = `${"#".repeat(Number(tag[1]))} `;
    // Without a mark, 10<sup>3</sup> would read as 103.
    if (tag === "sup") this.#line += "^";
    if (tag === "base") this.#base = this.#resolve(href) ?? this.#base;
    if (tag === "a") this.#setLink(this.#resolve(href));
  }

  onclosetag(tag: string): void {
    if (tag === "a") this.#setLink(undefined);
    this.#separate(tag);
    if (tag === "li") this.#marker = "";
    if (/^h[1-6]$/.test(tag)) this.#heading = "";
    this.#scopes.pop();
  }

  ontext(source: string): void {
    const { isSkipped, isTitle, isStruck } = this.#scope;
    if (isSkipped) return;
    const plain = source.replaceAll(STRIKE, "");
    const text = isStruck && !isTitle ? plain.replace(/\S(?:.*\S)?/s, `${STRIKE}$&${STRIKE}`) : plain;
    if (isTitle) this.#title += text;
    else if (this.#link?.isBegun === false && /\S/.test(text)) {
      this.#link.isBegun = true;
      this.#line += text.replace(/\S/, "[$&");
    } else this.#line += text;
  }

  finish(): PageText {
    this.#endLine();
    const lines = this.#content.length > 0 ? this.#content : this.#boilerplate;
    return { title: tidy(this.#title), body: lines.join("\n") };
  }

  #beginItem(scope: Scope, { value }: Attributes): void {
    const { count, indent = "" } = scope.list ?? {};
    this.#marker = `${indent}- `;
    if (count) {
      const number = integerIn(value) ?? count.next;
      count.next = number + count.step;
      this.#marker = `${indent}${number}. `;
    }
    scope.indent = " ".repeat(Math.min(this.#marker.length, DEEPEST_INDENT));
  }

  /** A paragraph inside a cell must not break its row, unless the table only lays out the page. */
  #separate(tag: string): void {
    const { isSkipped, isCell, isPre } = this.#scope;
    if (isSkipped || !BLOCK.has(tag)) return;
    if (isCell && /^(?:p|div|br)$/.test(tag) && !isPre && this.#line.length < LONGEST_ROW) this.#line += " ";
    else this.#endLine();
  }

  #resolve(href = "#"): URL | undefined {
    if (href.startsWith("#") || ++this.#links > MAX_LINKS || !URL.canParse(href, this.#base.href)) return undefined;
    const url = new URL(href, this.#base);
    return /^https?:$/.test(url.protocol) && url.href.length <= LONGEST_LINK ? url : undefined;
  }

  /** Links do not nest, so this closes the one before. */
  #setLink(url: URL | undefined): void {
    if (this.#link?.isBegun) this.#line += `](${this.#link.target})`;
    this.#link = url && { target: url.href, isBegun: false };
  }

  #endLine(): void {
    if (this.#link?.isBegun) this.#setLink(undefined);
    const { isPre, isBoilerplate, indent = "" } = this.#scope;
    const line = this.#line.replace(new RegExp(`${STRIKE}(\\s*)${STRIKE}`, "g"), "$1").replaceAll(STRIKE, "~~");
    const text = isPre ? line.trimEnd().replace(/^\n/, "") : tidy(line);
    this.#line = "";
    if (text === "") return;
    (isBoilerplate ? this.#boilerplate : this.#content).push(
      (this.#marker || (isPre ? "" : indent)) + this.#heading + text,
    );
    this.#marker = "";
    this.#heading = "";
  }
}

/** A list that counts down from its own length gets no numbers, which is better than wrong ones. */
function countOf({ start, reversed }: Attributes): Count | undefined {
  const first = integerIn(start);
  if (reversed === undefined) return { next: first ?? 1, step: 1 };
  return first === undefined ? undefined : { next: first, step: -1 };
}

function integerIn(attribute = ""): number | undefined {
  return /^\s*-?\d{1,9}\s*$/.test(attribute) ? Number(attribute) : undefined;
}

function tidy(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
