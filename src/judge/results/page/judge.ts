import { ERROR_WORD } from "../error-wording.ts";
import { broken, doubted, type Failure } from "../failure.ts";
import { headlineIn, isWebPage, messageOn, partsOf, titles } from "./headlines.ts";
import { AMPLE_PROSE, isShort, isSparse, type Page, SPARSE } from "./page.ts";
import { consentWall, loginTitle, loginWall } from "./walls.ts";
import * as wording from "./wording.ts";

const BARE_ERROR = new RegExp(
  `^(?:(?:http |${ERROR_WORD.source})\\W{0,2}){0,2}([45]\\d\\d)?(?: ?(?:${ERROR_WORD.source}))?$`,
  "i",
);

/** Structure first: a page with content of its own is good whatever it says. Wording only names what the rest is. */
export function pageFailure(page: Page): Failure | undefined {
  if (page.prose >= AMPLE_PROSE) return undefined;
  const found = [botChallenge, errorPage, loginWall, consentWall, scriptShell].flatMap((check) => check(page) ?? []);
  return found.find((failure) => failure.confident) ?? found[0];
}

/**
 * For a page that is not sparse. `pageFailure` holds nothing else against such a page, so more text below its headings
 * cannot change the verdict. A new check that does must be added here too.
 */
export function isAboveSuspicion(page: Page): boolean {
  const top = titles(page, 1);
  return !(
    headlineIn(top, wording.CHALLENGE_HEADLINE) ??
    errorHeadline(top) ??
    top.find((part) => part && BARE_ERROR.test(part)) ??
    loginTitle(top, page) ??
    (isShort(page) && messageOn(page, wording.CHALLENGE_MESSAGE))
  );
}

function botChallenge(page: Page): Failure | undefined {
  if (page.prose > 2 * SPARSE) return undefined;
  const headline = headlineIn(titles(page, 1), wording.CHALLENGE_HEADLINE);
  const bare = isShort(page) && page.figures <= 2;
  const vendor = page.markup?.challenge === true && page.text.length < 200;
  if (!(vendor || headline || bare)) return undefined;
  const message = messageOn(page, wording.CHALLENGE_MESSAGE);
  if (!(vendor || message || (headline && page.text.length < 200))) return undefined;
  // A contact form asks the same of its visitors.
  const sure = vendor || (message ? headline || !/\be-?mail\b/i.test(page.text) : page.markup?.scripts);
  return doubted(broken("bot-challenge", "it is a check for bots", message ?? headline), !sure);
}

function errorPage(page: Page): Failure | undefined {
  if (page.prose > 2 * SPARSE) return undefined;
  const sparse = isSparse(page);
  const top = titles(page, 1);
  const headline = errorHeadline(top) ?? top.find((part) => isBareError(part, page));
  if (!sparse && headline === undefined) return undefined;
  const message = messageOn(page, wording.NOT_FOUND_MESSAGE) ?? messageOn(page, wording.ERROR_MESSAGE);
  const minor = sparse ? minorHeadline(page) : undefined;
  const seen = headline ?? minor ?? message ?? runOnHeadline(page);
  if (seen === undefined || wording.EXPLANATION.test(page.text)) return undefined;

  // The less prominent the words, the emptier the page must be.
  const empty = page.prose < 400 && page.figures <= 1 && (message !== undefined || page.teasers <= 3);
  const sure = headline ? sparse || message : (minor && message) || empty;
  return doubted(nameError(seen, `${page.title}\n${seen}\n${message ?? ""}`), !sure);
}

function nameError(seen: string, said: string): Failure {
  if (/\b429\b/.test(said) || wording.RATE_LIMIT_HEADLINE.test(said)) {
    return broken("rate-limit", "it reports a rate limit", seen);
  }
  if (/\b404\b/.test(said) || wording.NOT_FOUND_HEADLINE.test(said) || wording.NOT_FOUND_MESSAGE.test(said)) {
    return broken("soft-404", "it says that the page does not exist", seen);
  }
  return broken("error-page", "it is an error page", seen);
}

