import { type Handler, Parser } from "htmlparser2";
import { setOf } from "../../../rules/tool-failure/patterns.ts";

export interface PageText {
  title: string;
  body: string;
}

const UNREAD = setOf("script style svg template select textarea iframe noembed noframes canvas button");
const FRAME = setOf("nav footer noscript");
const BLOCK = setOf(`address article aside blockquote body br caption center dd details dialog div dl dt fieldset
  figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav noscript ol p pre section summary table tr ul`);
/** The parser's work on each tag grows with the number of open elements. */
const MAX_DEPTH = 2000;
/** A short relative link becomes a long absolute one, so a small page could make a huge text. */
const MAX_LINKS = 5000;
const LONGEST_LINK = 2000;
const LONGEST_ROW = 500;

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

/** What holds for everything inside an open element. */
interface Scope {
  isUnread?: boolean;
  /** A menu or a footer, which is read only when the page has nothing else. */
  isFrame?: boolean;
  isPre?: boolean;
  isTitle?: boolean;
  isCell?: boolean;
}

class TextWriter implements Partial<Handler> {
  readonly #scopes: Scope[] = [];
  readonly #content: string[] = [];
  readonly #frame: string[] = [];
  #base: URL;
  #title = "";
  #marker = "";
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

  onopentag(tag: string, { href, hidden, style = "", role }: Record<string, string | undefined>): void {
    this.#separate(tag);
    const scope = { ...this.#scope };
    this.#scopes.push(scope);
    // Pages hide their whole body until a script has run.
    const isHidden = (hidden !== undefined || /display:\s*none/i.test(style)) && tag !== "html" && tag !== "body";
    if (UNREAD.has(tag) || isHidden) scope.isUnread = true;
    if (scope.isUnread) return;
    if (FRAME.has(tag) || role === "navigation" || role === "contentinfo") scope.isFrame = true;
    if (tag === "main") scope.isFrame = false;
    if (tag === "tr") this.#isInRow = false;
    if (tag === "pre") scope.isPre = true;
    if (tag === "title") scope.isTitle = true;
    if (tag === "td" || tag === "th") {
      if (this.#isInRow) this.#line += " | ";
      this.#isInRow = true;
      scope.isCell = true;
    }
    if (tag === "li") this.#marker = "- ";
    if (/^h[1-6]$/.test(tag)) this.#marker = `${"#".repeat(Number(tag[1]))} `;
    // Without a mark, 10<sup>3</sup> would read as 103.
    if (tag === "sup") this.#line += "^";
    if (tag === "base") this.#base = this.#resolve(href) ?? this.#base;
    if (tag === "a") this.#setLink(this.#resolve(href));
  }

  onclosetag(tag: string): void {
    if (tag === "a") this.#setLink(undefined);
    this.#separate(tag);
    if (/^(?:li|h[1-6])$/.test(tag)) this.#marker = "";
    this.#scopes.pop();
  }

  ontext(text: string): void {
    const { isUnread, isTitle } = this.#scope;
    if (isUnread) return;
    if (isTitle) this.#title += text;
    else if (this.#link?.isBegun === false && /\S/.test(text)) {
      this.#link.isBegun = true;
      this.#line += text.replace(/\S/, "[$&");
    } else this.#line += text;
  }

  finish(): PageText {
    this.#endLine();
    const lines = this.#content.length > 0 ? this.#content : this.#frame;
    return { title: tidy(this.#title), body: lines.join("\n") };
  }

  /** A paragraph inside a cell must not break its row, unless the table only lays out the page. */
  #separate(tag: string): void {
    const { isUnread, isCell, isPre } = this.#scope;
    if (isUnread || !BLOCK.has(tag)) return;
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
    const { isPre, isFrame } = this.#scope;
    const text = isPre ? this.#line.trimEnd().replace(/^\n/, "") : tidy(this.#line);
    this.#line = "";
    if (text === "") return;
    (isFrame ? this.#frame : this.#content).push(this.#marker + text);
    this.#marker = "";
  }
}

function tidy(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
