import { CONSENT_TALK, SMALL_PRINT } from "./wording.ts";

/** What matters about a web page, the same whether it came as HTML, as text or as Markdown. */
export interface Page {
  title: string;
  /** Short lines that a visitor sees, in order. */
  lines: Line[];
  /** All that a visitor reads, with one line per block. */
  text: string;
  /** The amount of running text, which error pages and walls have little of. Small print does not count. */
  prose: number;
  /** The amount of running text about cookies and consent. */
  consent: number;
  /** The amount of text outside links, menus and footers. */
  body: number;
  /** Lines with a price or another figure: the content of a page that has no prose. */
  figures: number;
  /** Lines that read like the titles in a listing. */
  teasers: number;
  /** The amount of link text outside menus and footers. */
  links: number;
  /** Known from HTML only. */
  markup?: Markup;
}

export interface Line {
  text: string;
  /** 1 to 6 for a heading, otherwise 0. */
  level: number;
}

export interface Markup {
  password: boolean;
  scripts: boolean;
  /** A script holds JSON, which a model can read though a visitor cannot. */
  embeddedData: boolean;
  /** The element that an application fills in is there, and empty. */
  emptyMount: boolean;
  /** A script or frame of a bot-detection vendor. */
  challenge: boolean;
}

export interface Block {
  text: string;
  level?: number;
  /** Inside a menu or a footer. */
  chrome?: boolean;
  /** Mostly links. */
  linked?: boolean;
  /** It may be a template for a message, or content that a script is about to show. */
  hidden?: boolean;
}

/** A page with this much prose is content, and the rest need not be read. */
export const AMPLE_PROSE = 3000;
const MAX_TEXT = 40_000;

export const PRICE = /[$€£¥₹] ?\d|\d ?(?:[$€£¥₹円元]|zł|kr\b|USD|EUR)/;
const FIGURE = new RegExp(String.raw`${PRICE.source}|\d ?[%°]|\d[.,:]\d`);
const WIDE = /[\u3040-\u9fff\uac00-\ud7af]/g;

export function blankPage(title = ""): Page {
  return { title, lines: [], text: "", prose: 0, consent: 0, body: 0, figures: 0, teasers: 0, links: 0 };
}

export function isRead(page: Page): boolean {
  return page.prose >= AMPLE_PROSE || page.text.length >= MAX_TEXT || page.body >= MAX_TEXT;
}

export function addBlock(page: Page, { text: raw, level = 0, chrome, linked, hidden }: Block): void {
  const text = raw
    .slice(0, MAX_TEXT)
    .replace(/\s{2,}|[^\S ]/g, " ")
    .replaceAll("’", "'")
    .trim();
  if (text === "") return;
  if (!hidden) page.text += `${text}\n`;
  if (!hidden && text.length <= 120 && (level > 0 || !(chrome || linked))) page.lines.push({ text, level });
  if (chrome) return;
  page[linked ? "links" : "body"] += text.length;
  if (hidden) return;
  if (text.length < 200 && (linked || !/[.!?]$/.test(text)) && text.split(" ").length >= 6) page.teasers++;
  if (linked) return;
  if (text.length < 200 && FIGURE.test(text) && !SMALL_PRINT.test(text)) page.figures++;
  if (text.length < 15) return;
  // A paragraph about cookies is so throughout, but a whole page may have been run together into one block.
  const isLong = text.length >= 900;
  const aboutConsent = !isLong && CONSENT_TALK.test(text);
  for (const sentence of text.split(/(?<=[.!?]) |(?<=[。！？])/)) {
    const amount = proseIn(sentence);
    if (amount === 0) continue;
    if (aboutConsent || (isLong && CONSENT_TALK.test(sentence))) page.consent += amount;
    else if (!SMALL_PRINT.test(sentence)) page.prose += amount;
    if (page.prose >= AMPLE_PROSE) return;
  }
}

/** Menus are short, or a run of capitalised words. A character of Chinese, Japanese or Korean counts as three. */
function proseIn(sentence: string): number {
  const wide = sentence.match(WIDE)?.length ?? 0;
  const amount = sentence.length + 2 * wide;
  if (amount < 45) return 0;
  if (wide > sentence.length / 3) return /[。，、！？.]/.test(sentence) ? amount : 0;
  let words = 1;
  for (let space = sentence.indexOf(" "); space >= 0; space = sentence.indexOf(" ", space + 1)) words++;
  const capitalised = sentence.match(/(?:^| )\p{Lu}/gu)?.length ?? 0;
  return capitalised <= words * (/[.!?]$/.test(sentence) && amount < 300 ? 0.6 : 0.4) ? amount : 0;
}