/** Extracted text does not say which lines were headings, so any line may be one if a site's frame is around it. */
function minorHeadline(page: Page): string | undefined {
  const framed = page.markup ? page.body < 200 : page.links > 50 || wording.SMALL_PRINT.test(page.text);
  const lines = page.lines.filter(({ level }) => framed || level > 0).map((line) => line.text);
  // One word, such as "Forbidden", could be the name of a film.
  return (
    errorHeadline(partsOf(lines).filter((part) => !/^[a-z]+$/i.test(part))) ??
    lines.find((line) => /^404$|^error [45]\d\d$/i.test(line))
  );
}

function errorHeadline(parts: string[]): string | undefined {
  return (
    headlineIn(parts, wording.NOT_FOUND_HEADLINE) ??
    headlineIn(parts, wording.ERROR_HEADLINE) ??
    headlineIn(parts, wording.RATE_LIMIT_HEADLINE)
  );
}

/** "Error 503" is a headline anywhere. "Error" or "404" alone is one only on a web page, and "500" is just a number. */
function isBareError(part: string, page: Page): boolean {
  const match = part ? BARE_ERROR.exec(part) : null;
  if (!match) return false;
  if (match[1] && part !== match[1]) return true;
  return isWebPage(page) && page.prose <= SPARSE && (match[1] === undefined || /^(?:40[34]|50[23])$/.test(part));
}

/** Text that was run together into one line has no headings, but it begins with the title. */
function runOnHeadline(page: Page): string | undefined {
  const words = page.title.split(" ", 7);
  if (page.markup || page.title.length < 60) return undefined;
  return errorHeadline(words.map((_, count) => words.slice(0, count + 1).join(" ")).slice(1));
}

function scriptShell(page: Page): Failure | undefined {
  const { markup, text } = page;
  if (page.prose > 300 || page.figures > 2) return undefined;
  const message = messageOn(page, wording.SCRIPT_MESSAGE);
  const rows = text.trimEnd().split("\n");
  const waiting = rows.find((row) => wording.LOADING.test(row));
  const own = page.lines.filter((line) => line.text !== page.title && !isScaffolding(line.text));
  const left = own.reduce((sum, line) => sum + line.text.length, page.prose);
  const failure = broken("script-shell", "it is an empty page that needs JavaScript", message ?? waiting ?? page.title);
  const readable = markup?.embeddedData === true;

  // Hidden text, and lines too long to be kept, show in `body` alone.
  if (markup && left === 0 && page.body <= Math.min(text.length, 300) && page.links < 30) {
    const blank = markup.scripts || message || waiting ? failure : broken("empty", "the page has no text");
    return doubted(blank, readable || text.length > 300);
  }
  if (page.figures > 0 || page.teasers > 5 || page.body > 3000) return undefined;
  if (message && left < 200) return doubted(failure, left > 100 || text.length > 1500 || readable);
  if (waiting && left < 80 && text.length < 300) return doubted(failure, rows.at(-1) !== waiting);
  return markup?.emptyMount || isFrameOnly(page) ? doubted(failure) : undefined;
}

/** The menus and the footer are there, with nothing between them. */
function isFrameOnly({ markup, text, body, links, prose, teasers }: Page): boolean {
  if (text.length > 3000 || prose > 0) return false;
  if (markup) return body < 40 && text.length > 10 * (body + links) + 200;
  if (/^skip to /i.test(text) && text.length < 60) return true;
  const rows = text.split("\n");
  const footer = rows.findIndex((row) => /©|rights reserved/i.test(row));
  return footer > 3 && teasers <= 5 && !/\d{2}\b/.test(rows.slice(0, footer).join(" ").replace(/\d{4}/g, ""));
}

/** All that a reader gets out of many an application is its title. */
export function titleOnlyFailure(text: string): Failure | undefined {
  const isTitle = text.length < 160 && /^[^\n\d:]+ [|–—·-] [^\n\d:]+[^.\n]$/.test(text);
  return isTitle ? doubted(broken("script-shell", "it is a page title and nothing else", text)) : undefined;
}

function isScaffolding(text: string): boolean {
  return wording.LOADING.test(text) || wording.SMALL_PRINT.test(text) || /^skip to |^[\p{P} ]*$/iu.test(text);
}
