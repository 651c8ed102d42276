import { matchesOf, parseJson } from "../../core/index.ts";
import { isReferral } from "./advice.ts";
import { sentenceAround } from "./plain-text.ts";
import type { Sources } from "./source.ts";
import { squeeze } from "./substrings.ts";

/** A specific that a source has to hold letter for letter. */
export interface Literal {
  kind: "url" | "identifier" | "quotation";
  start: number;
  end: number;
  isHeld(sources: Sources): boolean;
}

const LINK = /(?:\bhttps?:\/\/|\bwww\.)[^\s<>"`*|\\\0)\]\u3000-\u303f\uff00-\uffef]{1,2000}/gi;
const EMAIL = /(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[a-z][\w-]{0,62}){1,5}/gi;
const PHONE =
  /(?<![\w.,-])(?:\+\d{1,3}(?:[ .-]?\(?\d{1,4}\)?){2,5}|(?:1-)?(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4})(?!\w)/g;
const CARD_ENDING = /\d{4}\b(?<=(?:\b(?:ending|ends|last four|last 4)[a-z :*]{1,12}|[*•x]{3} ?)\d{4})/gi;
const TOKEN = /[A-Za-z\d]{1,200}(?:[_.-][A-Za-z\d]{1,200}){0,20}/g;
/** A run of tokens from its first digit on, and in a group what comes before that. */
const FROM_DIGIT = /\d(?<=([\w.-]*))[\w.-]*/g;
const QUOTED = /"([^"\n]{1,600})"|“([^“”\n]{1,600})”|„([^„“\n]{1,600})“|«([^«»\n]{1,600})»|「([^「」\n]{1,600})」/g;

const MEASURE = /^\d[\d.]*(?:(?:-|x|-to-|e-?)\d[\d.]*)*(?:-?[a-z]{1,12})?(?:-[a-z]{1,12}){0,3}$/i;
const STANDARD =
  /^(?:iso|iec|ieee|rfc|sha|aes|rsa|utf|ecma|es|x86|h\.|cp|win|u?int|float|base|ed|[hre]s(?=\d{3}$)|http)[-_]?\d|^(?:127\.0\.0\.1|0\.0\.0\.0)$/i;
const ATTRIBUTION =
  /\b(?:said|says|saying|stat(?:e[sd]|ing)|reads|wrote|writes|told|quot(?:e[sd]?|ing)|according to|titled|added|notes|noted|sagte?|schreibt|laut|dit|déclaré|selon|dijo|dice|según|disse|diz)\b|сказал|говорит|表示|写道|说|述べ/i;

