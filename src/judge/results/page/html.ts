import { Tokenizer } from "htmlparser2";
import { setOf } from "../patterns.ts";
import { addBlock, blankPage, isRead, type Markup, type Page } from "./page.ts";

const OPENING =
  /^(?:<\?xml[^>]{0,200}>\s*)?(?:<!--[^>]{0,500}>\s*){0,5}<(?:!doctype html|!--\[if|(?:html|head|body|title|meta|script|div|main|section|center|form|noscript|h[1-3]|p)[\s>])/i;
const INLINE = setOf("a abbr b bdi cite code em font i img kbd mark s small span strong sub sup time tt u wbr");
const VOID = setOf("area base br col embed hr img input link meta source track wbr");
const UNREAD = setOf("script style svg template select textarea");
const CHROME = setOf("nav footer aside");
const ATTRIBUTES = setOf("id class role style hidden type src");
const CHROME_NAME =
  /(?:^|\s)(?:(?:site|page|global|main)[-_]?)?(?:footer|nav|navbar|navigation|menu|contentinfo)(?:\s|$)/i;
const MOUNT = /^(?:root|app|__next|__nuxt|___gatsby|react-root|app-root|svelte)$/;
const VENDOR =
  /_cf_chl_opt|cf-browser-verification|captcha-delivery\.com|px-captcha|_Incapsula_Resource|awswaf\.com|sucuri_cloudproxy|anubis_challenge|\/\.well-known\/(?:sgcaptcha|ddos-guard)/;
const CHUNK = 16_384;
const MAX_TAGS = 60_000;

type Zone = "unread" | "chrome" | "hidden" | "link" | "heading" | "title" | "mount";

export function isHtml(text: string): boolean {
  const head = text.slice(0, 3000);
  return OPENING.test(head) || (/^<[!?]/.test(head) && /<html[\s>]/i.test(head));
}

/** Uses the bare tokenizer, because the parser's stack of open elements is quadratic in their depth. */
export function readHtml(html: string): Page {
  const reader = new HtmlReader(html);
  const ignore = (): void => {};
  const tokenizer = new Tokenizer(
    {},
    {
      onopentagname: (start, end) => reader.startTag(html.slice(start, end).toLowerCase()),
      onattribname: (start, end) => reader.startAttribute(html.slice(start, end).toLowerCase()),
      onattribdata: (start, end) => reader.extendAttribute(start, end),
      onopentagend: () => reader.open(false),
      onselfclosingtag: () => reader.open(true),
      onclosetag: (start, end) => reader.close(html.slice(start, end).toLowerCase()),
      ontext: (start, end) => reader.write(html.slice(start, end)),
      ontextentity: (codePoint) => reader.write(String.fromCodePoint(codePoint)),
      onattribend: ignore,
      onattribentity: ignore,
      oncdata: ignore,
      oncomment: ignore,
      ondeclaration: ignore,
      onprocessinginstruction: ignore,
      onend: ignore,
    },
  );
  for (let at = 0; at < html.length && !reader.done(); at += CHUNK) tokenizer.write(html.slice(at, at + CHUNK));
  if (!reader.done()) tokenizer.end();
  return reader.finish();
}

class HtmlReader {
  readonly #html: string;
  readonly #page = blankPage();
  readonly #markup: Markup = {
    password: false,
    scripts: false,
    embeddedData: false,
    emptyMount: false,
    challenge: false,
  };
  /** The outermost open element of each zone, and how many of its name are open. */
  readonly #zones = new Map<Zone, { tag: string; depth: number }>();
  readonly #attributes = new Map<string, string>();
  #tags = 0;
  #tag = "";
  #attribute = "";
  #block = "";
  #linked = 0;
  #mountFilled = false;

  constructor(html: string) {
    this.#html = html;
  }

  done(): boolean {
    return isRead(this.#page) || this.#tags > MAX_TAGS || this.#block.length > 4 * CHUNK;
  }

  startTag(name: string): void {
    this.#tags++;
    this.#tag = name;
    this.#attributes.clear();
  }

  startAttribute(name: string): void {
    this.#attribute = name;
    if (ATTRIBUTES.has(name)) this.#attributes.set(name, "");
  }

  extendAttribute(start: number, end: number): void {
    const value = this.#attributes.get(this.#attribute);
    if (value !== undefined && value.length < 500)
      this.#attributes.set(this.#attribute, value + this.#html.slice(start, end));
  }

  open(selfClosing: boolean): void {
    const tag = this.#tag;
    const get = (name: string): string => this.#attributes.get(name) ?? "";
    if (!INLINE.has(tag)) this.#flush();
    // As in a browser, a block ends an SVG that was left open.
    if (this.#zones.get("unread")?.tag === "svg" && /^(?:div|p|h\d|ul|table)$/.test(tag)) this.#zones.delete("unread");
    const unseen = this.#zones.has("hidden") || this.#zones.has("unread");
    if (tag === "input" && get("type").toLowerCase() === "password" && !unseen) this.#markup.password = true;
    if (tag === "script") this.#markup.scripts = true;
    if (VOID.has(tag) || selfClosing) return;

    for (const zone of this.#zones.values()) if (zone.tag === tag) zone.depth++;
    if (UNREAD.has(tag)) this.#enter("unread");
    if (tag === "title") this.#enter("title");
    if (tag === "a") this.#enter("link");
    if (/^h[1-6]$/.test(tag)) this.#enter("heading");
    // A menu that was never closed, or a wrapper named after one, must not swallow the content.
    if (tag === "main" || tag === "h1") this.#zones.delete("chrome");
    if (tag === "html" || tag === "body" || tag === "main") return;
    if (CHROME.has(tag) || CHROME_NAME.test(`${get("id")} ${get("class")} ${get("role")}`)) this.#enter("chrome");
    if (!INLINE.has(tag) && (this.#attributes.has("hidden") || /display: ?none/.test(get("style"))))
      this.#enter("hidden");
    if (MOUNT.test(get("id")) || MOUNT.test(tag)) this.#enter("mount");
  }

  close(tag: string): void {
    this.#tags++;
    if (!INLINE.has(tag)) this.#flush();
    for (const [name, zone] of this.#zones) {
      // Links and headings do not nest, and their end tags are often missing or wrong.
      const ends =
        name === "heading" ? /^h[1-6]$/.test(tag) : zone.tag === tag && (name === "link" || --zone.depth === 0);
      if (!ends) continue;
      this.#zones.delete(name);
      if (name === "mount") this.#markup.emptyMount = !this.#mountFilled;
    }
    if (tag === "a" && this.#block) this.#block += " ";
  }

  write(text: string): void {
    if (this.#zones.has("unread")) {
      if (text.length > 2000 && /json/.test(this.#attributes.get("type") ?? "")) this.#markup.embeddedData = true;
    } else if (this.#zones.has("title")) {
      if (this.#page.title.length < 300) this.#page.title += text.replace(/\s+/g, " ").slice(0, 300);
    } else if (this.#block !== "" || /\S/.test(text)) {
      const piece = text.replace(/\s+/g, " ");
      // The tokenizer hands over the content of these elements unparsed.
      this.#block += /^(?:iframe|noframes|noembed)$/.test(this.#tag) ? piece.replace(/<[^<>]*>/g, " ") : piece;
      if (this.#zones.has("link")) this.#linked += piece.length;
      if (this.#zones.has("mount") && /\p{L}/u.test(text)) this.#mountFilled = true;
    }
  }

  finish(): Page {
    this.#flush();
    this.#markup.challenge = this.#page.body < 1000 && VENDOR.test(this.#html);
    // A page that was too big to finish is not an empty one.
    if (this.done()) this.#page.body = Number.POSITIVE_INFINITY;
    return { ...this.#page, title: this.#page.title.trim(), markup: this.#markup };
  }

  #enter(zone: Zone): void {
    if (!this.#zones.has(zone)) this.#zones.set(zone, { tag: this.#tag, depth: 1 });
  }

  #flush(): void {
    if (this.#block === "") return;
    addBlock(this.#page, {
      text: this.#block,
      level: Number(this.#zones.get("heading")?.tag[1] ?? 0),
      chrome: this.#zones.has("chrome"),
      linked: this.#linked > this.#block.length * 0.6,
      hidden: this.#zones.has("hidden"),
    });
    this.#block = "";
    this.#linked = 0;
  }
}
