import { unescape as percentDecode } from "node:querystring";
import { parseJson } from "../../core/index.ts";
import { isHtml, readHtml, unsupportedSpecifics } from "../../judge/index.ts";

const PHRASE_WORDS = 4;
/** A vocabulary or a lookup table holds every word and number, so in large data a single value proves nothing. */
const MOST_TELLING_VALUES = 2000;
const MOST_WORDS = 200_000;
const SAYS_NOTHING = /^(?:ok|okay|success|successful|true|false|null|none|yes|no|done|accepted|received|data|\d|200)$/;

export function wordsIn(text: string): string[] {
  const unescaped = text.replace(/\\u([\da-f]{4})|\\[nrt]/gi, (_, code?: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : " ",
  );
  // "48,210" and "48210" are one figure. Scripts without spaces count each character as a word.
  const words = unescaped.toLowerCase().replace(/(?<=\d),(?=\d{3})/g, "");
  return words.match(/\d+(?:\.\d+)?|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{M}]+/gu) ?? [];
}

export function urlWords(text: string): string[] {
  return wordsIn(percentDecode(text));
}

/** Cuts `passage` out of `text`, also where a log has wrapped it, escaped it or drawn a box around it. */
export function withoutCopies(text: string, passage: string): string {
  const words = passage.match(/[\p{L}\p{N}]+/gu) ?? [];
  const copy = new RegExp(words.join(String.raw`(?:\\n|[^\p{L}\p{N}]){1,400}`), "gu");
  return text.replaceAll(passage, "").replace(copy, "");
}

/** Shorter numbers turn up anywhere by chance. */
export function figuresIn(text: string): string[] {
  return wordsIn(text).filter((word) => /^\d.{2}/.test(word));
}

/** The figures in `text` that follow from `data`, such as the sum of a column. */
export function derivedFigures(text: string, data: string): string[] {
  if (!/\d/.test(data) || figuresIn(data).length > MOST_TELLING_VALUES) return [];
  const lacking = (sources: { text: string }[]): string[] =>
    unsupportedSpecifics(text, sources).flatMap(({ kind, text: found }) => (kind === "figure" ? figuresIn(found) : []));
  const still = new Set(lacking([{ text: data }]));
  return lacking([]).filter((figure) => !still.has(figure));
}

/** Every run of up to four words in some texts, for asking whether other content shows up in them. */
export class Phrases {
  readonly #known = new Set<string>();

  constructor(texts: string[]) {
    for (const words of texts.map((text) => wordsIn(text).slice(0, MOST_WORDS))) {
      for (let size = 1; size <= PHRASE_WORDS; size++) for (const run of runsOf(words, size)) this.#known.add(run);
    }
  }

  has(phrase: string): boolean {
    return this.#known.has(phrase);
  }

  among(phrases: string[]): string[] {
    return phrases.filter((phrase) => this.has(phrase));
  }

  /** The share of `text` that these texts hold, from 0 to 1. */
  coverage(text: string): number {
    const runs = runsOf(wordsIn(text), PHRASE_WORDS);
    return runs.length === 0 ? 0 : this.among(runs).length / runs.length;
  }
}

/**
 * The phrases by which content can be recognised after an agent has parsed, trimmed or reformatted it: runs of its
 * words, and its single values.
 */
export function marksOf(content: string): string[] {
  const json = parseJson(content);
  const text = json === undefined && isHtml(content) ? readHtml(content).text : content;
  const words = wordsIn(text).slice(0, MOST_WORDS);
  const values = json === undefined ? figuresIn(text) : leavesOf(json);
  const telling =
    values.length > MOST_TELLING_VALUES ? [] : values.map((value) => wordsIn(value).slice(0, PHRASE_WORDS).join(" "));
  return [...runsOf(words, PHRASE_WORDS), ...telling].filter((mark) => mark !== "" && !SAYS_NOTHING.test(mark));
}

function leavesOf(json: unknown): string[] {
  const leaves: string[] = [];
  for (const pending = [json]; pending.length > 0; ) {
    const value = pending.pop();
    if (typeof value === "object" && value !== null) for (const inner of Object.values(value)) pending.push(inner);
    else leaves.push(String(value));
  }
  return leaves;
}

/** A text shorter than `size` is one run. */
function runsOf(words: string[], size: number): string[] {
  const count = words.length === 0 ? 0 : Math.max(1, words.length - size + 1);
  return Array.from({ length: count }, (_, start) => words.slice(start, start + size).join(" "));
}
