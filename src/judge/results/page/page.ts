import { endsSentence, sentencesOf } from "../../../core/index.ts";
import { CONSENT_TALK, SMALL_PRINT } from "./wording.ts";

/** What matters about a web page, the same whether it came as HTML, as text or as Markdown. */
export interface Page {
  title: string;
  /** Short lines that a visitor sees, in order. */
  lines: PageLine[];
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

export interface PageLine {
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
/** Little enough prose to be an apology with some advice, and too little to be an article. */
export const SPARSE = 700;
/** A page with more figures than this is a listing or a table. */
export const FEW_FIGURES = 6;
const MAX_TEXT = 40_000;

export const PRICE = /[$€£¥₹] ?\d|\d ?(?:[$€£¥₹円元]|zł|kr\b|USD|EUR)/;
const FIGURE = new RegExp(String.raw`${PRICE.source}|\d ?[%°]|\d[.,:]\d`);
const WIDE = /[\u3040-\u9fff\uac00-\ud7af]/g;
/** Six words or more. */
const TEASER = /^(?:[^ ]* ){5}/;
/** No shorter sentence is prose. */
const LEAST_PROSE = 45;

export function blankPage(title = ""): Page {
  return { title, lines: [], text: "", prose: 0, consent: 0, body: 0, figures: 0, teasers: 0, links: 0 };
}

export function isRead(page: Page): boolean {
  return page.prose >= AMPLE_PROSE || page.text.length >= MAX_TEXT || page.body >= MAX_TEXT;
}

export function isSparse(page: Page): boolean {
  return page.prose <= SPARSE && page.figures <= FEW_FIGURES;
}

export function isShort(page: Page): boolean {
  return page.text.length < 2 * SPARSE;
}

/** Prose is counted only until the page has `enoughProse`. */
export function addBlock(page: Page, block: Block, enoughProse = AMPLE_PROSE): void {
  const { level = 0, chrome, linked, hidden } = block;
  const text = tidy(block.text.slice(0, MAX_TEXT));
  if (text === "") return;
  if (!hidden) page.text += `${text}\n`;
  if (!hidden && text.length <= 120 && (level > 0 || !(chrome || linked))) page.lines.push({ text, level });
  if (chrome) return;
  if (linked) page.links += text.length;
  else page.body += text.length;
  if (hidden) return;
  if (text.length < 200 && (linked || !endsSentence(text)) && TEASER.test(text)) page.teasers++;
  if (linked) return;
  if (text.length < 200 && FIGURE.test(text) && !SMALL_PRINT.test(text)) page.figures++;
  addProse(page, text, enoughProse);
}

function tidy(text: string): string {
  // Looking is much quicker than replacing, and most text needs nothing.
  if (!/[^\S ]|’/.test(text) && !text.includes("  ")) return text.trim();
  return text
    .replace(/\s{2,}|[^\S ]/g, " ")
    .replaceAll("’", "'")
    .trim();
}

function addProse(page: Page, text: string, enough: number): void {
  if (amountOf(text) < LEAST_PROSE) return;
  // A paragraph about cookies is so throughout, but a whole page may have been run together into one block.
  const isLong = text.length >= 900;
  let aboutConsent: boolean | undefined;
  for (const spaced of sentencesOf(text)) {
    if (page.prose >= enough) break;
    const sentence = spaced.trimEnd();
    const amount = proseIn(sentence);
    if (amount === 0) continue;
    aboutConsent = isLong ? CONSENT_TALK.test(sentence) : (aboutConsent ?? CONSENT_TALK.test(text));
    if (aboutConsent) page.consent += amount;
    else if (!SMALL_PRINT.test(sentence)) page.prose += amount;
  }
}

/** A character of Chinese, Japanese or Korean counts as three. */
function amountOf(text: string): number {
  return text.length + 2 * (text.match(WIDE)?.length ?? 0);
}

/** Menus are short, or a run of capitalised words. */
function proseIn(sentence: string): number {
  const amount = amountOf(sentence);
  if (amount < LEAST_PROSE) return 0;
  const wide = (amount - sentence.length) / 2;
  if (wide > sentence.length / 3) return /[。，、！？.]/.test(sentence) ? amount : 0;
  let words = 1;
  for (let space = sentence.indexOf(" "); space >= 0; space = sentence.indexOf(" ", space + 1)) words++;
  const capitalised = sentence.match(/(?:^| )\p{Lu}/gu)?.length ?? 0;
  return capitalised <= words * (endsSentence(sentence) && amount < 300 ? 0.6 : 0.4) ? amount : 0;
}
