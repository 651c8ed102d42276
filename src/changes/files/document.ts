import { isAscii, isUtf8 } from "node:buffer";
import { clip, UsageError } from "../../core/index.ts";
import type { Encoded, Passage } from "../target.ts";
import { type Format, isInk, numericReference, tidy } from "./atom.ts";
import { html } from "./html.ts";
import { markdown } from "./markdown.ts";
import { type Reading, readSource, type Stretch } from "./reading.ts";
import { type Piece, reword } from "./reword.ts";
import { spellings } from "./spellings.ts";
import { text } from "./text.ts";

const FORMATS = new Map(Object.entries({ html, htm: html, md: markdown, markdown, txt: text }));
const DECLARED_CHARSET = /<meta\b[^<>]*charset\s*=\s*["']?([\w:.-]+)/i;
const LONGEST_HEADING = 200;

export function formatOf(name: string): Format | undefined {
  return FORMATS.get(/\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? "");
}

/** The text of one file, and how to change it. */
export class Document {
  readonly #read: (source: string) => Reading;
  readonly #format: Format;
  readonly #reading: Reading;
  readonly #stretches = new Map<Passage, Stretch>();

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
    this.#read = (source) => readSource(source, format, protect);
    this.#reading = this.#read(source);
    this.#locate();
  }

  get passages(): Passage[] {
    return [...this.#stretches.keys()];
  }

  /** Nothing is trusted to the escapes alone: each spelling is tried in its place, and the whole file is read again. */
  encode({ start, end, text: old }: Passage, given: string): Encoded {
    const [, stretch] = [...this.#stretches].find(([each]) => each.start === start && each.end === end) ?? [];
    if (stretch?.text !== old) return refusal("The file has no such passage.");
    const text = tidy(given);
    if (/[\p{Cc}\p{Cs}\u202A-\u202E\u2066-\u2069\uFFFE\uFFFF]/u.test(text)) {
      return refusal("The new text holds a control character. Leave it out.");
    }
    if (text === "" && stretch.isHeading) return refusal("A heading can be reworded, but not removed.");
    const { source, atoms, stretches } = this.#reading;
    if (text === old) return { ok: true, bytes: Buffer.from(source.slice(stretch.start, stretch.end)) };

    const pieces = reword(stretch.atoms, text);
    const earlier = atoms.filter((atom) => atom.end <= stretch.start);
    const later = atoms.filter((atom) => atom.start >= stretch.end);
    if (emptyLinksIn([...earlier, ...pieces, ...later]) > emptyLinksIn(atoms)) {
      return refusal("The new text leaves a link without words. Keep more of the old wording.");
    }
    const words = wordsOf(stretches.map((each) => (each === stretch ? { ...each, text } : each)));
    const markup = markupOf(this.#reading);
    for (const spelling of spellings(pieces, source, this.#format)) {
      const after = this.#read(source.slice(0, stretch.start) + spelling + source.slice(stretch.end));
      if (wordsOf(after.stretches) === words && markupOf(after) === markup) {
        return { ok: true, bytes: Buffer.from(spelling) };
      }
    }
    return refusal(
      "The new text would not read as given in that place. Leave out URLs, e-mail addresses, template tags and protected text.",
    );
  }

  #locate(): void {
    const { source, stretches } = this.#reading;
    let [unit, byte] = [0, 0];
    const byteAt = (next: number): number => {
      byte += Buffer.byteLength(source.slice(unit, next));
      unit = next;
      return byte;
    };
    let heading: string | undefined;
    for (const stretch of stretches) {
      const { start, end, text, isHeading } = stretch;
      if (!/[\p{L}\p{N}]/u.test(text)) continue;
      if (isHeading) heading = clip(text, LONGEST_HEADING);
      const passage = { start: byteAt(start), end: byteAt(end), text };
      this.#stretches.set(heading && !isHeading ? { ...passage, heading } : passage, stretch);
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

function wordsOf(stretches: Stretch[]): string {
  return stretches.flatMap(({ text, isHeading }) => (text ? `${isHeading} ${text}` : [])).join("\n");
}

/** All that is not text. A Markdown delimiter that changes its meaning shows in the text. */
function markupOf({ source, atoms }: Reading): string {
  let [markup, at] = ["", 0];
  for (const atom of atoms) {
    if (atom.kind !== "character" && atom.role !== "delimiter") continue;
    markup += source.slice(at, atom.start);
    at = atom.end;
  }
  return markup + source.slice(at);
}

function emptyLinksIn(pieces: Piece[]): number {
  const kinds = pieces.flatMap((piece) => {
    if (typeof piece === "string") return piece === " " ? [] : "character";
    return isInk(piece) || (piece.kind !== "character" && piece.role === "link") ? piece.kind : [];
  });
  return kinds.filter((kind, index) => kind === "open" && kinds[index + 1] === "close").length;
}