export function* linksIn(text: string): Generator<Literal> {
  for (const { 0: found, index: start } of matchesOf(text, LINK)) {
    const link = found.replace(/[.,;:!?'_]{1,9}$/, "");
    const end = start + link.length;
    const isHeld = (sources: Sources): boolean =>
      holdsLink(sources, link) ||
      isReferral(sentenceAround(text, start, end).replace(link, ""), text.slice(Math.max(0, start - 300), start));
    yield { kind: "url", start, end, isHeld };
  }
}

export function* addressesIn(text: string): Generator<Literal> {
  if (text.includes("@")) for (const match of matchesOf(text, EMAIL)) yield identifier(match, match[0]);
  // The last digits survive every way of writing a prefix.
  for (const match of matchesOf(text, PHONE)) {
    const digits = match[0].replace(/\D/g, "");
    if (digits.length >= 9) yield identifier(match, digits.slice(-7));
  }
  for (const match of matchesOf(text, CARD_ENDING)) yield identifier(match, match[0]);
}

/** Codes and versions. Names such as "GPT-4" and "SHA-256" are common knowledge, and "128GB" is a figure. */
export function* identifiersIn(text: string): Generator<Literal> {
  for (const match of tokensNearDigits(text)) {
    const [token] = match;
    if (token.length < 5 || !/\d/.test(token) || !isCode(token)) continue;
    const code = token.replace(/^v(?=\d)/i, "");
    // Plain words may be joined on, as in "W5056519_items", and two codes may be joined, as in "AB123-AB456".
    const core = code.replace(/^(?:[a-z]+[_.-])+|(?:[_.-][a-z]+)+$/g, "");
    const parts = core.split(/(?<=\d)-(?=[A-Z])/);
    const whole = identifier(match, code);
    const isHeld = (sources: Sources): boolean =>
      STANDARD.test(token) || whole.isHeld(sources) || parts.every((part) => part.length >= 4 && holds(sources, part));
    yield { ...whole, isHeld };
  }
}

/** Only words that are put in somebody's mouth: quotation marks also set off terms, titles and suggested replies. */
export function* quotationsIn(text: string): Generator<Literal> {
  if (/^\s*[[{]/.test(text) && parseJson(text.replace(/[\n\0]/g, " ")) !== undefined) return;
  for (const { 0: found, index } of matchesOf(text, QUOTED)) {
    const [start, end] = [index + 1, index + found.length - 1];
    const quote = text.slice(start, end);
    if (quote.split(/ |(?=[\u3040-\u9fff])/).length < 4 || quote.includes("\0")) continue;
    const lead = text.slice(Math.max(0, index - 40), index);
    if (lead.endsWith('": ') || !ATTRIBUTION.test(`${lead} ${text.slice(end, end + 25).split(/[\n.:]/)[0]}`)) continue;
    yield { kind: "quotation", start, end, isHeld: (sources) => holdsMostOf(sources, quote) };
  }
}

function* tokensNearDigits(text: string): Generator<RegExpExecArray> {
  for (const { 0: rest, 1: lead = "", index } of matchesOf(text, FROM_DIGIT)) {
    const start = index + 1 - lead.length;
    for (const token of matchesOf(text.slice(start, index + rest.length), TOKEN)) {
      token.index += start;
      yield token;
    }
  }
}

function isCode(token: string): boolean {
  if (/^\d+(?:\.\d+){2,}$/.test(token)) return !/^\d{1,3}(?:\.\d{3})+$/.test(token);
  if (/^(?:\d+-){2,}\d+$|^\d{11,}$/.test(token)) return true;
  if (MEASURE.test(token.replace(/^(?:mid|sub|pre|post|early|late)-/i, ""))) return false;
  return (
    /\d{3}|\d\.\d+\.\d/.test(token) || (token.length >= 6 && /^[A-Z\d]+$|^[a-f\d]+$/.test(token) && /\d\D/.test(token))
  );
}

function identifier({ 0: found, index }: RegExpExecArray, needle: string): Literal {
  return { kind: "identifier", start: index, end: index + found.length, isHeld: (sources) => holds(sources, needle) };
}

function holds(sources: Sources, needle: string): boolean {
  return sources.some((source) => source.showsVerbatim(needle)) || holdsCodes(sources, squeeze(needle));
}

function holdsCodes(sources: Sources, codes: Uint16Array): boolean {
  return sources.some((source) => source.holdsSqueezed(codes));
}

function holdsLink(sources: Sources, link: string): boolean {
  const [, host = "", path = "", query = ""] = /^(?:https?:\/\/)?(?:www\.)?([^/?#]*)([^?#]*)([^#]*)/i.exec(link) ?? [];
  // A home page names a site, as a brand does, and claims nothing about it.
  if (path.length <= 1 && !query) return true;
  const held = (part: string): boolean => holds(sources, part) || holds(sources, decoded(part));
  const values = query.split("&").map((parameter) => parameter.slice(parameter.indexOf("=") + 1));
  const last = path.split("/").findLast(Boolean) ?? "";
  // Pages link by path alone, and a model may rightly build a link around an id that it was given.
  const relative = path.split("/").filter(Boolean).length > 1 ? held(path) : held(`href${path}`);
  const known =
    held(host + path) || (held(host) && (relative || (/\d{4}/.test(last) && last.length > 4 && held(last))));
  return known && values.every(held);
}

function decoded(part: string): string {
  return new URLSearchParams(`part=${part.replaceAll("&", "%26")}`).get("part") ?? part;
}

/** Quoting allows for cuts, brackets and a changed word, so a third of the pieces is enough. */
function holdsMostOf(sources: Sources, quote: string): boolean {
  const codes = squeeze(quote);
  const size = Math.min(Math.ceil(codes.length / 3), /[\u3040-\u9fff]/.test(quote) ? 5 : 12);
  const starts = Array.from({ length: 12 }, (_, index) => Math.floor((index * (codes.length - size)) / 11));
  return starts.filter((start) => holdsCodes(sources, codes.subarray(start, start + size))).length >= 4;
}
