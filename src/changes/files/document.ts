import { isAscii, isUtf8 } from "node:buffer";
import { clip, UsageError } from "../../core/index.ts";
import type { Encoded, Passage } from "../target.ts";
import { html } from "./html.ts";
import { markdown } from "./markdown.ts";
import { type ParsedPassage, type ParsedSource, parseSource } from "./parse.ts";
import { type NewToken, reword } from "./reword.ts";
import { spellings } from "./spellings.ts";
import { text } from "./text.ts";
import { type Excerpt, type Format, isVisible, numericReference, type Span, tidy } from "./token.ts";

const FORMATS = new Map(Object.entries({ html, htm: html, md: markdown, markdown, txt: text }));
const DECLARED_CHARSET = /<meta\b[^<>]*charset\s*=\s*["']?([\w:.-]+)/i;
const LONGEST_HEADING = 200;
/** How many passages to each side are read with one that changes, at first. */
const NEIGHBOURS = 1;

/** A passage without its tokens, which are too large to keep. */
type Outline = Omit<ParsedPassage, "tokens">;

export function formatOf(name: string): Format | undefined {
  return FORMATS.get(/\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? "");
}

/** The text of one file, and how to change it. */
export class Document {
  readonly #parse: (source: string) => ParsedSource;
  readonly #format: Format;
  readonly #source: string;
  readonly #outlines: Outline[];
  /** By their first byte. `index` finds the outline, whose offsets are in UTF-16 units. */
  readonly #passages = new Map<number, { passage: Passage; index: number }>();
  #excerptOf?: (span: Span) => Excerpt;

  constructor(name: string, bytes: Uint8Array, protect: RegExp[]) {
    const format = formatOf(name);
    if (!format) throw new UsageError(`${JSON.stringify(name)} is not an HTML, Markdown or text file.`);
    const source = Buffer.from(bytes).toString();
    const charset = source.startsWith("\uFEFF") ? "utf-8" : format === html && DECLARED_CHARSET.exec(source)?.[1];
    const isUnicode = charset ? /^utf-?8$/i.test(charset) : format !== html || !isAscii(bytes);
    if (!isUtf8(bytes) || bytes.includes(0) || (!isUnicode && !isAscii(bytes))) {
      throw new UsageError(
        `${JSON.stringify(name)} is not UTF-8, holds zero bytes or declares another encoding. Save and declare it as UTF-8, or name it in \`exclude\`.`,
      );
    }
    this.#format = isUnicode ? format : inAscii(format);
    this.#parse = (source) => parseSource(source, format, protect);
    this.#source = source;
    this.#outlines = this.#parse(source).passages.map(({ tokens: _, ...outline }) => outline);
    this.#locate();
  }

  get passages(): Passage[] {
    return Array.from(this.#passages.values(), ({ passage }) => ({ ...passage }));
  }

  /** Nothing is trusted to the escapes alone: each spelling is tried in its place, and read again with what is around it. */
  encode({ start, end, text: old }: Passage, given: string): Encoded {
    const found = this.#passages.get(start);
    if (found?.passage.end !== end || found.passage.text !== old) return refusal("The file has no such passage.");
    const [around, parsed] = this.#readAround(found.index);
    const text = tidy(given);
    if (/[\p{Cc}\p{Cs}\u202A-\u202E\u2066-\u2069\uFFFE\uFFFF]/u.test(text)) {
      return refusal("The new text holds a control character. Leave it out.");
    }
    if (text === "" && parsed.isHeading) return refusal("A heading can be reworded, but not removed.");
    const { source, tokens, passages } = around;
    if (text === old) return { ok: true, bytes: Buffer.from(source.slice(parsed.start, parsed.end)) };

    const items = reword(parsed.tokens, text);
    const earlier = tokens.filter((token) => token.end <= parsed.start);
    const later = tokens.filter((token) => token.start >= parsed.end);
    if (emptyLinksIn([...earlier, ...items, ...later]) > emptyLinksIn(tokens)) {
      return refusal("The new text leaves a link without words. Keep more of the old wording.");
    }
    const words = wordsOf(passages.map((each) => (each === parsed ? { ...each, text } : each)));
    const markup = markupOf(around);
    for (const spelling of spellings(items, source, this.#format)) {
      const after = this.#parse(source.slice(0, parsed.start) + spelling + source.slice(parsed.end));
      if (wordsOf(after.passages) === words && markupOf(after) === markup) {
        return { ok: true, bytes: Buffer.from(spelling) };
      }
    }
    return refusal(
      "The new text would not read as given in that place. Leave out URLs, e-mail addresses, template tags and protected text.",
    );
  }

  /** A passage in as little of the file as reads it the same, so that an edit does not cost a reading of all of it. */
  #readAround(index: number): [ParsedSource, ParsedPassage] {
    const [source, outlines] = [this.#source, this.#outlines];
    const own = outlines[index] as Outline;
    this.#excerptOf ??= this.#format.excerpts?.(source) ?? ((span) => ({ ...span, lead: "" }));
    // It ends at the latest with the whole file.
    for (let reach = NEIGHBOURS + 1; ; reach *= 2) {
      const span = { start: outlines[index - reach]?.end ?? 0, end: outlines[index + reach]?.start ?? source.length };
      const { lead, start, end } = this.#excerptOf(span);
      const around = this.#parse(lead + source.slice(start, end));
      const shift = lead.length - start;
      const parsed = around.passages.find((each) => each.start === own.start + shift && each.end === own.end + shift);
      if (parsed?.text === own.text && parsed.isHeading === own.isHeading) return [around, parsed];
    }
  }

  #locate(): void {
    const source = this.#source;
    let [unit, byte] = [0, 0];
    const byteAt = (next: number): number => {
      byte += Buffer.byteLength(source.slice(unit, next));
      unit = next;
      return byte;
    };
    let heading: string | undefined;
    for (const [index, { start, end, text, isHeading }] of this.#outlines.entries()) {
      if (!/[\p{L}\p{N}]/u.test(text)) continue;
      if (isHeading) heading = clip(text, LONGEST_HEADING);
      const passage = { start: byteAt(start), end: byteAt(end), text, ...(heading && !isHeading && { heading }) };
      this.#passages.set(passage.start, { passage, index });
    }
  }
}

function refusal(reason: string): Encoded {
  return { ok: false, reason };
}

/** For a page that a browser may not take for UTF-8. */
function inAscii(format: Format): Format {
  return {
    ...format,
    escape: (character, before, after) =>
      character > "~" ? numericReference(character) : format.escape(character, before, after),
  };
}

function wordsOf(passages: ParsedPassage[]): string {
  return passages.flatMap(({ text, isHeading }) => (text ? `${isHeading} ${text}` : [])).join("\n");
}

/** All that is not text. A Markdown delimiter that changes its meaning shows in the text. */
function markupOf({ source, tokens }: ParsedSource): string {
  let [markup, at] = ["", 0];
  for (const token of tokens) {
    if (token.kind !== "character" && token.role !== "delimiter") continue;
    markup += source.slice(at, token.start);
    at = token.end;
  }
  return markup + source.slice(at);
}

function emptyLinksIn(items: NewToken[]): number {
  const kinds = items.flatMap((item) => {
    if (typeof item === "string") return item === " " ? [] : "character";
    return isVisible(item) || (item.kind !== "character" && item.role === "link") ? item.kind : [];
  });
  return kinds.filter((kind, index) => kind === "open" && kinds[index + 1] === "close").length;
}
