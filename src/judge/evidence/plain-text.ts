import { sentencesOf } from "../../core/index.ts";

// Arabic, Persian, Devanagari, Bengali, Thai and full-width digits.
const ZEROS = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50, 0xff10];
const FOREIGN_DIGIT = /[\u0660-\u0669\u06f0-\u06f9\u0966-\u096f\u09e6-\u09ef\u0e50-\u0e59\uff10-\uff19]/g;
const ESCAPE = /\\{1,4}u([\da-fA-F]{4})/g;
const FENCED = /^[ \t]{0,8}```([\w+#-]{0,20})[^\n]{0,200}\n[\s\S]*?(?:```|$(?![\s\S]))/gm;
const DATA_FORMAT = /^(?:|json\w*|text|txt|plaintext|markdown|md|csv|tsv)$/i;
const INLINE_CODE = /`[^`\n]{1,300}`/g;
// A sentence that merely opens with "For example," goes on to state a fact.
const EXAMPLE =
  /(?<!\p{L})(?:e\.g\.|(?<=[(,] ?)for (?:example|instance)|for (?:example|instance)(?=:|,? (?:if|suppose|say|you)\b)|example:|z\. ?B\.|zum Beispiel|par exemple|por ejemplo|por exemplo|ad esempio|например)(?:[^.!?)\n]|[.!?](?=\w)){0,200}|(?:例如|例えば)[^。）)\n]{0,100}/giu;

/** Stands in for text that is not to be read, and keeps every offset. */
export function blank(text: string): string {
  return "\0".repeat(text.length);
}

/** A source with its JSON escapes undone, however deeply it was nested. Offsets are not kept. */
export function plainSource(text: string): string {
  const unescaped = text.includes("\\u")
    ? text.replace(ESCAPE, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
    : text;
  return plainCharacters(unescaped.replaceAll("&nbsp;", " "));
}

/** The parts of an answer that assert something, at their own offsets: no code and no examples. */
export function assertedText(answer: string): string {
  return plainCharacters(answer)
    .replace(FENCED, (block, language) => (DATA_FORMAT.test(language) ? block : blank(block)))
    .replace(/\\[nt]/g, (written) => (written === "\\n" ? " \n" : "  "))
    .replace(INLINE_CODE, (code) => (/[ =(]/.test(code) ? blank(code) : code))
    .replace(EXAMPLE, blank);
}

/** The sentence around a span, or as much of it as is near. */
export function sentenceAround(text: string, start: number, end: number): string {
  let at = Math.max(0, start - 150);
  let around = "";
  for (const sentence of sentencesOf(text.slice(at, end + 150))) {
    at += sentence.length;
    if (at > start) around += sentence;
    if (at >= end) break;
  }
  return around.trimEnd();
}

function plainCharacters(text: string): string {
  // Both tests are far quicker than a search that replaces.
  if (!text.includes("\u00a0") && !/[^\0-\xff]/.test(text)) return text;
  return text
    .replace(FOREIGN_DIGIT, (digit) => {
      const code = digit.charCodeAt(0);
      return String(code - (ZEROS.findLast((zero) => zero <= code) ?? code));
    })
    .replace(/[\u00a0\u2009\u202f]/g, " ")
    .replace(/[\u2010\u2011\u2212]/g, "-");
}
