import { Parser } from "htmlparser2";
import { decodeText } from "../../core/index.ts";
import type { Skipped } from "../change.ts";
import { INLINE } from "../files/html.ts";
import type { DocumentPassages } from "./selection.ts";
import { countOf } from "./words.ts";

const TAG_OR_BREAK = /<\/?([a-z][a-z\d]*)\b[^<>]*>|\n[ \t\r]*\n|\*+/gi;

/** The documents in which a phrase will stay, since all or some of it stands outside their passages. */
export function withPhraseOutOfReach(read: DocumentPassages[], phrases: string[]): Skipped[] {
  if (phrases.length === 0) return [];
  return read.flatMap(({ document, bytes, passages }) => {
    const starts = [0, ...passages.map(({ end }) => end)];
    const gaps = starts.map((start, index) => decodeText(bytes.subarray(start, passages[index]?.start)));
    const outside = withoutEntities(gaps.join("\0"));
    const inside = passages.map(({ text }) => text).join("\0");
    const seen = gaps.map((gap, index) => withoutEntities(withoutMarkup(gap)) + (passages[index]?.text ?? "")).join("");
    const phrase = phrases.find((each) => countOf(each, outside) > 0 || countOf(each, seen) > countOf(each, inside));
    if (phrase === undefined) return [];
    const reason = `"${phrase}" stays where text is never edited, such as in an attribute, an address, code or protected text. Change it there by hand, if it is meant.`;
    return { document, reason };
  });
}

/** A phrase runs through emphasis and links, and through nothing else. */
function withoutMarkup(source: string): string {
  return source.replace(TAG_OR_BREAK, (found, name = "") =>
    found[0] === "*" || INLINE.has(name.toLowerCase()) ? "" : "\0",
  );
}

function withoutEntities(source: string): string {
  if (!source.includes("&")) return source;
  const parts: string[] = [];
  new Parser({ ontext: (text) => void parts.push(text) }).end(source.replaceAll("<", "&lt;"));
  return parts.join("");
}
