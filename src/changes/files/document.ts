import { isAscii, isUtf8 } from "node:buffer";
import { clip, UsageError } from "../../core/index.ts";
import type { Encoded, Passage } from "../target.ts";
import { html } from "./html.ts";
import { markdown } from "./markdown.ts";
import { type ParsedPassage, type ParsedSource, parseSource } from "./parse.ts";
import { type NewToken, reword } from "./reword.ts";
import { spellings } from "./spellings.ts";
import { text } from "./text.ts";
import { type Format, isVisible, numericReference, tidy } from "./token.ts";

const FORMATS = new Map(Object.entries({ html, htm: html, md: markdown, markdown, txt: text }));
const DECLARED_CHARSET = /<meta\b[^<>]*charset\s*=\s*["']?([\w:.-]+)/i;
const LONGEST_HEADING = 200;

export function formatOf(name: string): Format | undefined {
  return FORMATS.get(/\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? "");
}

/** The text of one file, and how to change it. */
export class Document {
  readonly #parse: (source: string) => ParsedSource;
  readonly #format: Format;
  readonly #parsed: ParsedSource;
  /** Each passage with offsets in bytes, and the same in UTF-16 units with its tokens. */
  readonly #passages = new Map<Passage, ParsedPassage>();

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
    this.#parsed = this.#parse(source);
    this.#locate();
  }

  get passages(): Passage[] {
    return [...this.#passages.keys()];
  }

  /** Nothing is trusted to the escapes alone: each spelling is tried in its place, and the whole file is read again. */
  encode({ start, end, text: old }: Passage, given: string): Encoded {
    const [, parsed] = [...this.#passages].find(([each]) => each.start === start && each.end === end) ?? [];
    if (parsed?.text !== old) return refusal("The file has no such passage.");
    const text = tidy(given);
    if (/[\p{Cc}\p{Cs}\u202A-\u202E\u2066-\u2069\uFFFE\uFFFF]/u.test(text)) {
      return refusal("The new text holds a control character. Leave it out.");
    }
    if (text === "" && parsed.isHeading) return refusal("A heading can be reworded, but not removed.");
    const { source, tokens, passages } = this.#parsed;
    if (text === old) return { ok: true, bytes: Buffer.from(source.slice(parsed.start, parsed.end)) };

    const items = reword(parsed.tokens, text);
    const earlier = tokens.filter((token) => token.end <= parsed.start);
    const later = tokens.filter((token) => token.start >= parsed.end);
    if (emptyLinksIn([...earlier, ...items, ...later]) > emptyLinksIn(tokens)) {
      return refusal("The new text leaves a link without words. Keep more of the old wording.");
    }
    const words = wordsOf(passages.map((each) => (each === parsed ? { ...each, text } : each)));
    const markup = markupOf(this.#parsed);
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

  #locate(): void {
    const { source, passages } = this.#parsed;
    let [unit, byte] = [0, 0];
    const byteAt = (next: number): number => {
      byte += Buffer.byteLength(source.slice(unit, next));
      unit = next;
      return byte;
    };
    let heading: string | undefined;
    for (const parsed of passages) {
      const { start, end, text, isHeading } = parsed;
      if (!/[\p{L}\p{N}]/u.test(text)) continue;
      if (isHeading) heading = clip(text, LONGEST_HEADING);
      const passage = { start: byteAt(start), end: byteAt(end), text };
      this.#passages.set(heading && !isHeading ? { ...passage, heading } : passage, parsed);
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
